//! The first verdict on a helper, before any score: whether it is in the running for a place.

use super::Inputs;
use super::adoption::Adoption;
use super::deprecated;
use super::eligibility::{self, Channel, Obstacle};
use super::fit::{self, Fit};
use super::outcome::Outcome;
use super::relevance::Hit;
use super::verdict::Verdict;
use crate::catalog::library::Helper;
use crate::catalog::slot::Slot;
use crate::helper::Kind;
use crate::scan::{Declared, Detection, ProjectKind};
use crate::technology::needs::Breadth;

/// An outcome, and the reason to show for it.
type Ruling = (Outcome, String);

impl<'a> Verdict<'a> {
    /// What the helper's pages and needs decide by themselves, before any score.
    pub(super) fn for_stack(
        slot: Slot,
        helper: &'a Helper,
        inputs: Inputs<'a>,
        channel: Channel,
    ) -> Self {
        let fit = fit::assess(&helper.needs, inputs.profile, inputs.technologies);
        let serves = fit.serves().to_vec();
        let project_kind = fit::project_kind(helper, inputs.profile);
        let obstacle = channel.obstacle(helper);
        let is_usable = obstacle.is_none()
            && helper.kind != Kind::Plugin
            && matches!(fit, Fit::Neutral | Fit::Fits(_))
            && (project_kind.is_some() || fit::describe_kinds(helper).is_none());
        let (outcome, reason) = if let Some(obstacle) = obstacle {
            by_obstacle(helper, obstacle, &fit)
        } else if let Some(ruling) = whatever_the_stack(helper) {
            ruling
        } else {
            by_fit(helper, fit, project_kind, inputs)
        };
        Self {
            slot,
            helper,
            outcome,
            reason,
            score: 0.0,
            signals: Vec::new(),
            steps: Vec::new(),
            serves,
            project_kind,
            // A plugin's parts compete for the places, and it takes none itself.
            is_contender: outcome.is_chosen() && helper.kind != Kind::Plugin,
            matches_task: false,
            is_usable,
            is_companion: false,
        }
    }

    /// Puts a strong match for the task in the running, whatever the stack said of it. The ranker
    /// has already left out the helpers for other versions.
    pub(super) fn enter_for_task(&mut self, hit: &Hit) {
        if Channel::Manifest.allows(self.helper) {
            self.outcome = Outcome::chosen(self.helper);
            self.reason = hit.reason();
            self.is_contender = true;
            self.matches_task = true;
        }
    }
}

fn by_obstacle(helper: &Helper, obstacle: Obstacle, fit: &Fit<'_>) -> Ruling {
    if obstacle == Obstacle::Deprecated && deprecated::may_be_in_use(helper, fit) {
        return (Outcome::Standby, deprecated::reason(helper));
    }
    let outcome = if obstacle == Obstacle::Harness {
        Outcome::NotSuggested
    } else if obstacle.is_ban() {
        Outcome::rejected(helper)
    } else {
        Outcome::passed_over(helper)
    };
    (outcome, obstacle.reason(helper))
}

/// The ruling on a helper that may be offered, if the stack has no say in it.
fn whatever_the_stack(helper: &Helper) -> Option<Ruling> {
    if eligibility::is_pinned(helper) {
        let page = eligibility::overruling_page(helper);
        return Some((Outcome::chosen(helper), format!("`always_load` in {page}")));
    }
    // A package's own skill costs nothing until the host works there, and then it fits.
    let package = helper.installation.as_ref()?.root.package()?;
    let reason = format!("A host lists it once it works in {package}");
    Some((Outcome::Standby, reason))
}

fn by_fit(
    helper: &Helper,
    fit: Fit<'_>,
    project_kind: Option<&ProjectKind>,
    inputs: Inputs<'_>,
) -> Ruling {
    if project_kind.is_none()
        && matches!(fit, Fit::Neutral | Fit::Fits(_))
        && let Some(wanted) = fit::describe_kinds(helper)
    {
        let reason = format!("It is for another kind of project: {wanted}");
        return (Outcome::passed_over(helper), reason);
    }
    match fit {
        Fit::Neutral => without_needs(helper, project_kind),
        Fit::Fits(serves) => with_needs_met(helper, &serves),
        Fit::OtherVersion(_, reason) => (Outcome::Withheld, reason),
        Fit::Unsure(reason) => (Outcome::passed_over(helper), reason),
        Fit::Foreign(reason) => with_needs_unmet(helper, reason, inputs),
    }
}

fn without_needs(helper: &Helper, project_kind: Option<&ProjectKind>) -> Ruling {
    if let Some(kind) = project_kind
        && !helper.is_installed()
        && is_general_or_popular(helper)
    {
        let reason = format!("For its {}: {}", kind.name, kind.evidence);
        return (Outcome::Suggested, reason);
    }
    let passed_over = Outcome::passed_over(helper);
    match helper.dependency() {
        // No rule knows the package, but the project has it.
        Some(dependency) if helper.needs.breadth == Breadth::Stack => {
            let Declared { manifest, line, .. } = &dependency.declared;
            let reason = format!("{} in {manifest}:{line}", dependency.package());
            (Outcome::chosen(helper), reason)
        }
        Some(dependency) => (passed_over, format!("It is for one part of {dependency}")),
        None => (passed_over, "Not tied to a stack".to_owned()),
    }
}

fn with_needs_met(helper: &Helper, serves: &[&Detection]) -> Ruling {
    let passed_over = Outcome::passed_over(helper);
    if let Some(doubt) = &helper.needs.doubt {
        return (passed_over, format!("It may fit, but {doubt}"));
    }
    if !is_general_or_popular(helper) {
        let reason = "It fits the stack, but is for one kind of task";
        return (passed_over, reason.to_owned());
    }
    let sightings: Vec<String> = serves.iter().map(|served| served.summary()).collect();
    (Outcome::chosen(helper), sightings.join("; "))
}

/// `lack` says what the repository lacks.
fn with_needs_unmet(helper: &Helper, lack: String, inputs: Inputs<'_>) -> Ruling {
    let passed_over = Outcome::passed_over(helper);
    if helper.kind == Kind::Mcp && helper.page().fields.stack_only != Some(true) {
        let reason = format!("{lack}, but a server can be of use all the same");
        return (passed_over, reason);
    }
    if helper.is_installed()
        && fit::could_take_up(
            &helper.needs,
            inputs.profile,
            inputs.technologies,
            fit::is_tool_for_stack,
        )
    {
        return (passed_over, format!("{lack}, but could take it up"));
    }
    (Outcome::rejected(helper), lack)
}

/// A helper for one kind of task is worth suggesting only if many maintainers have that task.
fn is_general_or_popular(helper: &Helper) -> bool {
    helper.needs.breadth != Breadth::Task
        || Adoption::of(helper).is_some_and(|adoption| adoption.is_popular())
}
