//! Checks a layer's keys and the types of its values against the defaults.

use anyhow::{Error, Result};

use super::defaults;
use super::layer::Layer;
use crate::support::finding::{Code, Finding};
use crate::support::text;
use crate::support::tree::Node;

/// Refuses a key that the defaults lack, and a value that does not suit its key.
pub fn check_layer(layer: &Layer, defaults: &Node) -> Result<()> {
    // The tables still to check, each with what its keys start with: `load.`, or nothing.
    let mut pending = vec![(String::new(), &layer.tree)];
    while let Some((prefix, table)) = pending.pop() {
        for (name, node) in table.entries() {
            let key = format!("{prefix}{name}");
            let default = section(defaults, &prefix).get(name);
            if default.is_null() {
                let hint = unknown_key_hint(&prefix, name, defaults);
                return Err(layer.unknown_key(node.at, &key, hint));
            }
            check_value(layer, &key, node, default).map_err(Error::msg)?;
            if defaults::is_section(default) {
                pending.push((format!("{key}."), node));
            }
        }
    }
    Ok(())
}

/// Refuses a value that lacks the type of `default`, or is none of the choices for `key`.
pub fn check_value(layer: &Layer, key: &str, node: &Node, default: &Node) -> Result<(), Finding> {
    let expected = if let Err(expected) = defaults::convert(node, default) {
        expected.to_owned()
    } else if let Some(choices) = choices(key)
        && !node.text().is_some_and(|text| choices.contains(&text))
    {
        text::series(choices, "or")
    } else {
        return Ok(());
    };
    let message = format!("`{key}` must be {expected}");
    Err(layer.finding(Code::BadValue, node.at, message))
}

/// The values of a setting that is an enum.
fn choices(key: &str) -> Option<&'static [&'static str]> {
    match key {
        "feedback.edit_skills" => Some(&["untracked", "tracked", "never"]),
        "window.mode" => Some(&["suggest", "auto", "off"]),
        _ => None,
    }
}

/// The table of the defaults whose keys start with `prefix`.
fn section<'a>(defaults: &'a Node, prefix: &str) -> &'a Node {
    match prefix.strip_suffix('.') {
        Some(key) => defaults.path(key),
        None => defaults,
    }
}

/// Looks in the other tables first, because a key is as often misplaced as misspelt.
fn unknown_key_hint(prefix: &str, name: &str, defaults: &Node) -> String {
    if matches!(name, "never_load" | "always_load") {
        return format!(
            "`{name}` goes on the helper's page, such as .kitroute/wiki/entities/skills/NAME.md"
        );
    }
    for (key, _) in defaults::settings(defaults) {
        if key.rsplit('.').next() == Some(name) {
            return format!("did you mean `{key}`?");
        }
    }
    let table = section(defaults, prefix);
    let siblings: Vec<&str> = table.entries().map(|(name, _)| name).collect();
    match text::nearest(name, siblings.iter().copied()) {
        Some(sibling) => format!("did you mean `{prefix}{sibling}`?"),
        None => format!("the keys here are {}", text::series(siblings, "and")),
    }
}
