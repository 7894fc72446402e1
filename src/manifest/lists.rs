//! The verdicts as the lists that users and hosts read.

use serde::Serialize;

use crate::helper::Kind;
use crate::resolve::eligibility::{self, is_pinned};
use crate::resolve::{Inputs, Outcome, Signal, Verdict};
use crate::scan::Profile;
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
    /// What a suggestion does, and who publishes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub publisher: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signals: Vec<Signal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install_command: Option<String>,
    /// It is a server that does not start until the user has set a variable or filled in a value.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_input: bool,
    /// Only the repository's own wiki knows this helper.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_repository: bool,
}

/// A primary technology that no general helper covers.
#[derive(Serialize)]
pub struct Gap {
    pub technology: TechId,
    pub reason: &'static str,
}

impl Manifest {
    pub fn new(
        verdicts: &[Verdict<'_>],
        inputs: Inputs<'_>,
        generated_at: String,
        warnings: Vec<Finding>,
    ) -> Self {
        let load = entries(verdicts, Outcome::Load, usize::MAX);
        let unload = entries(verdicts, Outcome::Unload, usize::MAX);
        let helpers = verdicts.iter().map(|verdict| verdict.helper);
        let installed = helpers
            .filter(|helper| helper.is_installed() && helper.kind != Kind::Harness)
            .count();
        Self {
            schema: 1,
            generated_at,
            repo_path: inputs.profile.repo_path.clone(),
            profile_hash: inputs.profile.profile_hash.clone(),
            standby: installed - load.len() - unload.len(),
            load,
            unload,
            suggestions: entries(verdicts, Outcome::Suggested, usize::MAX),
            withheld: entries(verdicts, Outcome::Withheld, inputs.config.withheld.max),
            gaps: gaps(verdicts, inputs.profile),
            warnings,
        }
    }
}

/// The first `limit` helpers that have this outcome, by class, then by score, then by id.
fn entries(verdicts: &[Verdict<'_>], outcome: Outcome, limit: usize) -> Vec<ManifestEntry> {
    let mut listed: Vec<&Verdict<'_>> = verdicts
        .iter()
        .filter(|verdict| verdict.outcome == outcome)
        .collect();
    listed.sort_by(|a, b| {
        class(a)
            .cmp(&class(b))
            .then(b.score.total_cmp(&a.score))
            .then(a.helper.id.cmp(&b.helper.id))
    });
    listed
        .into_iter()
        .take(limit)
        .map(ManifestEntry::new)
        .collect()
}

/// A key that sorts first what a person would look for first: installed helpers, those that were
/// withheld for their version and so never contended, pinned ones, matches for the task, and among
/// suggestions the makers' own.
fn class(verdict: &Verdict<'_>) -> [bool; 5] {
    [
        !verdict.helper.is_installed(),
        verdict.is_contender,
        !is_pinned(verdict.helper),
        !verdict.matches_task,
        verdict.outcome == Outcome::Suggested && !verdict.is_makers_own_for_primary(),
    ]
}

impl ManifestEntry {
    fn new(verdict: &Verdict<'_>) -> Self {
        let helper = verdict.helper;
        let is_suggested = verdict.outcome == Outcome::Suggested;
        let launch = helper.page().fields.launch.as_ref();
        let is_chosen = verdict.outcome.is_chosen();
        Self {
            id: helper.id.clone(),
            name: helper.name.clone(),
            kind: helper.kind,
            path: helper.path(),
            score: (verdict.outcome != Outcome::Unload).then_some(verdict.score),
            tokens: helper
                .measured_tokens()
                .or(helper.is_installed().then_some(helper.tokens)),
            reason: verdict.reason.clone(),
            description: is_suggested.then(|| helper.description.clone()),
            publisher: is_suggested.then(|| helper.publisher()),
            signals: if is_chosen {
                verdict.signals.clone()
            } else {
                Vec::new()
            },
            install_command: if is_chosen {
                helper.install_command()
            } else {
                None
            },
            needs_input: is_suggested
                && launch.is_some_and(|launch| {
                    !launch.env.is_empty() || !launch.placeholders.is_empty()
                }),
            from_repository: !helper.is_installed() && helper.page().is_repository_only(),
        }
    }
}

fn gaps(verdicts: &[Verdict<'_>], profile: &Profile) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for detection in profile
        .technologies
        .iter()
        .filter(|detection| detection.primary)
    {
        let serving: Vec<&Verdict<'_>> = verdicts
            .iter()
            .filter(|verdict| verdict.serves_technology(&detection.id))
            .collect();
        // A technology whose helpers only missed a place is covered.
        if serving.iter().any(|verdict| verdict.is_contender) {
            continue;
        }
        let reason = if serving
            .iter()
            .any(|verdict| eligibility::ban(verdict.helper).is_none())
        {
            "Only helpers for single tasks or other versions cover it"
        } else {
            "Nothing installed or in the catalog covers it"
        };
        gaps.push(Gap {
            technology: detection.id.clone(),
            reason,
        });
    }
    gaps
}
