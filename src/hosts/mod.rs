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
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::helper::Kind;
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

pub fn found(env: &Env) -> impl Iterator<Item = Host> {
    let is_there =
        |sign: &str| locate(env, Path::new(""), sign).is_some_and(|folder| folder.exists());
    Host::all().filter(move |host| is_there(&host.places().sign))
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

static PLACES: LazyLock<BTreeMap<Host, Places>> =
    LazyLock::new(|| toml::from_str(include_str!("../../catalog/hosts.toml")).unwrap_or_default());

impl Host {
    /// The host to assume where none is named and none is on the machine.
    pub const FALLBACK: Self = Self::Claude;

    /// Every host, in the order in which hosts sort.
    pub fn all() -> impl Iterator<Item = Self> {
        PLACES.keys().copied()
    }

    /// The hosts whose transcripts kitroute can read.
    pub fn with_transcripts() -> impl Iterator<Item = Self> {
        [Self::Claude, Self::Codex].into_iter()
    }

    /// Where it keeps helpers, and how it lists them.
    pub fn places(self) -> &'static Places {
        &PLACES[&self]
    }

    /// Which of two helpers of this type with one name it loads.
    pub fn precedence(self, kind: Kind) -> Precedence {
        if kind == Kind::Agent && self == Self::Claude {
            Precedence::Project
        } else {
            self.places().same_name
        }
    }

    /// Whether a new server belongs in whichever of its config files exists already.
    pub fn prefers_existing_config(self) -> bool {
        self == Self::Opencode
    }

    /// Whether it loads a subagent's Markdown file as publishers usually write it.
    pub fn loads_published_agents(self) -> bool {
        self == Self::Claude
    }
}
