//! Loads the settings: reads the layers, checks them, and merges them.

use std::path::Path;

use anyhow::Result;

use super::layer::{Layer, Scope};
use super::sections::Config;
use super::{check, defaults, merge, peers, rules};
use crate::support::disk;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::tree::Node;
use crate::technology::Technologies;

/// The repository's config, relative to its root.
pub const REPOSITORY_FILE: &str = ".kitroute/config.toml";

/// All that the config files and the variables decide.
pub struct Settings {
    pub config: Config,
    /// The shipped rules with the configured ones.
    pub technologies: Technologies,
    /// Differs whenever the configured rules do. It is empty if there are none.
    pub rules_digest: String,
    /// The settings and the files that were ignored, and why.
    pub findings: Vec<Finding>,
}

impl Settings {
    /// Loads the settings for the canonical folder `repo`. `shipped` may give a lighter form of the
    /// shipped rules. It is not used if a config has rules of its own, which need them whole.
    pub fn load(env: &Env, repo: &Path, shipped: fn() -> Technologies) -> Result<Self> {
        let defaults = defaults::parse()?;
        let mut findings = Vec::new();
        let layers = read_layers(env, repo, &defaults, &mut findings)?;

        let mut technologies = if layers.iter().any(rules::has_rules) {
            Technologies::shipped()
        } else {
            shipped()
        };
        // Every rule is added before the merge, since a layer may force or deny a technology that
        // a later layer defines.
        for layer in &layers {
            check::check_layer(layer, &defaults)?;
            rules::add_rules(layer, &mut technologies)?;
        }

        let config = merge::merge(&layers, &defaults, env, &technologies, &mut findings)?;
        peers::revise_steward_findings(&mut findings, env, repo, &config);
        Ok(Self {
            config,
            technologies,
            rules_digest: rules::digest(&layers),
            findings,
        })
    }
}

/// The layers that exist, from the weakest to the strongest.
fn read_layers(
    env: &Env,
    repo: &Path,
    defaults: &Node,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    if let Some(folder) = env.config_dir()
        && let Some(layer) = Layer::read(
            &disk::trusted(folder.join("config.toml")),
            &folder,
            Scope::User,
        )?
    {
        layers.push(layer);
    }
    layers.extend(peers::layers(repo, defaults, findings));
    match disk::in_repo(repo, REPOSITORY_FILE) {
        // A pipe or a device holds no settings that going on without it could lose.
        Ok(file) if file.exists() && !file.is_file() && !file.is_dir() => {
            let cause = std::io::Error::other("it is not a regular file");
            findings.push(Finding::unreadable(&file, &cause));
        }
        Ok(file) => layers.extend(Layer::read(&file, repo, Scope::Repository)?),
        Err(refusal) => findings.push(refusal.finding()),
    }
    layers.extend(Layer::from_variables(env, defaults));
    Ok(layers)
}
