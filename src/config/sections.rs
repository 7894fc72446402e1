//! The settings as types: a struct for each table of `catalog/defaults.toml`, where a comment says
//! what each key means.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::role::Role;
use crate::technology::needs::Requirement;

/// Every setting, after the layers have been merged.
#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    pub persistence: bool,
    pub skills_dirs: Vec<PathBuf>,
    pub agents_dirs: Vec<PathBuf>,
    pub wiki_dirs: Vec<PathBuf>,
    pub read_dirs: Vec<PathBuf>,
    pub scan: Scan,
    pub load: Load,
    pub suggestions: Suggestions,
    pub withheld: Withheld,
    pub search: Search,
    pub apply: Apply,
    pub check: Check,
    pub harness: Harness,
    pub feedback: Feedback,
    pub window: Window,
    pub embeddings: Embeddings,
    pub network: Network,
    pub manage: Manage,
    pub weights: Weights,
}

/// The limits on each download and each run of git.
#[derive(Clone, Debug, Deserialize)]
pub struct Network {
    pub timeout_seconds: u64,
    pub max_bytes: u64,
}

/// Where an agent may add a skill from over MCP.
#[derive(Clone, Debug, Deserialize)]
pub struct Manage {
    pub allowed_urls: Vec<String>,
}

/// How much of a repository a scan reads, and what it claims.
#[derive(Clone, Debug, Deserialize)]
pub struct Scan {
    pub confidence_floor: f64,
    pub max_files: usize,
    pub max_bytes: usize,
    /// Filled in from the layers, since each claim keeps the line that it came from.
    #[serde(skip)]
    pub force: Vec<Forced>,
    pub deny: Vec<String>,
    pub roles: BTreeMap<String, Role>,
    /// Whether to obey only the ignore files that every clone has. No config file can set this.
    #[serde(skip)]
    pub shared_ignores_only: bool,
}

/// A technology that `scan.force` claims whatever the evidence.
#[derive(Clone, Debug)]
pub struct Forced {
    pub claim: Requirement,
    /// The line of the repository's config that forces it. None if another layer does.
    pub line: Option<u32>,
}

/// The limits on the installed helpers that a manifest loads.
#[derive(Clone, Debug, Deserialize)]
pub struct Load {
    pub min_score: f64,
    pub max: usize,
    pub max_skills: usize,
    pub max_agents: usize,
    pub max_servers: usize,
    pub max_per_technology: usize,
    pub max_tokens: u64,
}

/// The limits on the helpers that a manifest suggests installing.
#[derive(Clone, Debug, Deserialize)]
pub struct Suggestions {
    pub min_score: f64,
    pub min_quality: f64,
    pub min_adoption: f64,
    pub max_per_kind: usize,
    pub max: usize,
    pub max_per_technology: usize,
}

/// The limit on the withheld helpers that a manifest lists.
#[derive(Clone, Debug, Deserialize)]
pub struct Withheld {
    pub max: usize,
}

/// When a match for a task is served, and how many tokens are.
#[derive(Clone, Debug, Deserialize)]
pub struct Search {
    pub min_score: f64,
    pub budget: usize,
}

/// How `apply` changes the hosts' settings.
#[derive(Clone, Debug, Deserialize)]
pub struct Apply {
    pub automatic: bool,
    pub claude_off: bool,
}

/// The limit that `check` enforces.
#[derive(Clone, Debug, Deserialize)]
pub struct Check {
    pub max_listing_tokens: u64,
}

/// The limits on the harnesses that are recommended.
#[derive(Clone, Debug, Deserialize)]
pub struct Harness {
    pub min_score: f64,
    pub max: usize,
}

/// The most that each signal adds to a score.
#[derive(Clone, Debug, Deserialize)]
pub struct Weights {
    pub stack: f64,
    pub family: f64,
    pub task: f64,
    pub tags: f64,
    pub category: f64,
    pub subcategory: f64,
    pub similarity: f64,
    pub links: f64,
    pub installed_with: f64,
    pub source: f64,
    #[serde(rename = "type")]
    pub kind: f64,
    pub adoption: f64,
    pub usage: f64,
    pub feedback: f64,
    pub quality: f64,
    pub security: f64,
}

/// Where usage, ratings and learned notes are kept.
#[derive(Clone, Debug, Deserialize)]
pub struct Feedback {
    pub share: bool,
    pub edit_skills: EditSkills,
}

/// Which of the user's own skills take learned notes in their own file.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EditSkills {
    Untracked,
    Tracked,
    Never,
}

/// When files in the context window count as stale, and when to give advice.
#[derive(Clone, Debug, Deserialize)]
pub struct Window {
    pub mode: Mode,
    pub pressure_threshold: f64,
    pub stale_after_turns: u32,
    pub edit_stickiness: u32,
    pub compress_before_drop: bool,
    pub max_context_tokens: u64,
    pub min_staleness_to_flag: f64,
}

/// Whether advice on the context window is given on request, unasked too, or never.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Suggest,
    Auto,
    Off,
}

/// Search by meaning.
#[derive(Clone, Debug, Deserialize)]
pub struct Embeddings {
    pub model: String,
    pub weight: f64,
}
