//! package.json, Deno's config, and the workspace files of pnpm, Yarn, Bun and Lerna.

use super::npm_specifier::{parse_address, parse_specifier};
use super::syntax::before;
use crate::scan::facts::{Fact, Facts, Member, RUNTIME, Reference, Usage};
use crate::support::tree::{self, Node, SyntaxError};

const DEPENDENCY_TABLES: [(&str, Usage); 4] = [
    ("dependencies", Usage::Product),
    ("peerDependencies", Usage::Product),
    ("optionalDependencies", Usage::Dev),
    ("devDependencies", Usage::Dev),
];

/// The keys of `engines` that are read. The others may name package managers that a project
/// refuses, as in `"npm": "please-use-pnpm"`.
const ENGINES: [&str; 3] = ["node", "bun", "deno"];

/// How a dependency on a local folder or archive starts.
const LOCAL_SCHEMES: [&str; 4] = ["workspace:", "file:", "link:", "portal:"];

/// package.json: its dependencies, its top-level keys, its runtimes, and its workspaces, which are
/// `"workspaces": ["apps/*"]` or `"workspaces": {"packages": ["apps/*"], "catalog": {…}}`.
pub fn read_package_json(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let manifest = tree::json(source)?;
    read_dependencies(&manifest, out);
    out.add_keys("package.json:", &manifest);
    read_runtimes(&manifest, out);
    let workspaces = manifest.get("workspaces");
    out.add_members(workspaces, "package.json");
    out.add_members(workspaces.get("packages"), "package.json");
    read_catalogs(workspaces, out);
    read_catalogs(&manifest, out);
    Ok(())
}

/// `"dependencies": {"react": "^19.0.0", "vue": "catalog:"}`, and the other tables of that form.
fn read_dependencies(manifest: &Node, out: &mut Facts) {
    let peer_settings = manifest.get("peerDependenciesMeta");
    for (table, usage) in DEPENDENCY_TABLES {
        for (name, spec) in manifest.get(table).entries() {
            let Some(fact) = dependency(name, spec) else {
                continue;
            };
            let is_optional = peer_settings.get(name).get("optional").flag() == Some(true);
            let fact = fact.with_usage(if is_optional { Usage::Dev } else { usage });
            if let Some(catalog) = spec.text().and_then(|spec| spec.strip_prefix("catalog:")) {
                out.add_reference(Reference::with_fallback(catalog_key(catalog, name), fact));
            } else {
                out.add(fact);
            }
        }
    }
}

/// `"engines": {"node": ">=22"}` and `"packageManager": "pnpm@9.1.0+sha512.…"`.
fn read_runtimes(manifest: &Node, out: &mut Facts) {
    for engine in ENGINES {
        out.add_runtime(engine, manifest.get("engines").get(engine));
    }
    let manager = manifest.get("packageManager");
    if let Some((name, version)) = manager.text().and_then(|pin| pin.split_once('@')) {
        out.add(Fact::new(RUNTIME, name, manager.at).with_version(Some(before(version, '+'))));
    }
}

/// `"react": "^19.0.0"`, or an alias such as `"ui": "npm:preact@10"`, which gives the real package.
/// None for a package of the same workspace, which may have any name.
fn dependency(name: &str, node: &Node) -> Option<Fact> {
    let spec = node.text().unwrap_or("");
    let is_local = LOCAL_SCHEMES.iter().any(|scheme| spec.starts_with(scheme));
    // A local archive, `file:react-19.tgz`, is a copy of a published package.
    if is_local && !spec.ends_with("gz") {
        return None;
    }
    // Yarn writes `npm:^3` for a plain range.
    let range = spec.trim_start_matches("npm:");
    let fact = Fact::new("npm", name, node.at).with_version(Some(range));
    if fact.version.is_some() {
        return Some(fact);
    }
    Some(parse_specifier(spec, node.at).unwrap_or(fact))
}

/// The named `catalogs: {next: {react: ^19.0.0}}` and the default `catalog: {react: ^18.0.0}`.
fn read_catalogs(parent: &Node, out: &mut Facts) {
    for (catalog, entries) in parent.get("catalogs").entries() {
        read_catalog(catalog, entries, out);
    }
    read_catalog("default", parent.get("catalog"), out);
}

fn read_catalog(catalog: &str, entries: &Node, out: &mut Facts) {
    for (name, spec) in entries.entries() {
        if let Some(fact) = dependency(name, spec) {
            out.add_offer(catalog_key(catalog, name), fact);
        }
    }
}

/// A bare `catalog:` is short for `catalog:default`.
fn catalog_key(catalog: &str, package: &str) -> String {
    let catalog = if catalog.is_empty() {
        "default"
    } else {
        catalog
    };
    format!("npm:{catalog}:{package}")
}

/// pnpm-workspace.yaml or .yarnrc.yml: `packages: ["apps/*"]`, and the catalogs.
pub fn read_workspace(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let workspace = tree::yaml(source)?;
    out.add_members(workspace.get("packages"), "package.json");
    read_catalogs(&workspace, out);
    Ok(())
}

/// lerna.json: `{"packages": ["packages/*"]}`.
pub fn read_lerna(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    out.add_members(tree::json(source)?.get("packages"), "package.json");
    Ok(())
}

/// deno.json or an import map: `{"imports": {"hono": "jsr:@hono/hono@4"}, "workspace": ["./api"]}`.
pub fn read_deno(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let config = tree::json(source)?;
    for import in config.get("imports").values() {
        let specifier = import.text().unwrap_or("");
        if let Some(fact) = parse_specifier(specifier, import.at) {
            out.add(fact);
        } else if let Some(fact) = parse_address(specifier, import.at) {
            out.add(fact);
            out.revise(1);
        }
    }
    out.add_members(config.get("workspace"), Member::NO_MANIFEST);
    out.add_members(config.path("workspace.members"), Member::NO_MANIFEST);
    Ok(())
}

/// .nvmrc or .node-version: `v22.11.0` in the first line.
pub fn read_node_version(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let version = before(source, '\n').trim_start_matches('v');
    out.add(Fact::new(RUNTIME, "node", 0).with_version(Some(version)));
    Ok(())
}
