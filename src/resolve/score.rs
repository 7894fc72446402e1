//! A score is a sum of signals, each a strength from 0 to 1 times its configured weight.
//!
//! Nothing is measured against the other candidates, so the best of a poor field still scores low.

use super::Inputs;
use super::adoption::Adoption;
use super::eligibility::is_pinned;
use super::relevance::Hit;
use super::signal::SignalKind;
use super::verdict::Verdict;
use crate::catalog::library::Helper;
use crate::config::Weights;
use crate::helper::Kind;
use crate::support::text;
use crate::technology::needs::{Basis, Breadth};

/// How much each of a page's `flags` weighs against its helper.
const CAUTIONS: [(&str, f64); 6] = [
    ("runs-command-on-load", 0.6),
    ("declares-hooks", 0.5),
    ("links-outside-folder", 0.3),
    ("has-symlinks", 0.2),
    ("needs-plugin", 0.2),
    ("has-scripts", 0.1),
];
/// The least prominence that a package has for the skills that it ships. With the default weights,
/// that is enough for its general skill to be loaded.
const DEPENDENCY_PROMINENCE: f64 = 0.5;
/// Tags that name this many other technologies of the stack give the full `tags` signal.
const FULL_TAGS: f64 = 2.0;
/// A kind of project counts a little less than a primary technology does.
const KIND_STRENGTH: f64 = 0.9;

/// Adds the signals that rest on the helper and the profile alone.
pub fn add_own(verdict: &mut Verdict<'_>, inputs: Inputs<'_>) {
    let weights = &inputs.config.weights;
    if verdict.serves.is_empty() && !verdict.is_contender {
        // It has no score here, but `why` should still show what feedback does to it.
        let value = weights.feedback * verdict.helper.track.feedback_bias;
        verdict.add(SignalKind::Feedback, value, || {
            "counts when it matches a task".to_owned()
        });
        return;
    }
    if is_pinned(verdict.helper) && verdict.is_contender {
        verdict.add(SignalKind::AlwaysLoad, 1.0, || {
            "pinned by its page".to_owned()
        });
    }
    add_stack(verdict, inputs);
    add_tags(verdict, inputs);
    add_category(verdict, inputs);
    add_type(verdict, weights);
    add_adoption(verdict, weights);
    add_track_record(verdict, weights);
    add_quality(verdict, weights);
    add_security(verdict, weights);
}

/// Adds `stack`, or `family` if the repository's technology only stands for the one that is needed.
fn add_stack(verdict: &mut Verdict<'_>, inputs: Inputs<'_>) {
    let weights = &inputs.config.weights;
    if verdict.serves.is_empty()
        && let Some(kind) = verdict.project_kind
    {
        let value = weights.stack * KIND_STRENGTH;
        return verdict.add(SignalKind::Stack, value, || kind.name.to_owned());
    }
    let strength = stack_strength(verdict);
    if let Some(lead) = verdict.lead()
        && verdict.family_of(lead).is_some()
    {
        let phrase = format!("{} stands for", lead.name);
        let path = verdict.path_from(lead);
        return verdict.add_from_graph(
            SignalKind::Family,
            weights.family * strength,
            &phrase,
            path,
            inputs,
        );
    }
    let ids: Vec<&str> = verdict
        .serves
        .iter()
        .map(|served| served.id.as_str())
        .collect();
    let value = weights.stack * strength;
    let dependency = verdict.helper.dependency();
    verdict.add(SignalKind::Stack, value, || match dependency {
        Some(dependency) if ids.is_empty() => dependency.package(),
        _ => ids.join(", "),
    });
}

/// From 0 to 1. It grows with the technology's prominence, the helper's breadth, and how surely its
/// needs are known.
fn stack_strength(verdict: &Verdict<'_>) -> f64 {
    let mut prominence = verdict.lead().map_or(0.0, |lead| lead.prominence);
    if verdict.helper.dependency().is_some() {
        prominence = prominence.max(DEPENDENCY_PROMINENCE);
    }
    let needs = &verdict.helper.needs;
    let breadth = match needs.breadth {
        Breadth::Stack => 1.0,
        Breadth::Narrow => 0.8,
        Breadth::Task => 0.6,
    };
    let certainty = match needs.basis {
        Basis::Page | Basis::Name => 1.0,
        Basis::Heading => 0.9,
        Basis::Description | Basis::Tags => 0.7,
        Basis::Globs | Basis::Code => 0.6,
    };
    prominence * breadth * certainty
}

