//! The verdicts as the lists that users and hosts read.

pub mod check;
pub mod explain;
pub mod lock;
pub mod recommend;

use serde::Serialize;

use crate::helper::Kind;
use crate::resolve::{Inputs, Outcome, Signal, Verdict};
use crate::support::finding::Finding;
use crate::support::ids::{HelperId, TechId};

#[derive(Serialize)]
pub struct Manifest {
    schema: u32,
    pub generated_at: String,
    pub repo_path: String,
    pub profile_hash: String,
    pub load: Vec<ManifestEntry>,
    pub unload: Vec<ManifestEntry>,
    pub suggestions: Vec<ManifestEntry>,
    pub withheld: Vec<ManifestEntry>,
    pub gaps: Vec<Gap>,
    /// How many installed helpers are in neither `load` nor `unload`.
    pub standby: usize,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct ManifestEntry {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u32>,
    pub reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Signal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install_command: Option<String>,
    /// Only the repository's own wiki knows this helper.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_repository: bool,
}

#[derive(Serialize)]
pub struct Gap {
    pub technology: TechId,
    pub reason: String,
}

impl Manifest {
    pub fn new(
        verdicts: &[Verdict<'_>],
        inputs: Inputs<'_>,
        generated_at: String,
        warnings: Vec<Finding>,
    ) -> Self {
        let ranked = |outcome: Outcome| {
            let mut list: Vec<&Verdict<'_>> = verdicts
                .iter()
                .filter(|verdict| verdict.outcome == outcome)
                .collect();
            // Of near misses, a wrong version and an installed helper are the ones a person would ask about.
            let rank = |verdict: &Verdict<'_>| {
                (
                    !verdict.helper.is_installed(),
                    verdict.is_contender,
                    !crate::resolve::is_pinned(verdict.helper),
                    !verdict.is_called_for,
                )
            };
            list.sort_by(|a, b| {
                rank(a)
                    .cmp(&rank(b))
                    .then(b.score.total_cmp(&a.score))
                    .then(a.helper.id.cmp(&b.helper.id))
            });
            list.into_iter().map(ManifestEntry::new)
        };
        let (load, unload): (Vec<_>, Vec<_>) = (
            ranked(Outcome::Load).collect(),
            ranked(Outcome::Unload).collect(),
        );
        let installed = verdicts.iter().filter(|verdict| {
            verdict.helper.is_installed() && verdict.helper.kind != Kind::Harness
        });
        Self {
            schema: 1,
            generated_at,
            repo_path: inputs.profile.repo_path.clone(),
            profile_hash: inputs.profile.profile_hash.clone(),
            standby: installed.count() - load.len() - unload.len(),
            load,
            unload,
            suggestions: ranked(Outcome::Suggested).collect(),
            withheld: ranked(Outcome::Withheld)
                .take(inputs.config.withheld.max)
                .collect(),
            gaps: gaps(verdicts, inputs),
            warnings,
        }
    }
}

impl ManifestEntry {
    fn new(verdict: &Verdict<'_>) -> Self {
        let helper = verdict.helper;
        let is_chosen = matches!(verdict.outcome, Outcome::Load | Outcome::Suggested);
        Self {
            id: helper.id.clone(),
            name: helper.name.clone(),
            kind: helper.kind,
            path: helper.path(),
            score: (verdict.outcome != Outcome::Unload).then_some(verdict.score),
            tokens: helper.is_installed().then_some(helper.tokens),
            reason: verdict.reason.clone(),
            signals: if is_chosen {
                verdict.signals.clone()
            } else {
                Vec::new()
            },
            install_command: helper.install_command().filter(|_| is_chosen),
            from_repository: !helper.is_installed() && helper.page().is_repositorys(),
        }
    }
}

/// A technology whose helpers only missed a place is covered.
fn gaps(verdicts: &[Verdict<'_>], inputs: Inputs<'_>) -> Vec<Gap> {
    let primaries = inputs
        .profile
        .technologies
        .iter()
        .filter(|found| found.primary);
    let gap = |id: &TechId| {
        let serving = || {
            verdicts
                .iter()
                .filter(|verdict| verdict.serves.iter().any(|served| served.id == *id))
        };
        let reason = match serving()
            .filter(|verdict| crate::resolve::ban(verdict.helper).is_none())
            .count()
        {
            _ if serving().any(|verdict| verdict.is_contender) => return None,
            0 => "Nothing installed or in the catalog covers it",
            _ => "Only helpers for single tasks or other versions cover it",
        };
        Some(Gap {
            technology: id.clone(),
            reason: reason.to_owned(),
        })
    };
    primaries.filter_map(|found| gap(&found.id)).collect()
}
