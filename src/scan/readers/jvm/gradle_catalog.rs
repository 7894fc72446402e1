//! Gradle's version catalogs, such as gradle/libs.versions.toml.
//!
//! A catalog depends on nothing itself. It offers entries, which scripts refer to by alias.

use std::collections::BTreeMap;

use super::coordinates;
use crate::scan::facts::{Fact, Facts};
use crate::support::tree::{self, Node, SyntaxError};

/// `[libraries]`, `[plugins]`, and `[bundles]`, whose `web = ["okhttp", "moshi"]` lists libraries.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let catalog = tree::toml(source)?;
    let versions = catalog.get("versions");
    let mut libraries = BTreeMap::new();
    for (alias, entry) in catalog.get("libraries").entries() {
        if let Some(fact) = library(entry, versions) {
            libraries.insert(library_key(alias), fact);
        }
    }
    for (bundle, aliases) in catalog.get("bundles").entries() {
        for (_, alias) in aliases.texts() {
            if let Some(fact) = libraries.get(&library_key(alias)) {
                out.add_offer(bundle_key(bundle), fact.clone());
            }
        }
    }
    for (key, fact) in libraries {
        out.add_offer(key, fact);
    }
    for (alias, entry) in catalog.get("plugins").entries() {
        if let Some(fact) = plugin(entry, versions) {
            out.add_offer(plugin_key(alias), fact);
        }
    }
    Ok(())
}

/// `"a:b:1.0"`, `{ module = "a:b", version = … }` or `{ group = "a", name = "b", version = … }`.
fn library(entry: &Node, versions: &Node) -> Option<Fact> {
    let fact = if let Some(module) = entry.text_or("module") {
        coordinates::parse(module, entry.at)?
    } else {
        let group = entry.get("group").text()?;
        let name = entry.get("name").text()?;
        coordinates::parse(&format!("{group}:{name}"), entry.at)?
    };
    if fact.version.is_some() {
        return Some(fact);
    }
    Some(fact.with_version(version(entry, versions)))
}

/// `"com.android.application:8.5.0"` or `{ id = "com.android.application", version = … }`.
fn plugin(entry: &Node, versions: &Node) -> Option<Fact> {
    let notation = entry.text_or("id")?;
    let (id, version) = match notation.split_once(':') {
        Some((id, version)) => (id, Some(version)),
        None => (notation, version(entry, versions)),
    };
    Some(Fact::new("gradle", id, entry.at).with_version(version))
}

/// `version = "1.0"`, `version = { require = "1.0" }`, or `version.ref = "a"` into `[versions]`.
fn version<'a>(entry: &'a Node, versions: &'a Node) -> Option<&'a str> {
    let version = match entry.path("version.ref").text() {
        Some(name) => versions.get(name),
        None => entry.get("version"),
    };
    version.text_or("require")
}

/// The key of `libs.alias`. Gradle takes `-`, `_` and `.` in an alias for the same thing.
pub fn library_key(alias: &str) -> String {
    format!("libs:{}", alias.replace(['-', '_'], "."))
}

/// The key of `libs.plugins.alias`.
pub fn plugin_key(alias: &str) -> String {
    library_key(&format!("plugins.{alias}"))
}

/// The key of `libs.bundles.alias`.
pub fn bundle_key(alias: &str) -> String {
    library_key(&format!("bundles.{alias}"))
}
