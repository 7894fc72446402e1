//! Cargo.toml. A feature of a crate is reported like a crate, under the name `crate/feature`.

use std::collections::HashMap;

use crate::scan::facts::{Fact, Facts, Member, RUNTIME, Reference, Usage};
use crate::support::tree::{self, Node, SyntaxError};

const DEPENDENCY_TABLES: [(&str, Usage); 3] = [
    ("dependencies", Usage::Product),
    ("build-dependencies", Usage::Dev),
    ("dev-dependencies", Usage::Dev),
];

/// The key under which a workspace offers its `rust-version`.
const RUST_VERSION_KEY: &str = "runtime:rust";

/// The manifest of a package, of a workspace, or of both.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let manifest = tree::toml(source)?;
    let dependencies = read_dependencies(&manifest, out);
    read_features(manifest.get("features"), &dependencies, out);
    read_rust_version(manifest.path("package.rust-version"), out);
    read_workspace(manifest.get("workspace"), out);
    Ok(())
}

/// `[dependencies]` and its like, also under `[target.'cfg(unix)']`. Returns them by key.
fn read_dependencies<'a>(manifest: &'a Node, out: &mut Facts) -> HashMap<&'a str, Dependency<'a>> {
    let mut dependencies = HashMap::new();
    for section in manifest.get("target").values().chain([manifest]) {
        for (table, usage) in DEPENDENCY_TABLES {
            for (key, spec) in section.get(table).entries() {
                let dependency = Dependency { key, spec };
                for fact in dependency.facts() {
                    dependency.report(fact.with_usage(usage), out);
                }
                dependencies.insert(key, dependency);
            }
        }
    }
    dependencies
}

/// `pg = ["sqlx?/postgres"]` under `[features]`, which optionally turns on a dependency's feature.
fn read_features(features: &Node, dependencies: &HashMap<&str, Dependency<'_>>, out: &mut Facts) {
    for (at, enabled) in features.values().flat_map(Node::texts) {
        if let Some((key, feature)) = enabled.split_once('/')
            && let Some(dependency) = dependencies.get(key.trim_end_matches('?'))
        {
            let fact = dependency.feature(feature, at).with_usage(Usage::Dev);
            dependency.report(fact, out);
        }
    }
}

/// A package's `rust-version = "1.80"` or `rust-version.workspace = true`.
fn read_rust_version(version: &Node, out: &mut Facts) {
    let inherited = version.get("workspace");
    if let Some(fact) = minimum_rust(version) {
        out.add(fact);
    } else if inherited.flag() == Some(true) {
        let key = RUST_VERSION_KEY.to_owned();
        out.add_reference(Reference::new(key, inherited.at, Usage::Product).unhashed());
    }
}

fn minimum_rust(version: &Node) -> Option<Fact> {
    let range = format!(">={}", version.text()?);
    Some(Fact::new(RUNTIME, "rust", version.at).with_version(Some(&range)))
}

/// `members = ["crates/*"]` under `[workspace]`, and what the members may inherit from it.
fn read_workspace(workspace: &Node, out: &mut Facts) {
    for (key, spec) in workspace.get("dependencies").entries() {
        let dependency = Dependency { key, spec };
        if dependency.is_local() {
            // Offering an empty name keeps the key from being taken for a published crate's.
            out.add_offer(dependency.catalog_key(), Fact::new("cargo", "", spec.at));
        }
        for fact in dependency.facts() {
            out.add_offer(dependency.catalog_key(), fact);
        }
    }
    if let Some(fact) = minimum_rust(workspace.path("package.rust-version")) {
        out.add_offer(RUST_VERSION_KEY.to_owned(), fact.clone());
        out.add(fact);
    }
    out.add_members(workspace.get("members"), "Cargo.toml");
    for (_, folder) in workspace.get("exclude").texts() {
        out.add_member(&format!("!{folder}"), Member::NO_MANIFEST);
    }
}

/// `serde = "1"` or `json = { package = "serde_json", version = "1", features = ["std"] }`.
struct Dependency<'a> {
    key: &'a str,
    spec: &'a Node,
}

impl Dependency<'_> {
    /// The crate, then each of its features. Nothing for a local crate, which may have any name.
    fn facts(&self) -> Vec<Fact> {
        if self.is_local() {
            return Vec::new();
        }
        let at = self.spec.at;
        let range = self.spec.text_or("version").map(explicit_range);
        let name = normalize(self.package());
        let mut facts = vec![Fact::new("cargo", name, at).with_version(range.as_deref())];
        for (_, feature) in self.spec.get("features").texts() {
            facts.push(self.feature(feature, at));
        }
        facts
    }

    fn feature(&self, feature: &str, at: usize) -> Fact {
        Fact::new(
            "cargo",
            normalize(&format!("{}/{feature}", self.package())),
            at,
        )
    }

    /// Adds a fact about this dependency. With `workspace = true` it adds a reference instead,
    /// since only the workspace knows which crate the key stands for.
    fn report(&self, fact: Fact, out: &mut Facts) {
        if self.spec.get("workspace").flag() != Some(true) {
            out.add(fact);
            return;
        }
        let feature = fact
            .name
            .split_once('/')
            .map(|(_, feature)| feature.to_owned());
        out.add_reference(Reference {
            feature,
            ..Reference::with_fallback(self.catalog_key(), fact)
        });
    }

    /// The crate's name, which differs from the key if the dependency is renamed.
    fn package(&self) -> &str {
        self.spec.get("package").text().unwrap_or(self.key)
    }

    /// `{ path = "../core" }` without a version, which is a crate that is not published.
    fn is_local(&self) -> bool {
        self.spec.has("path") && !self.spec.has("version")
    }

    fn catalog_key(&self) -> String {
        format!("cargo:{}", self.key)
    }
}

/// Cargo takes `_` and `-` in a name for the same thing.
fn normalize(name: &str) -> String {
    name.replace('_', "-")
}

/// To Cargo, a bare `1.2` means `^1.2`.
fn explicit_range(version: &str) -> String {
    if version.starts_with(char::is_numeric) {
        format!("^{version}")
    } else {
        version.to_owned()
    }
}
