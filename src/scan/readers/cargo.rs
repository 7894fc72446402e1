//! Cargo.toml.

use super::Outcome;
use crate::scan::facts::{Fact, Facts};
use crate::tree::{self, Node};

pub fn manifest(source: &str, out: &mut Facts) -> Outcome {
    let manifest = tree::toml(source)?;
    for holder in manifest.get("target").values().chain([&manifest]) {
        for (table, is_dev) in [("dependencies", false), ("build-dependencies", true), ("dev-dependencies", true)] {
            for (key, node) in holder.get(table).entries() {
                let mut facts = dependency(key, node).into_iter().map(|fact| fact.dev(is_dev));
                if node.get("workspace").flag() == Some(true) {
                    facts.next().into_iter().for_each(|own| out.refer_or(format!("cargo:{key}"), own));
                }
                out.facts.extend(facts);
            }
        }
    }
    // A package's own features may turn on those of a dependency: `pg = ["sqlx?/postgres"]`.
    for (at, feature) in manifest.get("features").values().flat_map(Node::texts).filter(|(_, name)| name.contains('/'))
    {
        out.add(Fact::new("cargo", feature.replace('?', "").replace('_', "-"), at).dev(true));
    }
    for (key, node) in manifest.path("workspace.dependencies").entries() {
        // A local crate offers an empty name, so that its key is not taken for a published crate's.
        let facts = Some(dependency(key, node)).filter(|facts| !facts.is_empty());
        for fact in facts.unwrap_or_else(|| vec![Fact::new("cargo", "", node.at)]) {
            out.offer(format!("cargo:{key}"), fact);
        }
    }
    for holder in [manifest.get("package"), manifest.path("workspace.package")] {
        if let Some(version) = holder.get("rust-version").text() {
            out.add(Fact::new("runtime", "rust", holder.get("rust-version").at).version(Some(&format!(">={version}"))));
        }
    }
    out.members(manifest.path("workspace.members"), "Cargo.toml");
    Ok(())
}

/// The crate, then each of its features. Nothing for an unpublished local crate, which may have any name.
fn dependency(key: &str, node: &Node) -> Vec<Fact> {
    if !node.get("path").is_null() && node.get("version").is_null() {
        return Vec::new();
    }
    let name = node.get("package").text().unwrap_or(key).replace('_', "-");
    // To Cargo, a bare version is a caret range.
    let caret =
        |version: &str| if version.starts_with(char::is_numeric) { format!("^{version}") } else { version.into() };
    let own = Fact::new("cargo", &name, node.at).version(node.text_or("version").map(caret).as_deref());
    let features = node.get("features").texts().map(|(_, feature)| format!("{name}/{}", feature.replace('_', "-")));
    std::iter::once(own).chain(features.map(|feature| Fact::new("cargo", feature, node.at))).collect()
}
