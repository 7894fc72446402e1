//! Merges checked layers over the defaults, leaving out what a layer has no right to set.

use std::path::{Component, Path};

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use super::defaults;
use super::layer::{Layer, Scope};
use super::role::Role;
use super::sections::{Config, Forced};
use crate::support::env::Env;
use crate::support::finding::{Code, Finding};
use crate::support::tree::Node;
use crate::support::{disk, text};
use crate::technology::Technologies;
use crate::technology::needs::Requirement;

/// What a cloned repository must not decide for the user.
const PROTECTED_KEYS: [&str; 5] = [
    "embeddings.model",
    "feedback.edit_skills",
    "manage.allowed_urls",
    "network.max_bytes",
    "network.timeout_seconds",
];

/// Merges `layers`, of which a later one wins. A setting that is ignored becomes a finding.
pub fn merge(
    layers: &[Layer],
    defaults: &Node,
    env: &Env,
    technologies: &Technologies,
    findings: &mut Vec<Finding>,
) -> Result<Config> {
    let settings = defaults::settings(defaults);
    let mut merged = defaults.to_json();
    let mut forced = Vec::new();
    for layer in layers {
        forced.extend(forced_claims(layer, technologies)?);
        for (key, default) in &settings {
            let node = layer.tree.path(key);
            if node.is_null() {
                continue;
            }
            if !may_set(layer.scope, key, node) {
                let message = format!("`{key}` is ignored here; set it in your own config");
                findings.push(layer.finding(Code::ProtectedKey, node.at, message));
                continue;
            }
            let value = match key.as_str() {
                "scan.deny" => denied_ids(layer, node, technologies)?.into(),
                "scan.roles" => roles(layer, node)?.into(),
                "skills_dirs" | "agents_dirs" | "wiki_dirs" | "read_dirs" => {
                    folders(layer, node, env, findings).into()
                }
                // The layer has been checked, so the value has the right type.
                _ => defaults::convert(node, default).unwrap_or_default(),
            };
            overlay(value_at(&mut merged, key), value);
        }
    }
    let mut config: Config =
        serde_json::from_value(merged).context("the settings do not fit together")?;
    config.scan.force = forced;
    // Once any layer forbids writing to disk, no later one can allow it again.
    config.persistence = layers
        .iter()
        .all(|layer| layer.tree.get("persistence").flag() != Some(false));
    Ok(config)
}

/// Puts `top` over `base`: tables merge key by key, lists add up, and anything else is replaced.
pub fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                overlay(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(top)) => base.extend(top),
        (base, top) => *base = top,
    }
}

fn value_at<'a>(mut table: &'a mut Value, dotted_key: &str) -> &'a mut Value {
    for name in dotted_key.split('.') {
        table = &mut table[name];
    }
    table
}

fn may_set(scope: Scope, key: &str, node: &Node) -> bool {
    // Any layer may switch this off, but only the user's own file may switch it on.
    if key == "apply.automatic" && node.flag() == Some(true) {
        return scope == Scope::User;
    }
    scope != Scope::Repository || !PROTECTED_KEYS.contains(&key)
}

fn forced_claims(layer: &Layer, technologies: &Technologies) -> Result<Vec<Forced>> {
    let mut forced = Vec::new();
    for (offset, written) in layer.tree.path("scan.force").texts() {
        forced.push(Forced {
            claim: requirement(layer, offset, written, technologies)?,
            line: match layer.scope {
                Scope::Repository => layer.line(offset),
                Scope::User | Scope::Variable => None,
            },
        });
    }
    Ok(forced)
}

/// The ids of the technologies in `scan.deny`, which may name them by an alias.
fn denied_ids(layer: &Layer, list: &Node, technologies: &Technologies) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for (offset, written) in list.texts() {
        let denied = requirement(layer, offset, written, technologies)?;
        if denied.range.is_some() {
            let message = "`scan.deny` takes technologies without a version";
            return Err(layer.bad_value(offset, message));
        }
        ids.push(denied.technology.into());
    }
    Ok(ids)
}

/// Parses a text such as `react>=19`, and refuses a technology that has no rule.
fn requirement(
    layer: &Layer,
    offset: usize,
    written: &str,
    technologies: &Technologies,
) -> Result<Requirement> {
    let parsed = Requirement::parse(written, technologies)
        .map_err(|cause| layer.bad_value(offset, cause))?;
    if technologies.get(&parsed.technology).is_none() {
        return Err(layer.bad_value(offset, technologies.unknown(&parsed.technology)));
    }
    Ok(parsed)
}

/// The table `scan.roles`, with each folder spelt as a scan spells it.
fn roles(layer: &Layer, table: &Node) -> Result<Map<String, Value>> {
    let names = Role::NAMED.map(|role| text::label(&role));
    let mut roles = Map::new();
    for (written, node) in table.entries() {
        let folder = written.replace('\\', "/");
        let folder = folder.trim_start_matches("./").trim_matches('/');
        let Some(role) = names.iter().find(|name| node.text() == Some(name)) else {
            let choices = text::series(&names, "or");
            let message = format!("the role of `{folder}` must be {choices}");
            return Err(layer.bad_value(node.at, message));
        };
        roles.insert(folder.to_owned(), role.as_str().into());
    }
    Ok(roles)
}

/// The folders in `list` as absolute paths. A repository may name only folders inside itself.
fn folders(layer: &Layer, list: &Node, env: &Env, findings: &mut Vec<Finding>) -> Vec<String> {
    let mut folders = Vec::new();
    for (offset, written) in list.texts() {
        let folder = env.resolve(&layer.base, Path::new(written));
        if layer.scope == Scope::Repository && !is_inside(&layer.base, &folder) {
            let message = format!(
                "`{written}` is outside the repository and is ignored; name it in your own config"
            );
            findings.push(layer.finding(Code::OutsideRepository, offset, message));
        } else {
            folders.push(folder.to_string_lossy().into_owned());
        }
    }
    folders
}

fn is_inside(repo: &Path, folder: &Path) -> bool {
    let climbs = folder.components().any(|part| part == Component::ParentDir);
    !climbs && folder.starts_with(repo) && !disk::escapes(repo, folder)
}
