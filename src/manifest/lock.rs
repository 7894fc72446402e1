//! The committed manifest: the decision made from the repository and the shipped catalog alone.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use ignore::WalkBuilder;
use serde::{Deserialize, Serialize};

use crate::catalog::library::Helper;
use crate::catalog::{self, Survey, Wikis};
use crate::context::{Context, Locations};
use crate::resolve::{self, Inputs, Outcome};
use crate::scan::{self, Detection, EvidenceKind};
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::ids::{HelperId, TechId};
use crate::support::{disk, text};

pub const FILE: &str = ".kitroute/manifest.json";

/// Every list is a table by id, written one entry to a line, so that one change is one line of diff.
#[derive(Serialize, Deserialize)]
pub struct Lock {
    pub schema: u32,
    pub kitroute: String,
    /// A hash of the shipped rules and wiki.
    pub catalog: String,
    pub technologies: BTreeMap<TechId, Claim>,
    /// The helpers that the project commits.
    pub helpers: BTreeMap<HelperId, String>,
    /// Each with the technologies that it is for.
    pub suggestions: BTreeMap<HelperId, Vec<TechId>>,
    /// A hash of what each manifest declares, which tells a change in the repository from one in the rules.
    pub manifests: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct Claim {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub majors: Vec<u64>,
    pub evidence: Vec<String>,
}

/// Writes the manifest, and says whether it changed.
pub fn lock(context: &Context) -> Result<(Lock, bool)> {
    let path = context.repo.join(FILE);

    ensure!(
        !disk::leads_out(&context.repo, &path),
        Hinted::new(
            format!("{}: it links out of the repository", path.display()),
            "remove the link"
        )
    );
    let old = disk::read_text(&path).ok();
    crate::support::stored::check_file(&path)?;
    let impersonal = impersonal(context)?;
    let lock = decide_lock(&impersonal, &committed_survey(&impersonal));
    let text = lock.render()?;
    let is_changed = old.as_ref() != Some(&text);
    if is_changed {
        disk::publish(&path, text.as_bytes())
            .with_context(|| format!("{}: not written", path.display()))?;
    }
    Ok((lock, is_changed))
}

/// The same repository as anyone who clones it sees it: no home folder, variables, flags or local ignore files.
pub fn impersonal(context: &Context) -> Result<Context> {
    let locations = Locations {
        repo: Some(context.repo.clone()),
        ..Locations::default()
    };
    let mut context = Context::open(
        &Env::new(context.repo.clone(), []),
        &locations,
        Arc::new(|_, _, _| {}),
    )?;
    context.settings.config.scan.is_impersonal = true;
    Ok(context)
}

/// With only the helpers that are committed, and without the coding agents, whose files `init` and `apply` write.
pub fn committed_survey(context: &Context) -> Survey {
    let mut profile = scan::profile(context);
    profile.technologies.retain(|found| {
        !context
            .settings
            .technologies
            .get(&found.id)
            .is_some_and(|rule| rule.is_coding_agent())
    });
    let library = catalog::library_of(&Wikis::open(context), |item| {
        !item.card.is_own_server()
            && item
                .installation
                .paths()
                .any(|(_, path)| is_committed(context, path))
    });
    Survey {
        packs: None,
        profile,
        library,
    }
}

/// Whether the file is in the repository, and no ignore file there leaves it out.
fn is_committed(context: &Context, path: &Path) -> bool {
    let Some(real) = path
        .canonicalize()
        .ok()
        .filter(|real| real.starts_with(&context.repo))
    else {
        return false;
    };
    let mut walk = WalkBuilder::new(&context.repo);
    let target = real.clone();
    walk.hidden(false)
        .parents(false)
        .require_git(false)
        .git_global(false)
        .git_exclude(false);
    walk.filter_entry(move |entry| target.starts_with(entry.path()))
        .build()
        .flatten()
        .any(|entry| entry.path() == real)
}

pub fn decide_lock(context: &Context, survey: &Survey) -> Lock {
    let verdicts = resolve::decide(Inputs::new(&context.settings, survey), &[]);
    let is_committed = |helper: &Helper| helper.installation.is_some();
    let helpers = verdicts
        .iter()
        .filter(|verdict| is_committed(verdict.helper));
    let suggested = verdicts
        .iter()
        .filter(|verdict| verdict.outcome == Outcome::Suggested);
    Lock {
        schema: 1,
        kitroute: env!("CARGO_PKG_VERSION").to_owned(),
        catalog: env!("KITROUTE_CATALOG").to_owned(),
        technologies: survey
            .profile
            .technologies
            .iter()
            .map(|found| (found.id.clone(), claim(found)))
            .collect(),
        helpers: helpers
            .map(|verdict| (verdict.helper.id.clone(), text::label(&verdict.outcome)))
            .collect(),
        suggestions: suggested
            .map(|verdict| {
                (
                    verdict.helper.id.clone(),
                    verdict
                        .serves
                        .iter()
                        .map(|found| found.id.clone())
                        .collect(),
                )
            })
            .collect(),
        manifests: survey.profile.manifests.clone(),
    }
}

/// Source files come and go, so they are evidence only where there is no other.
fn claim(found: &Detection) -> Claim {
    let declared = found
        .evidence
        .iter()
        .enumerate()
        .filter(|(place, evidence)| *place == 0 || evidence.kind < EvidenceKind::Import);
    let mut evidence: Vec<String> = declared
        .map(|(_, evidence)| evidence.path.clone())
        .collect();
    evidence.sort();
    evidence.dedup();
    Claim {
        majors: found.majors(),
        evidence,
    }
}

impl Lock {
    fn render(&self) -> Result<String> {
        let json = serde_json::to_value(self)?;
        let field = |(key, value): (&String, &serde_json::Value)| match value
            .as_object()
            .filter(|table| !table.is_empty())
        {
            Some(table) => {
                let lines: Vec<String> = table
                    .iter()
                    .map(|(id, entry)| format!("    {}: {entry}", serde_json::json!(id)))
                    .collect();
                format!("  \"{key}\": {{\n{}\n  }}", lines.join(",\n"))
            }
            None => format!("  \"{key}\": {value}"),
        };
        Ok(format!(
            "{{\n{}\n}}\n",
            json.as_object()
                .into_iter()
                .flatten()
                .map(field)
                .collect::<Vec<_>>()
                .join(",\n")
        ))
    }
}
