//! Profile + library → a verdict on every helper. Pure, and totally ordered.

pub mod eligibility;
mod fit;
mod neighbourhood;
mod relevance;
mod select;
mod signals;

use serde::Serialize;

use self::fit::Fit;
pub use self::fit::describe;
use self::neighbourhood::Neighbourhood;
pub use self::relevance::matches::Matches;
pub use self::relevance::rank::{Field, Hit, SERVED, rank};
pub use self::relevance::stance::Stance;
pub use self::relevance::task::Task;
pub use self::signals::Signal;
use crate::catalog::Survey;
use crate::catalog::library::{Helper, Library};
use crate::catalog::wiki::Status;
use crate::config::{Config, Settings};
use crate::helper::Kind;
use crate::scan::{Detection, Profile};
use crate::technology::Technologies;
use crate::technology::needs::Breadth;

/// All that a decision depends on.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub profile: &'a Profile,
    pub library: &'a Library,
    pub technologies: &'a Technologies,
    pub config: &'a Config,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Load,
    Unload,
    Suggested,
    Withheld,
    /// Installed, and left as it is.
    Standby,
    NotSuggested,
}

pub struct Verdict<'a> {
    pub helper: &'a Helper,
    pub outcome: Outcome,
    pub reason: String,
    pub score: f64,
    pub signals: Vec<Signal>,
    /// The technologies here that it is for; the first is the one it is most about.
    pub serves: Vec<&'a Detection>,
    /// It is in the running for a place, and `outcome` is what it gets if it wins one.
    pub is_contender: bool,
    /// It is a strong match for the task.
    pub is_called_for: bool,
}

impl Verdict<'_> {
    /// The ranker has already applied the bans and the version ranges.
    fn admit_for_task(&mut self, hit: &Hit) {
        let helper = self.helper;
        if !helper.is_dismissed && (helper.is_installed() || helper.install_command().is_some()) {
            self.outcome = if helper.is_installed() {
                Outcome::Load
            } else {
                Outcome::Suggested
            };
            (self.reason, self.is_contender, self.is_called_for) = (hit.reason(), true, true);
        }
    }
}

/// In the order of the library's helpers. `hits` are the matches of a task, if there is one.
pub fn decide<'a>(inputs: Inputs<'a>, hits: &[Hit]) -> Vec<Verdict<'a>> {
    let mut verdicts: Vec<Verdict<'_>> = inputs
        .library
        .helpers
        .iter()
        .map(|helper| admit(helper, inputs))
        .collect();
    for hit in hits.iter().filter(|hit| hit.is_strong) {
        verdicts[hit.slot].admit_for_task(hit);
    }
    verdicts
        .iter_mut()
        .for_each(|verdict| signals::add_own(verdict, inputs));
    hits.iter()
        .for_each(|hit| signals::add_task(&mut verdicts[hit.slot], hit, inputs));
    let graph = Neighbourhood::new(&verdicts);
    signals::add_relational(&mut verdicts, &graph, inputs);
    select::fill(&mut verdicts, &graph, inputs);
    verdicts
}

/// Why a page rules a helper out everywhere, if it does.
pub fn ban(helper: &Helper) -> Option<String> {
    let page = helper.page();
    match page.fields.status {
        _ if page.fields.never_load == Some(true) => Some(format!(
            "`never_load` in {}",
            page.overruled_in.as_deref().unwrap_or("its page")
        )),
        Some(Status::Broken) => Some("Its page says that it is broken".to_owned()),
        Some(Status::Deprecated) if !is_pinned(helper) => {
            Some("Its page says that it is deprecated".to_owned())
        }
        _ => None,
    }
}

pub fn is_pinned(helper: &Helper) -> bool {
    helper.page().fields.always_load == Some(true)
}

/// The gates that a helper passes or fails by itself, before any score.
fn admit<'a>(helper: &'a Helper, inputs: Inputs<'a>) -> Verdict<'a> {
    use Outcome::{Load, NotSuggested, Standby, Suggested, Unload, Withheld};
    let either = |installed, listed| {
        if helper.is_installed() {
            installed
        } else {
            listed
        }
    };
    let (chosen, passed_over) = (either(Load, Suggested), either(Standby, NotSuggested));
    let fit = fit::assess(&helper.needs, inputs.profile, inputs.technologies);
    let serves = fit.serves().to_vec();
    let page = helper.page();

    let (outcome, reason) = match (ban(helper), fit) {
        _ if helper.kind == Kind::Harness => (
            NotSuggested,
            "A harness is a host, not a helper for one".to_owned(),
        ),
        (Some(ban), _) => (either(Unload, NotSuggested), ban),
        _ if helper.is_dismissed => (
            passed_over,
            "You dismissed it in this repository".to_owned(),
        ),
        _ if !helper.is_installed() && !page.fields.is_installable(helper.kind) => (
            NotSuggested,
            "Its page gives no source to install".to_owned(),
        ),
        _ if is_pinned(helper) => (
            chosen,
            format!(
                "`always_load` in {}",
                page.overruled_in.as_deref().unwrap_or("its page")
            ),
        ),
        (_, Fit::Neutral) => (passed_over, "Not tied to a stack".to_owned()),
        (_, Fit::Unsure(reason)) => (passed_over, reason),
        (_, Fit::Foreign(reason))
            if helper.kind == Kind::Mcp && page.fields.stack_only != Some(true) =>
        {
            (
                passed_over,
                format!("{reason}, but a server can be of use all the same"),
            )
        }
        (_, Fit::Foreign(reason)) => (either(Unload, NotSuggested), reason),
        (_, Fit::OtherVersion(_, reason)) => (Withheld, reason),
        (_, Fit::Fits(_)) => match (&helper.needs.doubt, helper.needs.breadth) {
            (Some(doubt), _) => (passed_over, format!("It may fit, but {doubt}")),
            (_, Breadth::Task) => (
                passed_over,
                "It fits the stack, but is for one kind of task".to_owned(),
            ),
            _ => (
                chosen,
                serves
                    .iter()
                    .map(|detection| detection.sighting())
                    .collect::<Vec<_>>()
                    .join("; "),
            ),
        },
    };
    Verdict {
        helper,
        outcome,
        reason,
        score: 0.0,
        signals: Vec::new(),
        serves,
        is_contender: outcome == chosen,
        is_called_for: false,
    }
}

impl<'a> Inputs<'a> {
    pub fn new(settings: &'a Settings, survey: &'a Survey) -> Self {
        Self {
            profile: &survey.profile,
            library: &survey.library,
            technologies: &settings.technologies,
            config: &settings.config,
        }
    }
}
