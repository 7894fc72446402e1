//! The config files of context-steward and context-pilot, read as layers of the repository.
//!
//! Those tools ignore keys that they do not know, and so does kitroute in their files. A fault in
//! one is a finding, not an error, since the file is not kitroute's.

use std::path::{Path, PathBuf};

use super::check;
use super::layer::{self, Layer, Scope};
use super::sections::Config;
use crate::support::disk;
use crate::support::env::Env;
use crate::support::finding::{Code, Finding};
use crate::support::tree::{self, Node, SyntaxError, Value};

pub const STEWARD_FILE: &str = "steward.config.json";
const PILOT_FILE: &str = ".context-pilot.toml";

/// context-steward's keys that differ from one of kitroute's only in name.
const STEWARD_KEYS: [(&str, &str); 4] = [
    ("skillsDir", "skills_dirs"),
    ("allowedReadDirs", "read_dirs"),
    ("allowedUrlPrefixes", "manage.allowed_urls"),
    ("persistence", "persistence"),
];

/// context-steward gives skills a quarter of its budget, up to a limit.
const STEWARD_BUDGET_DIVISOR: u64 = 4;
const STEWARD_MAX_SKILL_TOKENS: u64 = 4000;

#[derive(Clone, Copy)]
enum Peer {
    Steward,
    Pilot,
}

impl Peer {
    fn file(self) -> &'static str {
        match self {
            Self::Steward => STEWARD_FILE,
            Self::Pilot => PILOT_FILE,
        }
    }

    fn parse(self, source: &str) -> Result<Node, SyntaxError> {
        match self {
            Self::Steward => tree::json(source),
            Self::Pilot => tree::toml(source),
        }
    }

    /// Each setting of the file, under kitroute's dotted key for it.
    fn settings(self, tree: &Node, defaults: &Node) -> Vec<(String, Node)> {
        match self {
            Self::Steward => steward_settings(tree),
            Self::Pilot => pilot_settings(tree, defaults),
        }
    }
}

/// A layer for each sound setting in the peers' files, so that a bad one costs only itself.
pub(super) fn layers(repo: &Path, defaults: &Node, findings: &mut Vec<Finding>) -> Vec<Layer> {
    let mut layers = layers_of(Peer::Steward, repo, defaults, findings);
    layers.extend(layers_of(Peer::Pilot, repo, defaults, findings));
    layers
}

fn layers_of(peer: Peer, repo: &Path, defaults: &Node, findings: &mut Vec<Finding>) -> Vec<Layer> {
    let path = repo.join(peer.file());
    let file = match disk::in_repo(repo, &path) {
        Ok(file) => file,
        Err(refusal) => {
            findings.push(refusal.finding());
            return Vec::new();
        }
    };
    let source = match file.read_text() {
        Ok(source) => source,
        Err(error) if disk::is_absent(&error) => return Vec::new(),
        Err(error) => {
            findings.push(Finding::unreadable(&path, &error));
            return Vec::new();
        }
    };
    let tree = match peer.parse(&source) {
        Ok(tree) => tree,
        Err(error) => {
            findings.push(error.finding(&path, "its settings are not used"));
            return Vec::new();
        }
    };
    let mut layers = Vec::new();
    for (key, node) in peer.settings(&tree, defaults) {
        let layer = Layer {
            tree: layer::nest(&key, node),
            scope: Scope::Repository,
            origin: path.clone(),
            source: Some(source.clone()),
            base: repo.to_owned(),
        };
        match check::check_value(&layer, &key, layer.tree.path(&key), defaults.path(&key)) {
            Ok(()) => layers.push(layer),
            Err(finding) => findings.push(finding),
        }
    }
    layers
}

/// context-pilot's table has the same keys as `[window]`.
fn pilot_settings(tree: &Node, defaults: &Node) -> Vec<(String, Node)> {
    tree.get("context-pilot")
        .entries()
        .filter(|(name, _)| !defaults.get("window").get(name).is_null())
        .map(|(name, node)| (format!("window.{name}"), node.clone()))
        .collect()
}

