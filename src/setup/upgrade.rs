//! Finds the entries that an earlier release's `init` wrote, where this machine has no record of
//! them: in a teammate's clone, for one.

use serde_json::Value;

use crate::hosts::effect::Effect;
use crate::records::changes::RecordedEdit;
use crate::support::config_file::read_config;
use crate::support::edit::Action;

/// The servers' entries that `wanted` may replace, because that loses nothing that they say.
pub fn outdated_entries(wanted: &[RecordedEdit]) -> Vec<RecordedEdit> {
    let mut outdated = Vec::new();
    for entry in wanted.iter().filter(|entry| entry.effect == Effect::Server) {
        let Action::Set(keys, new) = &entry.edit.action else {
            continue;
        };
        // A config that cannot be read stops the plan when it is reconciled.
        let Ok(config) = read_config(&entry.edit.path) else {
            continue;
        };
        let old = keys.iter().fold(&config, |node, key| node.get(key));
        let old = old.to_json();
        if old.is_object() && old != *new && is_part_of(&old, new) {
            let mut entry = entry.clone();
            entry.edit.action = Action::Set(keys.clone(), old);
            outdated.push(entry);
        }
    }
    outdated
}

/// Whether `whole` has every key and every item that `part` has.
fn is_part_of(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => part
            .iter()
            .all(|(key, value)| whole.get(key).is_some_and(|other| is_part_of(value, other))),
        (Value::Array(part), Value::Array(whole)) => part.iter().all(|item| whole.contains(item)),
        _ => part == whole,
    }
}
