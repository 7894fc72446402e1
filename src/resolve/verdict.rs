//! What is decided about one helper, and whether it is in the running for a place at all.

use serde::Serialize;

use super::Inputs;
use super::adoption::Adoption;
use super::deprecated;
use super::eligibility::{self, Channel, Obstacle};
use super::fit::{self, Fit};
use super::relevance::Hit;
use super::signal::Signal;
use crate::catalog::graph::{Edge, Node, Step};
use crate::catalog::library::Helper;
use crate::catalog::slot::Slot;
use crate::catalog::wiki::Publisher;
use crate::helper::Kind;
use crate::scan::{Declared, Detection, ProjectKind};
use crate::support::finding::Finding;
use crate::technology::needs::Breadth;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Load,
    Unload,
    Suggested,
    /// It nearly got a place in `load` or `suggestions`.
    Withheld,
    /// Installed, and left as it is.
    Standby,
    NotSuggested,
}

impl Outcome {
    /// Whether the helper has a place in `load` or `suggestions`.
    pub fn is_chosen(self) -> bool {
        matches!(self, Self::Load | Self::Suggested)
    }

    /// What a helper gets if it wins a place.
    fn chosen(helper: &Helper) -> Self {
        if helper.is_installed() {
            Self::Load
        } else {
            Self::Suggested
        }
    }

    /// What a helper gets if nothing speaks for or against it.
    fn passed_over(helper: &Helper) -> Self {
        if helper.is_installed() {
            Self::Standby
        } else {
            Self::NotSuggested
        }
    }

    /// What a helper gets if it is of no use here.
    fn rejected(helper: &Helper) -> Self {
        if helper.is_installed() {
            Self::Unload
        } else {
            Self::NotSuggested
        }
    }
}

