//! Why a helper got its verdict, and why a technology was or was not detected.

use anyhow::{Result, bail};
use serde::Serialize;

use crate::catalog::library::Helper;
use crate::catalog::wiki::{self, Page};
use crate::catalog::{self, Wikis};
use crate::context::Context;
use crate::helper::Kind;
use crate::resolve::{self, Inputs, Outcome, PartVerdict, Signal, Verdict};
use crate::scan::{Detection, Evidence, Profile};
use crate::search::{self, By};
use crate::support::finding::Finding;
use crate::support::ids::{HelperId, TechId};
use crate::technology::Rule;
use crate::technology::needs::Basis;

const EXPLAINING_FOLDERS: [&str; 2] = ["comparisons/", "concepts/"];

/// A name such as `fastapi` may be a technology's and several helpers' at once.
#[derive(Serialize)]
pub struct Explanation {
    pub helpers: Vec<HelperReport>,
    pub technology: Option<TechnologyReport>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct HelperReport {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub path: Option<String>,
    pub verdict: Outcome,
    pub reason: String,
    pub score: f64,
    pub signals: Vec<Signal>,
    /// It needs all of these, in words.
    pub needs: Vec<String>,
    pub needs_from: Basis,
    /// What the repository has of its needs.
    pub technologies: Vec<Detection>,
    pub pages: Vec<String>,
    /// The ids of the comparisons and concepts that link to it.
    pub see_also: Vec<String>,
    /// Where a page would correct the verdict for this repository.
    pub override_page: String,
    /// For a plugin, the verdict on each helper and language server in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartVerdict>,
    /// For a plugin, what else it has. That keeps it from being unloaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown_parts: Vec<String>,
}

#[derive(Serialize)]
pub struct TechnologyReport {
    pub id: TechId,
    pub name: String,
    pub detected: bool,
    pub reason: String,
    pub detection: Option<Detection>,
    pub evidence: Vec<Evidence>,
    /// What would prove it, where nothing did.
    pub looked_for: Vec<String>,
    /// The folders that were not searched for it, where nothing proved it.
    pub set_aside: Vec<String>,
    /// The helpers that are loaded or suggested for it.
    pub helpers: Vec<HelperId>,
}

/// Explains everything that `name` may mean, as `scan --recommend` with this task would decide.
pub fn why(context: &Context, name: &str, task: Option<&str>) -> Result<Explanation> {
    let mut survey = catalog::survey(context);
    survey.admit_named(name);
    let hits = search::hits(context, &mut survey, task, By::Words)?;

    let technologies = &context.settings.technologies;
    let slots = survey.library.matching(name);
    // With a slash it is a helper's id, although `skill/x` might also spell a technology's name.
    let rule = if name.contains('/') {
        None
    } else {
        technologies.find(name)
    };
    if slots.is_empty() && rule.is_none() {
        let ids = technologies.all().iter().map(|rule| rule.id.as_str());
        bail!(survey.library.unknown(name, ids));
    }

    let inputs = Inputs::new(&context.settings, &survey);
    let verdicts = resolve::decide(inputs, &hits);
    let notes = Wikis::open(context).notes();
    Ok(Explanation {
        helpers: slots
            .into_iter()
            .map(|slot| explain_helper(&verdicts[slot], &verdicts, &notes, inputs))
            .collect(),
        technology: rule.map(|rule| explain_technology(rule, &verdicts, inputs.profile)),
        warnings: context.findings(),
    })
}

fn explain_helper(
    verdict: &Verdict<'_>,
    verdicts: &[Verdict<'_>],
    notes: &[Page],
    inputs: Inputs<'_>,
) -> HelperReport {
    let helper = verdict.helper;
    let groups = helper.needs.groups.iter();
    let present = helper
        .needs
        .technologies()
        .filter_map(|id| inputs.profile.get(id));
    let mut report = HelperReport {
        id: helper.id.clone(),
        name: helper.name.clone(),
        kind: helper.kind,
        path: helper.path(),
        verdict: verdict.outcome,
        reason: verdict.reason.clone(),
        score: verdict.score,
        signals: verdict.signals.clone(),
        needs: groups
            .map(|group| resolve::describe(group, inputs.technologies))
            .collect(),
        needs_from: helper.needs.basis,
        technologies: present.cloned().collect(),
        pages: helper
            .page()
            .pages
            .iter()
            .map(|(_, path)| path.clone())
            .collect(),
        see_also: notes_about(helper, notes),
        override_page: format!(".kitroute/wiki/{}", wiki::place(&helper.id)),
        parts: Vec::new(),
        unknown_parts: Vec::new(),
    };
    if helper.kind == Kind::Plugin {
        let copies = helper.plugins();
        report.parts = resolve::part_verdicts(&copies, verdicts, inputs);
        report.unknown_parts = helper.unknown_parts(&copies);
    }
    report
}

/// Saved queries and imports link to helpers too, but explain nothing.
fn notes_about(helper: &Helper, notes: &[Page]) -> Vec<String> {
    let mut ids = Vec::new();
    for note in notes {
        let is_explaining = EXPLAINING_FOLDERS
            .iter()
            .any(|folder| note.id.starts_with(folder));
        if is_explaining && links_to(note, helper) && !ids.contains(&note.id) {
            ids.push(note.id.clone());
        }
    }
    ids
}

fn links_to(note: &Page, helper: &Helper) -> bool {
    note.links
        .iter()
        .flat_map(|link| wiki::targets(&link.target))
        .any(|id| id == helper.id.as_str() || id == helper.page().id)
}

fn explain_technology(
    rule: &Rule,
    verdicts: &[Verdict<'_>],
    profile: &Profile,
) -> TechnologyReport {
    let chosen = verdicts
        .iter()
        .filter(|verdict| verdict.outcome.is_chosen() && verdict.serves_technology(&rule.id));
    let mut report = TechnologyReport {
        id: rule.id.clone(),
        name: rule.name.clone(),
        detected: false,
        reason: "Nothing in the product's own files shows it".to_owned(),
        detection: None,
        evidence: Vec::new(),
        looked_for: Vec::new(),
        set_aside: Vec::new(),
        helpers: chosen.map(|verdict| verdict.helper.id.clone()).collect(),
    };
    if let Some(detection) = profile.get(&rule.id) {
        report.detected = true;
        report.reason = detection.summary();
        report.evidence = detection.evidence.clone();
        report.detection = Some(detection.clone());
        return report;
    }
    if let Some(trace) = profile.traces.get(rule.id.as_str()) {
        report.reason = format!("Not claimed: {}", trace.reason);
        report.evidence = trace.evidence.clone();
    }
    report.looked_for = rule.proofs();
    report.set_aside = profile
        .set_aside
        .iter()
        .map(|folder| folder.path.clone())
        .collect();
    report
}
