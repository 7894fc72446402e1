//! package.json, Deno's config, and the workspace files of pnpm, Yarn, Bun and Lerna.

use super::Outcome;
use crate::scan::facts::{Fact, Facts};
use crate::support::tree::{self, Node};

pub fn package(source: &str, out: &mut Facts) -> Outcome {
    let manifest = tree::json(source)?;
    let tables = [
        ("dependencies", false),
        ("peerDependencies", false),
        ("optionalDependencies", true),
        ("devDependencies", true),
    ];
    for (table, is_dev) in tables {
        for (name, node) in manifest.get(table).entries() {
            let is_optional = manifest
                .get("peerDependenciesMeta")
                .get(name)
                .get("optional")
                .flag()
                == Some(true);
            let Some(fact) = dependency(name, node).map(|fact| fact.dev(is_dev || is_optional))
            else {
                continue;
            };
            match node.text().and_then(|spec| spec.strip_prefix("catalog:")) {
                Some(catalog) => out.refer_or(catalog_key(catalog, name), fact),
                None => out.add(fact),
            }
        }
    }
    out.keys("package.json:", &manifest);
    // `engines` may also name the package managers that a project refuses.
    for runtime in ["node", "bun", "deno"] {
        out.runtime(runtime, manifest.get("engines").get(runtime));
    }
    let manager = manifest.get("packageManager");
    if let Some((name, version)) = manager.text().and_then(|pin| pin.split_once('@')) {
        out.add(Fact::new("runtime", name, manager.at).version(version.split('+').next()));
    }
    let workspaces = manifest.get("workspaces");
    out.members(workspaces, "package.json");
    for holder in [workspaces, &manifest] {
        catalogs(holder, out);
    }
    out.members(workspaces.get("packages"), "package.json");
    Ok(())
}

/// None for a package of the same workspace, which may have any name.
fn dependency(name: &str, node: &Node) -> Option<Fact> {
    let spec = node.text().unwrap_or("");
    if ["workspace:", "file:", "link:", "portal:"]
        .iter()
        .any(|scheme| spec.starts_with(scheme))
        && !spec.ends_with("gz")
    {
        return None;
    }
    // Yarn writes `npm:^3` for a plain range.
    let own = Fact::new("npm", name, node.at).version(Some(spec.trim_start_matches("npm:")));
    Some(
        specifier(spec, node.at)
            .filter(|_| own.version.is_none())
            .unwrap_or(own),
    )
}

/// `npm:@scope/name@1/sub`, `jsr:…`, or a URL on a CDN that serves npm packages.
fn specifier(spec: &str, at: usize) -> Option<Fact> {
    let schemes = ["npm:", "jsr:", "https://esm.sh/", "https://deno.land/x/"];
    let rest = schemes
        .iter()
        .find_map(|scheme| spec.strip_prefix(scheme))?
        .trim_start_matches(['/', '*']);
    let scope = if rest.starts_with('@') {
        rest.find('/')? + 1
    } else {
        0
    };
    let (name, tail) = rest.split_at(
        rest[scope..]
            .find(['@', '/', '?'])
            .map_or(rest.len(), |end| scope + end),
    );
    Some(
        Fact::new("npm", name, at).version(
            tail.strip_prefix('@')
                .and_then(|tail| tail.split(['/', '?']).next()),
        ),
    )
}

fn catalog_key(catalog: &str, name: &str) -> String {
    format!(
        "npm:{}:{name}",
        if catalog.is_empty() {
            "default"
        } else {
            catalog
        }
    )
}

fn catalogs(holder: &Node, out: &mut Facts) {
    for (catalog, table) in holder
        .get("catalogs")
        .entries()
        .chain([("", holder.get("catalog"))])
    {
        for (name, fact) in table
            .entries()
            .filter_map(|(name, node)| Some((name, dependency(name, node)?)))
        {
            out.offer(catalog_key(catalog, name), fact);
        }
    }
}

pub fn workspace(source: &str, out: &mut Facts) -> Outcome {
    let workspace = tree::yaml(source)?;
    out.members(workspace.get("packages"), "package.json");
    catalogs(&workspace, out);
    Ok(())
}

pub fn lerna(source: &str, out: &mut Facts) -> Outcome {
    out.members(tree::json(source)?.get("packages"), "package.json");
    Ok(())
}

pub fn deno(source: &str, out: &mut Facts) -> Outcome {
    let config = tree::json(source)?;
    out.facts.extend(
        config
            .get("imports")
            .values()
            .filter_map(|node| specifier(node.text()?, node.at)),
    );
    out.members(config.get("workspace"), "");
    out.members(config.path("workspace.members"), "");
    Ok(())
}

pub fn node_version(source: &str, out: &mut Facts) -> Outcome {
    out.add(
        Fact::new("runtime", "node", 0).version(
            source
                .lines()
                .next()
                .map(|line| line.trim_start_matches('v')),
        ),
    );
    Ok(())
}