fn steward_settings(tree: &Node) -> Vec<(String, Node)> {
    let mut settings: Vec<(String, Node)> = STEWARD_KEYS
        .iter()
        .map(|&(theirs, ours)| (ours.to_owned(), tree.get(theirs).clone()))
        .collect();
    let budget = skill_budget(tree.get("defaultBudget"));
    settings.push(("search.budget".to_owned(), budget));
    settings.retain(|(_, node)| !node.is_null());
    settings
}

/// The part of context-steward's budget that is for skills. What is not a number is passed on as it
/// is, for the check to refuse.
fn skill_budget(budget: &Node) -> Node {
    let Some(Ok(total)) = budget.text().map(str::parse::<f64>) else {
        return budget.clone();
    };
    let tokens = (total as u64 / STEWARD_BUDGET_DIVISOR).min(STEWARD_MAX_SKILL_TOKENS);
    Node {
        at: budget.at,
        value: Value::Number(tokens.to_string()),
    }
}

/// Points the findings on context-steward's ignored settings to `import steward`, or drops them if
/// that command has already moved the settings into the user's config.
pub(super) fn revise_steward_findings(
    findings: &mut Vec<Finding>,
    env: &Env,
    repo: &Path,
    config: &Config,
) {
    if !findings.iter().any(is_ignored_steward_setting) {
        return;
    }
    // The findings came from this file, so it was readable and sound a moment ago.
    let source = disk::read_in_repo(repo, STEWARD_FILE).unwrap_or_default();
    let steward = tree::json(&source).unwrap_or_default();
    if missing_user_settings(&steward, env, repo, config).is_empty() {
        findings.retain(|finding| !is_ignored_steward_setting(finding));
        return;
    }
    for finding in findings {
        if is_ignored_steward_setting(finding) {
            finding.message = "a folder outside the repository, or a host, counts only once \
                               `kitroute import steward` has moved it into your own config"
                .to_owned();
        }
    }
}

/// A finding with no line is about the whole file.
fn is_ignored_steward_setting(finding: &Finding) -> bool {
    finding.path.ends_with(STEWARD_FILE)
        && finding.line.is_some()
        && matches!(finding.code, Code::OutsideRepository | Code::ProtectedKey)
}

/// The list items in context-steward's config that count only in the user's own config, and are not
/// there yet. Each is a dotted key and the value to add to it.
pub fn missing_user_settings(
    steward: &Node,
    env: &Env,
    repo: &Path,
    config: &Config,
) -> Vec<(String, String)> {
    let mut missing = Vec::new();
    for (theirs, ours) in STEWARD_KEYS {
        for (_, written) in steward.get(theirs).texts() {
            let value = match ours {
                "skills_dirs" => unlisted_folder(written, &config.skills_dirs, env, repo),
                "read_dirs" => unlisted_folder(written, &config.read_dirs, env, repo),
                "manage.allowed_urls" => unlisted_url(written, &config.manage.allowed_urls),
                _ => None,
            };
            if let Some(value) = value
                && !Path::new(&value).starts_with(repo)
            {
                missing.push((ours.to_owned(), value));
            }
        }
    }
    missing
}

/// The absolute path of a folder, with links resolved if it exists. None if it is in `listed`.
fn unlisted_folder(written: &str, listed: &[PathBuf], env: &Env, repo: &Path) -> Option<String> {
    let path = env.resolve(repo, Path::new(written));
    let path = disk::canonical(&path).unwrap_or(path);
    let folder = path.to_string_lossy().into_owned();
    (!listed.contains(&PathBuf::from(&folder))).then_some(folder)
}

fn unlisted_url(written: &str, listed: &[String]) -> Option<String> {
    let url = written.to_owned();
    (!listed.contains(&url)).then_some(url)
}
