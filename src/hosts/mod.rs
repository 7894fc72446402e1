//! The coding agents that load helpers, and where each keeps them.

pub mod convert;
pub mod effect;
pub mod instruction_lines;
pub mod listing;
pub mod plugins;
pub mod servers;
pub mod setup;
pub mod switches;
pub mod transcripts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::support::env::Env;

/// One host's table in `catalog/hosts.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Places {
    /// The folder that shows that it is on this machine.
    sign: String,
    pub skills: Vec<String>,
    pub commands: Vec<String>,
    pub agents: Vec<String>,
    pub servers: Vec<String>,
    pub servers_key: String,
    pub same_name: Precedence,
    pub listing: listing::Format,
}

/// Which of two skills with one name a host loads.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precedence {
    User,
    Project,
    Both,
    #[default]
    Unknown,
}

pub fn places() -> BTreeMap<Host, Places> {
    toml::from_str(include_str!("../../catalog/hosts.toml")).unwrap_or_default()
}

pub fn found(env: &Env) -> impl Iterator<Item = Host> {
    let is_there =
        |sign: &str| locate(env, Path::new(""), sign).is_some_and(|folder| folder.exists());
    places()
        .into_iter()
        .filter(move |(_, places)| is_there(&places.sign))
        .map(|(host, _)| host)
}

pub fn is_users(place: &str) -> bool {
    place.starts_with('{')
}

/// The path that a place stands for. None for the user's places when there is no home folder.
pub fn locate(env: &Env, project: &Path, place: &str) -> Option<PathBuf> {
    let Some((folder, rest)) = place
        .strip_prefix('{')
        .and_then(|place| place.split_once('}'))
    else {
        return Some(project.join(place));
    };
    let or_home = |variable: &str, path: &str| {
        env.folder(variable)
            .or_else(|| Some(env.home()?.join(path)))
    };
    let base = match folder {
        "claude" => or_home("CLAUDE_CONFIG_DIR", ".claude"),
        "claude-state" => or_home("CLAUDE_CONFIG_DIR", ""),
        "codex" => or_home("CODEX_HOME", ".codex"),
        "apps" if cfg!(target_os = "macos") => {
            Some(env.home()?.join("Library/Application Support"))
        }
        "apps" if cfg!(windows) => or_home("APPDATA", "AppData/Roaming"),
        "apps" | "config" => or_home("XDG_CONFIG_HOME", ".config"),
        _ => env.home(),
    };
    Some(base?.join(rest.trim_start_matches('/')))
}

/// Relative within the repository, so that the link survives a move.
pub fn link_target(repo: &Path, folder: &Path, skill: &Path) -> PathBuf {
    match (folder.strip_prefix(repo), skill.strip_prefix(repo)) {
        (Ok(down), Ok(skill)) if !folder.ancestors().take(2).any(Path::is_symlink) => down
            .iter()
            .map(|_| Path::new(".."))
            .chain([skill])
            .collect(),
        _ => skill.to_owned(),
    }
}

/// A coding agent that loads helpers.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Opencode,
    Cursor,
    Vscode,
    ClaudeDesktop,
}
