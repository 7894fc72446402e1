//! Cargo.toml.

use std::collections::HashMap;

use super::Outcome;
use crate::scan::facts::{Fact, Facts, Reference};
use crate::support::tree::{self, Node};

pub fn manifest(source: &str, out: &mut Facts) -> Outcome {
    let manifest = tree::toml(source)?;
    let mut declared = HashMap::new();
    for holder in manifest.get("target").values().chain([&manifest]) {
        for (table, is_dev) in [
            ("dependencies", false),
            ("build-dependencies", true),
            ("dev-dependencies", true),
        ] {
            for (key, node) in holder.get(table).entries() {
                declared.insert(key, node);
                dependency(key, node)
                    .into_iter()
                    .for_each(|fact| depend(key, node, fact.dev(is_dev), out));
            }
        }
    }
    // A package's own features may turn on those of a dependency: `pg = ["sqlx?/postgres"]`.
    for (at, enabled) in manifest.get("features").values().flat_map(Node::texts) {
        let Some((key, feature)) = enabled.split_once('/') else {
            continue;
        };
        let Some((key, node)) = declared.get_key_value(key.trim_end_matches('?')) else {
            continue;
        };
        let name =
            format!("{}/{feature}", node.get("package").text().unwrap_or(key)).replace('_', "-");
        depend(key, node, Fact::new("cargo", name, at).dev(true), out);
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
            out.add(
                Fact::new("runtime", "rust", holder.get("rust-version").at)
                    .version(Some(&format!(">={version}"))),
            );
        }
    }
    out.members(manifest.path("workspace.members"), "Cargo.toml");
    manifest
        .path("workspace.exclude")
        .texts()
        .for_each(|(_, folder)| out.member(&format!("!{folder}"), ""));
    Ok(())
}

/// With `workspace = true`, only the workspace knows which crate the key stands for.
fn depend(key: &str, node: &Node, fact: Fact, out: &mut Facts) {
    if node.get("workspace").flag() != Some(true) {
        return out.add(fact);
    }
    let feature = fact
        .name
        .split_once('/')
        .map(|(_, feature)| feature.to_owned());
    let reference = Reference::new(format!("cargo:{key}"), fact.at, fact.is_dev);
    out.references.push(Reference {
        feature,
        otherwise: Some(fact),
        ..reference
    });
}

/// The crate, then each of its features. Nothing for an unpublished local crate, which may have any name.
fn dependency(key: &str, node: &Node) -> Vec<Fact> {
    if !node.get("path").is_null() && node.get("version").is_null() {
        return Vec::new();
    }
    let name = node.get("package").text().unwrap_or(key).replace('_', "-");
    // To Cargo, a bare version is a caret range.
    let caret = |version: &str| {
        if version.starts_with(char::is_numeric) {
            format!("^{version}")
        } else {
            version.into()
        }
    };
    let own =
        Fact::new("cargo", &name, node.at).version(node.text_or("version").map(caret).as_deref());
    let features = node
        .get("features")
        .texts()
        .map(|(_, feature)| format!("{name}/{}", feature.replace('_', "-")));
    std::iter::once(own)
        .chain(features.map(|feature| Fact::new("cargo", feature, node.at)))
        .collect()
}
