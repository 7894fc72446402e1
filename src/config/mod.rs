//! Settings, from the defaults, the user's config, the repository's and `KITROUTE_*` variables, in rising order.

mod layer;
pub mod peers;
pub mod role;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use self::layer::Layer;
use self::role::Role;
use crate::support::env::Env;
use crate::support::finding::{Code, Finding};
use crate::support::{disk, text, tree};
use crate::technology::Technologies;
use crate::technology::needs::Requirement;

/// Also the reference of every key and its type: a layer may set only what stands here.
pub const DEFAULTS: &str = include_str!("../../catalog/defaults.toml");
pub const REPOSITORY_FILE: &str = ".kitroute/config.toml";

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

#[derive(Clone, Debug, Deserialize)]
pub struct Network {
    pub timeout_seconds: u64,
    pub max_bytes: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Manage {
    pub allowed_urls: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Scan {
    pub confidence_floor: f64,
    pub max_files: usize,
    pub max_bytes: usize,
    #[serde(skip)]
    pub force: Vec<Forced>,
    pub deny: Vec<String>,
    pub roles: BTreeMap<String, Role>,
    /// Obey only the ignore files that every clone has.
    #[serde(skip)]
    pub is_impersonal: bool,
}

#[derive(Clone, Debug)]
pub struct Forced {
    pub claim: Requirement,
    /// The line of the repository's config that forces it, if that is where it stands.
    pub line: Option<u32>,
}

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

#[derive(Clone, Debug, Deserialize)]
pub struct Suggestions {
    pub min_score: f64,
    pub min_quality: f64,
    pub max: usize,
    pub max_per_technology: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Withheld {
    pub max: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Search {
    pub min_score: f64,
    pub budget: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Apply {
    pub automatic: bool,
    pub claude_off: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Check {
    pub max_listing_tokens: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Harness {
    pub min_score: f64,
    pub max: usize,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Weights {
    pub stack: f64,
    pub task: f64,
    pub tags: f64,
    pub category: f64,
    pub subcategory: f64,
    pub similarity: f64,
    pub links: f64,
    pub source: f64,
    #[serde(rename = "type")]
    pub kind: f64,
    pub usage: f64,
    pub feedback: f64,
    pub quality: f64,
    pub security: f64,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Suggest,
    Auto,
    Off,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Embeddings {
    pub model: String,
    pub weight: f64,
}

/// All that the config files decide.
pub struct Settings {
    pub config: Config,
    /// The shipped rules with the configured ones.
    pub technologies: Technologies,
    /// Differs whenever the configured rules do; empty if there are none.
    pub rules_digest: String,
    pub findings: Vec<Finding>,
}

impl Settings {
    /// `repo` is canonical. `shipped` gives the rules, unless the config has rules of its own, which need them whole.
    pub fn load(env: &Env, repo: &Path, shipped: fn() -> Technologies) -> Result<Self> {
        let defaults = tree::toml(DEFAULTS)
            .ok()
            .context("the built-in defaults do not parse")?;
        let mut findings = Vec::new();
        let mut layers = Vec::new();
        if let Some(folder) = env.config_dir() {
            layers.extend(Layer::read(&folder.join("config.toml"), &folder)?);
        }
        for name in [peers::STEWARD_FILE, peers::PILOT_FILE] {
            layers.extend(Layer::of_peer(name, repo, &defaults, &mut findings));
        }
        let own = repo.join(REPOSITORY_FILE);
        if disk::escapes(repo, &own) {
            findings.push(Finding::outside(&own));
        } else {
            layers.extend(Layer::read(&own, repo)?.map(Layer::untrusted));
        }
        layers.extend(Layer::from_variables(env, &defaults));

        let has_rules = layers
            .iter()
            .any(|layer| layer.tree.get("technologies").entries().next().is_some());
        let mut technologies = if has_rules {
            Technologies::shipped()
        } else {
            shipped()
        };
        let mut merged = defaults.to_json();
        let mut force = Vec::new();
        let mut rules = String::new();
        for layer in &layers {
            layer.check(&defaults)?;
            rules += &layer.add_rules(&mut technologies)?;
        }
        for layer in &layers {
            force.extend(layer.forced(&technologies)?);
            overlay(
                &mut merged,
                layer.values(env, &technologies, &mut findings)?,
            );
        }
        let mut config: Config =
            serde_json::from_value(merged).context("the settings do not fit together")?;
        // What `import steward` has moved into the user's config is no longer worth a warning.
        let is_stewards = |finding: &Finding| {
            finding.path.ends_with(peers::STEWARD_FILE)
                && matches!(finding.code, Code::OutsideRepository | Code::ProtectedKey)
        };
        if findings.iter().any(is_stewards) {
            let steward = disk::read_text(&repo.join(peers::STEWARD_FILE))
                .ok()
                .and_then(|text| tree::json(&text).ok())
                .unwrap_or_default();
            let is_moved = peers::users_settings(&steward, env, repo, &config).is_empty();
            findings.retain(|finding| !(is_moved && is_stewards(finding)));
            let message = "a folder outside the repository, or a host, counts only once `kitroute import steward` has moved it into your own config";
            findings
                .iter_mut()
                .filter(|finding| is_stewards(finding))
                .for_each(|finding| finding.message = message.to_owned());
        }
        config.scan.force = force;
        config.persistence = layers
            .iter()
            .all(|layer| layer.tree.get("persistence").flag() != Some(false));
        let rules_digest = if rules.is_empty() {
            rules
        } else {
            text::sha256(rules.as_bytes())
        };
        Ok(Self {
            config,
            technologies,
            rules_digest,
            findings,
        })
    }
}

/// Tables merge key by key, lists add up, and anything else is replaced.
fn overlay(base: &mut serde_json::Value, top: serde_json::Value) {
    use serde_json::Value::{Array, Object};
    match (base, top) {
        (Object(base), Object(top)) => {
            top.into_iter().for_each(|(key, value)| {
                overlay(base.entry(key).or_insert(serde_json::Value::Null), value)
            });
        }
        (Array(base), Array(top)) => base.extend(top),
        (base, top) => *base = top,
    }
}