pub struct Verdict<'a> {
    pub slot: Slot,
    pub helper: &'a Helper,
    pub outcome: Outcome,
    pub reason: String,
    pub score: f64,
    pub signals: Vec<Signal>,
    /// The edges of all its signals' paths.
    pub steps: Vec<Step<'a>>,
    /// The repository's technologies that it is for. The first is the one that it is most about.
    pub serves: Vec<&'a Detection>,
    /// The repository's kind of project that its page asks for.
    pub project_kind: Option<&'a ProjectKind>,
    /// It is in the running for a place. Until the places are given out, `outcome` is what it gets
    /// if it wins one.
    pub is_contender: bool,
    /// It is a strong match for the task.
    pub matches_task: bool,
    /// It may be offered, and the repository has all that it needs.
    pub is_usable: bool,
    /// It is often installed with a helper that is installed here.
    pub is_companion: bool,
}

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
        let (outcome, reason) = match obstacle {
            Some(Obstacle::Deprecated) if deprecated::may_be_in_use(helper, &fit) => {
                (Outcome::Standby, deprecated::reason(helper))
            }
            Some(obstacle) => (
                outcome_of_obstacle(helper, obstacle),
                obstacle.reason(helper),
            ),
            None if eligibility::is_pinned(helper) => {
                let page = eligibility::overruling_page(helper);
                (Outcome::chosen(helper), format!("`always_load` in {page}"))
            }
            None => outcome_in_package(helper)
                .unwrap_or_else(|| outcome_of_fit(helper, fit, project_kind, inputs)),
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

    /// What the user should be told of a helper that is left on.
    pub fn warning(&self) -> Option<Finding> {
        if self.outcome != Outcome::Standby {
            return None;
        }
        deprecated::warning(self.helper)
    }

    /// The technology of the repository that the helper is most about.
    pub fn lead(&self) -> Option<&'a Detection> {
        self.serves.first().copied()
    }

    /// The technology that the helper needs and `served` only stands for, if that is how it fits.
    pub(super) fn family_of(&self, served: &'a Detection) -> Option<&'a str> {
        let needs = &self.helper.needs;
        if needs.technologies().any(|id| id == served.id) {
            return None;
        }
        needs
            .technologies()
            .find(|id| served.stands_for.iter().any(|family| family == id))
    }

    /// The edges from one of the technologies that it serves to the helper.
    pub(super) fn path_from(&self, served: &'a Detection) -> Vec<Step<'a>> {
        let mut path = Vec::new();
        let mut from = Node::Technology(&served.id);
        if let Some(family) = self.family_of(served) {
            let to = Node::Technology(family);
            path.push(Step {
                from,
                to,
                edge: Edge::Family,
            });
            from = to;
        }
        path.push(Step {
            from,
            to: Node::Helper(self.slot),
            edge: Edge::Serves,
        });
        path
    }

    /// Whether it is a general skill for a primary technology, from those who make that.
    pub fn is_makers_own_for_primary(&self) -> bool {
        self.is_makers(Kind::Skill)
            && self.helper.needs.breadth == Breadth::Stack
            && self.lead().is_some_and(|lead| lead.primary)
    }

    /// Such a server has a place beside the helpers that give guidance on its technology.
    pub(super) fn is_makers_server(&self) -> bool {
        self.is_makers(Kind::Mcp)
    }

    fn is_makers(&self, kind: Kind) -> bool {
        self.helper.kind == kind && self.helper.page().fields.publisher == Some(Publisher::Maker)
    }

    pub fn serves_technology(&self, id: &str) -> bool {
        self.serves.iter().any(|served| served.id == id)
    }
}

fn outcome_of_obstacle(helper: &Helper, obstacle: Obstacle) -> Outcome {
    if obstacle == Obstacle::Harness {
        Outcome::NotSuggested
    } else if obstacle.is_ban() {
        Outcome::rejected(helper)
    } else {
        Outcome::passed_over(helper)
    }
}

/// A package's own skill costs nothing until the host works there, and then it fits.
fn outcome_in_package(helper: &Helper) -> Option<(Outcome, String)> {
    let package = helper.installation.as_ref()?.root.package()?;
    let reason = format!("A host lists it once it works in {package}");
    Some((Outcome::Standby, reason))
}

/// The outcome and its reason for a helper that no page or dismissal decides.
fn outcome_of_fit(
    helper: &Helper,
    fit: Fit<'_>,
    project_kind: Option<&ProjectKind>,
    inputs: Inputs<'_>,
) -> (Outcome, String) {
    let passed_over = Outcome::passed_over(helper);
    if project_kind.is_none()
        && matches!(fit, Fit::Neutral | Fit::Fits(_))
        && let Some(wanted) = fit::describe_kinds(helper)
    {
        return (
            passed_over,
            format!("It is for another kind of project: {wanted}"),
        );
    }
    // A helper for one kind of task is worth suggesting if many maintainers have that task.
    let is_suggestible = helper.needs.breadth != Breadth::Task
        || Adoption::of(helper).is_some_and(|adoption| adoption.is_popular());
    if let (Fit::Neutral, Some(kind)) = (&fit, project_kind)
        && is_suggestible
        && !helper.is_installed()
    {
        let reason = format!("For its {}: {}", kind.name, kind.evidence);
        return (Outcome::Suggested, reason);
    }
    match fit {
        Fit::Neutral => match helper.dependency() {
            // No rule knows the package, but the project has it.
            Some(dependency) if helper.needs.breadth == Breadth::Stack => {
                let Declared { manifest, line, .. } = &dependency.declared;
                let reason = format!("{} in {manifest}:{line}", dependency.package());
                (Outcome::chosen(helper), reason)
            }
            Some(dependency) => (passed_over, format!("It is for one part of {dependency}")),
            None => (passed_over, "Not tied to a stack".to_owned()),
        },
        Fit::Unsure(reason) => (passed_over, reason),
        Fit::OtherVersion(_, reason) => (Outcome::Withheld, reason),
        Fit::Foreign(reason) => {
            if helper.kind == Kind::Mcp && helper.page().fields.stack_only != Some(true) {
                (
                    passed_over,
                    format!("{reason}, but a server can be of use all the same"),
                )
            } else if helper.is_installed()
                && fit::could_take_up(
                    &helper.needs,
                    inputs.profile,
                    inputs.technologies,
                    fit::is_tool_for_stack,
                )
            {
                (passed_over, format!("{reason}, but could take it up"))
            } else {
                (Outcome::rejected(helper), reason)
            }
        }
        Fit::Fits(serves) => {
            if let Some(doubt) = &helper.needs.doubt {
                (passed_over, format!("It may fit, but {doubt}"))
            } else if !is_suggestible {
                (
                    passed_over,
                    "It fits the stack, but is for one kind of task".to_owned(),
                )
            } else {
                let sightings: Vec<String> = serves.iter().map(|served| served.summary()).collect();
                (Outcome::chosen(helper), sightings.join("; "))
            }
        }
    }
}
