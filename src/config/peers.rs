//! The config files of context-steward and context-pilot, read as a repository's own.

use std::path::Path;

use anyhow::{Context, Result};

use super::Config;
use crate::support::disk;
use crate::support::env::Env;
use crate::support::tree::{Node, Value};

pub const STEWARD_FILE: &str = "steward.config.json";
pub const PILOT_FILE: &str = ".context-pilot.toml";

/// context-steward's lists, and ours for each.
const STEWARD_LISTS: [(&str, &str); 3] = [
    ("skillsDir", "skills_dirs"),
    ("allowedReadDirs", "read_dirs"),
    ("allowedUrlPrefixes", "manage.allowed_urls"),
];

/// Each setting of one of these files under our own dotted key. They ignore keys that they do not know, and so do we.
pub fn settings(file: &str, tree: &Node, defaults: &Node) -> Vec<(String, Node)> {
    if file == PILOT_FILE {
        let known = tree
            .get("context-pilot")
            .entries()
            .filter(|(key, _)| !defaults.get("window").get(key).is_null());
        return known
            .map(|(key, node)| (format!("window.{key}"), node.clone()))
            .collect();
    }
    // It gives skills a quarter of its budget.
    let budget = tree.get("defaultBudget");
    let quarter = budget
        .text()
        .and_then(|tokens| tokens.parse::<f64>().ok())
        .map(|tokens| Value::Number((tokens as u64 / 4).min(4000).to_string()));
    let budget = Node {
        at: budget.at,
        value: quarter.unwrap_or_else(|| budget.value.clone()),
    };
    let same = STEWARD_LISTS
        .into_iter()
        .chain([("persistence", "persistence")])
        .map(|(theirs, ours)| (ours, tree.get(theirs).clone()));
    same.chain([("search.budget", budget)])
        .filter(|(_, node)| !node.is_null())
        .map(|(key, node)| (key.to_owned(), node))
        .collect()
}

/// What of context-steward's config counts only in the user's own, and is not there yet.
pub fn users_settings(
    steward: &Node,
    env: &Env,
    repo: &Path,
    config: &Config,
) -> Vec<(String, String)> {
    let mut missing = Vec::new();
    for (theirs, ours) in STEWARD_LISTS {
        for (_, written) in steward.get(theirs).texts() {
            let value = if theirs == "allowedUrlPrefixes" {
                written.to_owned()
            } else {
                folder(env, repo, written).to_string_lossy().into_owned()
            };
            let is_known = match ours {
                "skills_dirs" => config.skills_dirs.contains(&value.as_str().into()),
                "read_dirs" => config.read_dirs.contains(&value.as_str().into()),
                _ => config.manage.allowed_urls.contains(&value),
            };
            missing.extend(
                (!is_known && !Path::new(&value).starts_with(repo))
                    .then(|| (ours.to_owned(), value)),
            );
        }
    }
    missing
}

fn folder(env: &Env, repo: &Path, written: &str) -> std::path::PathBuf {
    let path = env.resolve(repo, Path::new(written));
    path.canonicalize().unwrap_or(path)
}

/// Adds to lists in the user's config, and keeps the rest of it as it is.
pub fn add_to(file: &Path, settings: &[(String, String)]) -> Result<()> {
    let added = |text: &str| {
        let mut document: toml_edit::DocumentMut = text.parse().ok()?;
        for (key, value) in settings {
            let list = key
                .split('.')
                .fold(document.as_item_mut(), |item, name| &mut item[name]);
            let mut items = list
                .as_array()
                .cloned()
                .unwrap_or_else(|| list.as_str().into_iter().collect());
            items.push(value);
            *list = toml_edit::value(items);
        }
        Some(document.to_string())
    };
    // The config has been read, and found sound, before any command runs.
    disk::amend(file, "", |text| {
        added(text).unwrap_or_else(|| text.to_owned())
    })
    .with_context(|| format!("{}: not written", file.display()))
}
