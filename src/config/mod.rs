//! Settings, from the defaults, the user's config, the repository's and `KITROUTE_*` variables, in rising order.

mod layer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use self::layer::Layer;
use crate::finding::Finding;
use crate::model::{Requirement, Role};
use crate::technology::Technologies;
use crate::{Env, disk, text, tree};

/// Also the reference of every key and its type: a layer may set only what stands here.
pub const DEFAULTS: &str = include_str!("../../catalog/defaults.toml");
pub const REPOSITORY_FILE: &str = ".kitroute/config.toml";

#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    pub persistence: bool,
    pub skills_dirs: Vec<PathBuf>,
    pub agents_dirs: Vec<PathBuf>,
    pub wiki_dirs: Vec<PathBuf>,
    pub scan: Scan,
    pub load: Load,
    pub suggestions: Suggestions,
    pub withheld: Withheld,
    pub search: Search,
    pub apply: Apply,
    pub check: Check,
    pub harness: Harness,
    pub weights: Weights,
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
    pub quality: f64,
    pub security: f64,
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
    /// `repo` is canonical.
    pub fn load(env: &Env, repo: &Path) -> Result<Self> {
        let defaults = tree::toml(DEFAULTS).ok().context("the built-in defaults do not parse")?;
        let mut findings = Vec::new();
        let mut layers = Vec::new();
        if let Some(folder) = env.config_dir() {
            layers.extend(Layer::read(&folder.join("config.toml"), &folder)?);
        }
        let own = repo.join(REPOSITORY_FILE);
        if disk::escapes(repo, &own) {
            findings.push(Finding::outside(&own));
        } else {
            layers.extend(Layer::read(&own, repo)?.map(Layer::untrusted));
        }
        layers.extend(Layer::from_variables(env, &defaults));

        let mut technologies = Technologies::shipped();
        let mut merged = defaults.to_json();
        let mut force = Vec::new();
        let mut rules = String::new();
        for layer in &layers {
            layer.check(&defaults)?;
            rules += &layer.add_rules(&mut technologies)?;
        }
        for layer in &layers {
            force.extend(layer.forced(&technologies)?);
            overlay(&mut merged, layer.values(env, &technologies, &mut findings)?);
        }
        let mut config: Config = serde_json::from_value(merged).context("the settings do not fit together")?;
        config.scan.force = force;
        config.persistence = layers.iter().all(|layer| layer.tree.get("persistence").flag() != Some(false));
        let rules_digest = if rules.is_empty() { rules } else { text::sha256(rules.as_bytes()) };
        Ok(Self { config, technologies, rules_digest, findings })
    }
}

/// Tables merge key by key, lists add up, and anything else is replaced.
fn overlay(base: &mut serde_json::Value, top: serde_json::Value) {
    use serde_json::Value::{Array, Object};
    match (base, top) {
        (Object(base), Object(top)) => {
            top.into_iter().for_each(|(key, value)| overlay(base.entry(key).or_insert(serde_json::Value::Null), value));
        }
        (Array(base), Array(top)) => base.extend(top),
        (base, top) => *base = top,
    }
}

/// Refuses a stored format from a later release, which this one might misread or damage.
pub fn check_schema(version: Option<u64>, path: &Path) -> Result<()> {
    match version {
        Some(version @ 2..) => {
            bail!("{}: it has schema {version}, and this kitroute knows only 1\nhint: upgrade kitroute", path.display())
        }
        _ => Ok(()),
    }
}
