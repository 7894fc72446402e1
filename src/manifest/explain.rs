//! Why a helper got its verdict, and why a technology was or was not detected.

use anyhow::{Result, bail};
use serde::Serialize;

use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::helper::Kind;
use crate::resolve::{self, Inputs, Outcome, Signal, Verdict};
use crate::scan::{Detection, Evidence};
use crate::search::{self, By};
use crate::support::finding::Finding;
use crate::support::ids::{HelperId, TechId};
use crate::technology::Rule;
use crate::technology::needs::Basis;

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
    /// All of these, in words.
    pub needs: Vec<String>,
    pub needs_from: Basis,
    /// What the repository has of its needs.
    pub technologies: Vec<Detection>,
    pub pages: Vec<String>,
    /// Where a page would correct the verdict for this repository.
    pub override_page: String,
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
    /// The folders that were not searched for it.
    pub set_aside: Vec<String>,
    /// The helpers that are loaded or suggested for it.
    pub helpers: Vec<HelperId>,
}

pub fn why(context: &Context, name: &str, task: Option<&str>) -> Result<Explanation> {
    let mut survey = catalog::survey(context);
    survey.admit_named(name);
    let hits = search::hits(context, &mut survey, task, By::Words)?;
    let technologies = &context.settings.technologies;
    let (meant, rule) = (
        survey.library.matching(name),
        technologies.find(name).filter(|_| !name.contains('/')),
    );
    if meant.is_empty() && rule.is_none() {
        bail!(
            "{}",
            survey
                .library
                .unknown(name, technologies.all().iter().map(|rule| rule.id.as_str()))
        );
    }
    let verdicts = resolve::decide(Inputs::new(&context.settings, &survey), &hits);
    Ok(Explanation {
        helpers: meant
            .into_iter()
            .map(|index| report_helper(context, &verdicts[index], &survey))
            .collect(),
        technology: rule.map(|rule| report_technology(rule, &verdicts, &survey)),
        warnings: context.findings(),
    })
}

fn report_helper(context: &Context, verdict: &Verdict<'_>, survey: &Survey) -> HelperReport {
    let helper = verdict.helper;
    HelperReport {
        id: helper.id.clone(),
        name: helper.name.clone(),
        kind: helper.kind,
        path: helper.path(),
        verdict: verdict.outcome,
        reason: verdict.reason.clone(),
        score: verdict.score,
        signals: verdict.signals.clone(),
        needs: helper
            .needs
            .groups
            .iter()
            .map(|group| resolve::describe(group, &context.settings.technologies))
            .collect(),
        needs_from: helper.needs.basis,
        technologies: helper
            .needs
            .technologies()
            .filter_map(|id| survey.profile.get(id))
            .cloned()
            .collect(),
        pages: helper
            .page()
            .pages
            .iter()
            .map(|(_, path)| path.clone())
            .collect(),
        override_page: format!(".kitroute/wiki/{}", crate::catalog::wiki::place(&helper.id)),
    }
}

fn report_technology(rule: &Rule, verdicts: &[Verdict<'_>], survey: &Survey) -> TechnologyReport {
    let (detection, trace) = (
        survey.profile.get(&rule.id),
        survey.profile.traces.get(rule.id.as_str()),
    );
    let (reason, evidence) = match (detection, trace) {
        (Some(found), _) => (found.sighting(), found.evidence.clone()),
        (None, Some(trace)) => (
            format!("Not claimed: {}", trace.reason),
            trace.evidence.clone(),
        ),
        (None, None) => (
            "Nothing in the product's own files shows it".to_owned(),
            Vec::new(),
        ),
    };
    let is_chosen_for_it = |verdict: &&Verdict<'_>| {
        matches!(verdict.outcome, Outcome::Load | Outcome::Suggested)
            && verdict.serves.iter().any(|served| served.id == rule.id)
    };
    TechnologyReport {
        id: rule.id.clone(),
        name: rule.name.clone(),
        detected: detection.is_some(),
        reason,
        detection: detection.cloned(),
        evidence,
        looked_for: if detection.is_some() {
            Vec::new()
        } else {
            rule.proofs()
        },
        set_aside: survey
            .profile
            .set_aside
            .iter()
            .filter(|_| detection.is_none())
            .map(|folder| folder.path.clone())
            .collect(),
        helpers: verdicts
            .iter()
            .filter(is_chosen_for_it)
            .map(|verdict| verdict.helper.id.clone())
            .collect(),
    }
}
