//! The detection rules that a config adds or extends, under `[technologies.<id>]`.

use anyhow::Result;

use super::layer::Layer;
use super::merge;
use crate::support::ids::TechId;
use crate::support::text;
use crate::support::tree::Node;
use crate::technology::{Rule, Technologies};

const RULES_KEY: &str = "technologies";

pub fn has_rules(layer: &Layer) -> bool {
    layer.tree.get(RULES_KEY).entries().next().is_some()
}

/// Adds the layer's rules to `technologies`. A rule with a known id extends the rule that is there.
pub fn add_rules(layer: &Layer, technologies: &mut Technologies) -> Result<()> {
    let tables = layer.tree.get(RULES_KEY);
    for (id, table) in tables.entries() {
        let rule = match technologies.get(id) {
            Some(rule) => rule.clone(),
            None => Rule {
                id: TechId::new(id),
                name: id.to_owned(),
                ..Rule::default()
            },
        };
        technologies.put(extend_rule(layer, id, rule, table)?);
    }
    // A rule may name one that comes later in the file, so none is checked until all are in.
    for (id, table) in tables.entries() {
        if let Some(rule) = technologies.get(id)
            && let Some(fault) = technologies.faults(rule).first()
        {
            return Err(layer.bad_value(table.at, format!("`technologies.{id}`: {fault}")));
        }
    }
    Ok(())
}

/// Merges `table` into `rule` one key at a time, so that an error can name the key and its line.
fn extend_rule(layer: &Layer, id: &str, mut rule: Rule, table: &Node) -> Result<Rule> {
    if !table.is_map() {
        return Err(layer.bad_value(table.at, format!("`technologies.{id}` must be a table")));
    }
    let mut merged = serde_json::to_value(&rule)?;
    let known = settable_keys(&merged);
    for (name, node) in table.entries() {
        let key = format!("technologies.{id}.{name}");
        if !known.iter().any(|known| known == name) {
            let known = known.iter().map(String::as_str);
            let hint = text::did_you_mean(name, known, "docs/rules.md lists the keys of a rule");
            return Err(layer.unknown_key(node.at, &key, hint));
        }
        merge::overlay(&mut merged[name], node.to_json());
        rule = serde_json::from_value(merged.clone())
            .map_err(|error| layer.bad_value(node.at, format!("`{key}`: {error}")))?;
    }
    Ok(rule)
}

/// Every key of a rule but `id`, which is the name of its table.
fn settable_keys(rule: &serde_json::Value) -> Vec<String> {
    match rule.as_object() {
        Some(fields) => fields.keys().filter(|key| *key != "id").cloned().collect(),
        None => Vec::new(),
    }
}

/// A hash that differs whenever the layers' rules do. It is empty if they have none.
pub fn digest(layers: &[Layer]) -> String {
    let written: String = layers
        .iter()
        .filter(|layer| has_rules(layer))
        .map(|layer| layer.tree.get(RULES_KEY).to_json().to_string())
        .collect();
    if written.is_empty() {
        return written;
    }
    text::sha256(written.as_bytes())
}
