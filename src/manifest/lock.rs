//! The committed manifest: the decision made from the repository and the shipped catalog alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contents::Content;
use crate::catalog::Survey;
use crate::context::{Context, Locations};
use crate::resolve::{self, Inputs, Outcome};
use crate::scan::{Detection, EvidenceKind};
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::ids::{HelperId, TechId};
use crate::support::{disk, stored, text};

/// Its path within the repository.
pub const FILE: &str = ".kitroute/manifest.json";

/// Every list is a table by id, written one entry to a line, so that one change is one line of
/// diff.
#[derive(Serialize, Deserialize)]
pub struct Lock {
    pub schema: u32,
    /// The version that wrote it.
    pub kitroute: String,
    /// A hash of the shipped rules and wiki.
    pub catalog: String,
    /// Where its helpers were looked for.
    #[serde(default)]
    pub places: Places,
    pub technologies: BTreeMap<TechId, Claim>,
    /// The helpers that the project commits, each with its verdict.
    pub helpers: BTreeMap<HelperId, String>,
    /// What the files of those helpers hold. None in a manifest from before this was recorded, whose
    /// helpers are those that no ignore file left out, whatever git tracked.
    #[serde(default)]
    pub contents: Option<BTreeMap<HelperId, Content>>,
    /// Each suggestion with the technologies that it is for.
    pub suggestions: BTreeMap<HelperId, Vec<TechId>>,
    /// A hash of what each package manifest declares, by its path. It tells a change in the
    /// repository from one in the rules.
    pub manifests: BTreeMap<String, String>,
}

/// `check` looks where the manifest's writer did, so that a helper which has been committed all
/// along is not taken for a new one.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Places {
    /// Only in the hosts' usual folders. A manifest without the key was written so.
    #[default]
    Usual,
    /// In packages, in plugins and in the folders that hosts' settings name, too.
    All,
}

/// That the repository uses a technology.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    /// The major versions that are declared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub majors: Vec<u64>,
    /// The paths of the files that show it.
    pub evidence: Vec<String>,
}

/// The repository as anyone who clones it sees it: with no home folder, variables, flags or local
/// ignore files.
pub(super) fn as_fresh_clone(context: &Context) -> Result<Context> {
    let env = Env::new(context.repo.clone(), []);
    let locations = Locations {
        repo: Some(context.repo.clone()),
        ..Locations::default()
    };
    let mut clone = Context::open(&env, &locations, Arc::new(|_, _, _| {}))?;
    clone.settings.config.scan.shared_ignores_only = true;
    Ok(clone)
}

impl Lock {
    /// All but the helpers' `contents`.
    pub(super) fn decide(clone: &Context, survey: &Survey) -> Self {
        let mut lock = Self {
            schema: 1,
            kitroute: env!("CARGO_PKG_VERSION").to_owned(),
            catalog: env!("KITROUTE_CATALOG").to_owned(),
            places: Places::All,
            technologies: BTreeMap::new(),
            helpers: BTreeMap::new(),
            contents: None,
            suggestions: BTreeMap::new(),
            manifests: survey.profile.manifests.clone(),
        };
        for detection in &survey.profile.technologies {
            lock.technologies
                .insert(detection.id.clone(), Claim::new(detection));
        }
        for verdict in resolve::decide(Inputs::new(&clone.settings, survey), &[]) {
            let id = &verdict.helper.id;
            if verdict.helper.installation.is_some() {
                lock.helpers
                    .insert(id.clone(), text::label(&verdict.outcome));
            }
            if verdict.outcome == Outcome::Suggested {
                let technologies = verdict.serves.iter().map(|served| served.id.clone());
                lock.suggestions.insert(id.clone(), technologies.collect());
            }
        }
        lock
    }

    pub(super) fn content(&self, id: &HelperId) -> Option<&Content> {
        self.contents.as_ref()?.get(id)
    }

    /// None if there is no such file.
    pub(super) fn read(path: &disk::ReadablePath) -> Result<Option<Self>> {
        let text = match path.read_text() {
            Ok(text) => text,
            Err(error) if disk::is_absent(&error) => return Ok(None),
            Err(error) => return Err(error).context(format!("{}: not read", path.display())),
        };
        if let Ok(json) = serde_json::from_str::<Value>(&text) {
            stored::check_schema(json["schema"].as_u64(), path)?;
            if let Ok(lock) = serde_json::from_value(json) {
                return Ok(Some(lock));
            }
        }
        bail!(Hinted::new(
            format!("{}: it is damaged, or has a merge conflict", path.display()),
            "run `kitroute lock` to write it again"
        ))
    }

    /// JSON with each entry of each table on a line of its own.
    pub(super) fn render(&self) -> Result<String> {
        let fields: serde_json::Map<String, Value> =
            serde_json::from_value(serde_json::to_value(self)?)?;
        let mut rendered = Vec::new();
        for (key, value) in fields {
            rendered.push(match value {
                Value::Object(table) if !table.is_empty() => {
                    let lines: Vec<String> = table
                        .into_iter()
                        .map(|(id, entry)| format!("    {}: {entry}", Value::String(id)))
                        .collect();
                    format!("  \"{key}\": {{\n{}\n  }}", lines.join(",\n"))
                }
                other => format!("  \"{key}\": {other}"),
            });
        }
        Ok(format!("{{\n{}\n}}\n", rendered.join(",\n")))
    }
}

impl Claim {
    fn new(detection: &Detection) -> Self {
        let mut paths = Vec::new();
        for evidence in &detection.evidence {
            // The strongest evidence is first. Source files come and go, so they count only where
            // there is nothing stronger.
            if paths.is_empty() || evidence.kind < EvidenceKind::Import {
                paths.push(evidence.path.clone());
            }
        }
        paths.sort();
        paths.dedup();
        Self {
            majors: detection.majors(),
            evidence: paths,
        }
    }
}