/// Tags that name technologies of the stack beyond those that the helper needs.
fn add_tags(verdict: &mut Verdict<'_>, inputs: Inputs<'_>) {
    if verdict.serves.is_empty() {
        return;
    }
    let stack = &inputs.profile.technologies;
    let mut ids = Vec::new();
    for tag in &verdict.helper.tags {
        let tagged = stack
            .iter()
            .find(|detection| detection.id == *tag || detection.name.eq_ignore_ascii_case(tag));
        if let Some(detection) = tagged
            && !verdict.serves_technology(&detection.id)
        {
            ids.push(detection.id.as_str());
        }
    }
    ids.sort_unstable();
    ids.dedup();
    let strength = (ids.len() as f64 / FULL_TAGS).min(1.0);
    verdict.add(
        SignalKind::Tags,
        inputs.config.weights.tags * strength,
        || ids.join(", "),
    );
}

/// The page's category, less its subcategory, is that of a primary technology.
fn add_category(verdict: &mut Verdict<'_>, inputs: Inputs<'_>) {
    let Some(written) = &verdict.helper.page().fields.category else {
        return;
    };
    let category = written.split('/').next().unwrap_or(written);
    let mut stack = inputs.profile.technologies.iter();
    if let Some(primary) =
        stack.find(|detection| detection.primary && text::label(&detection.category) == category)
    {
        verdict.add(SignalKind::Category, inputs.config.weights.category, || {
            format!("{category}, as {} is", primary.name)
        });
    }
}

fn add_type(verdict: &mut Verdict<'_>, weights: &Weights) {
    let kind = verdict.helper.kind;
    let strength = match kind {
        Kind::Skill => 1.0,
        Kind::Mcp => 0.6,
        Kind::Agent => 0.3,
        Kind::Plugin | Kind::Harness => 0.0,
    };
    verdict.add(SignalKind::Type, weights.kind * strength, || {
        text::label(&kind)
    });
}

fn add_adoption(verdict: &mut Verdict<'_>, weights: &Weights) {
    if let Some(adoption) = Adoption::of(verdict.helper) {
        let value = weights.adoption * adoption.strength();
        verdict.add(SignalKind::Adoption, value, || adoption.describe());
    }
}

/// How much the helper has been used, and what came of it.
fn add_track_record(verdict: &mut Verdict<'_>, weights: &Weights) {
    let track = &verdict.helper.track;
    let (usage, source) = match verdict.helper.page().fields.usage_score {
        Some(score) => (score, "usage_score on its page"),
        None => (track.usage, "used lately"),
    };
    verdict.add(SignalKind::Usage, weights.usage * usage, || {
        source.to_owned()
    });
    verdict.add(
        SignalKind::Feedback,
        weights.feedback * track.feedback_bias,
        || match track.judgements {
            1 => "1 outcome or rating".to_owned(),
            many => format!("{many} outcomes and ratings"),
        },
    );
}

fn add_quality(verdict: &mut Verdict<'_>, weights: &Weights) {
    let helper = verdict.helper;
    verdict.add(
        SignalKind::Quality,
        weights.quality * helper.quality(),
        || source_of_quality(helper),
    );
}

fn source_of_quality(helper: &Helper) -> String {
    let fields = &helper.page().fields;
    if fields.quality_score.is_some() {
        "quality_score on its page".to_owned()
    } else if !helper.findings().is_empty() {
        format!("the gate found {}", text::series(helper.findings(), "and"))
    } else if let Some(dependency) = helper.dependency() {
        format!("ships in {dependency}")
    } else if let Some(publisher) = &fields.publisher {
        format!("publisher: {}", text::label(publisher))
    } else {
        "unrated".to_owned()
    }
}

/// Takes something off for each caution on the helper's page.
fn add_security(verdict: &mut Verdict<'_>, weights: &Weights) {
    let Some(flags) = &verdict.helper.page().fields.flags else {
        return;
    };
    let mut cautions = Vec::new();
    let mut risk = 0.0_f64;
    for (caution, weight) in CAUTIONS {
        if flags.iter().any(|flag| flag == caution) {
            cautions.push(caution);
            risk += weight;
        }
    }
    verdict.add(
        SignalKind::Security,
        -weights.security * risk.min(1.0),
        || text::series(cautions, "and"),
    );
}

/// Adds how well a contender matches the task.
pub fn add_task(verdict: &mut Verdict<'_>, hit: &Hit, inputs: Inputs<'_>) {
    if verdict.is_contender {
        let value = inputs.config.weights.task * hit.score;
        verdict.add(SignalKind::Task, value, || hit.matched.join(", "));
    }
}
