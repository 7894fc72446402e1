//! The state of things while one place is given out.

use rustc_hash::FxHashSet;

use crate::catalog::graph::Graph;
use crate::catalog::slot::Slot;
use crate::config::Config;
use crate::helper::Kind;
use crate::resolve::eligibility::is_pinned;
use crate::resolve::outcome::Outcome;
use crate::resolve::verdict::Verdict;

/// What is known of the helpers before any place is given out.
#[derive(Default)]
pub struct Lineup<'a> {
    /// The ids of all that are in the running for either list.
    pub contenders: FxHashSet<&'a str>,
    /// The helpers that are for one of the repository's kinds, and for no technology.
    pub for_a_kind: Vec<Slot>,
    /// The technologies for which some skill is in the running.
    pub with_skills: FxHashSet<&'a str>,
}

impl<'a> Lineup<'a> {
    pub fn of(verdicts: &[Verdict<'a>]) -> Self {
        let mut lineup = Self::default();
        for verdict in verdicts {
            if verdict.project_kind.is_some() && verdict.serves.is_empty() {
                lineup.for_a_kind.push(verdict.slot);
            }
            if !verdict.is_contender {
                continue;
            }
            lineup.contenders.insert(verdict.helper.id.as_str());
            if verdict.helper.kind == Kind::Skill
                && let Some(lead) = verdict.lead()
            {
                lineup.with_skills.insert(lead.id.as_str());
            }
        }
        lineup
    }
}

pub struct Round<'r, 'a> {
    pub verdicts: &'r [Verdict<'a>],
    pub lineup: &'r Lineup<'a>,
    /// The helpers that are loaded, and then those that are suggested.
    pub chosen: &'r [Slot],
    /// The list that is being filled: `Load` or `Suggested`.
    pub list: Outcome,
    pub graph: &'r Graph<'a>,
    pub config: &'r Config,
}

impl<'a> Round<'_, 'a> {
    /// The helpers that have a place in either list.
    pub fn all_chosen(&self) -> impl Iterator<Item = &Verdict<'a>> {
        self.chosen.iter().map(|&slot| &self.verdicts[slot])
    }

    /// The helpers that have a place in the list that is being filled. A pinned one is there beside
    /// the places, and takes none.
    pub fn listed(&self) -> impl Iterator<Item = &Verdict<'a>> {
        self.all_chosen()
            .filter(|other| other.outcome == self.list && !is_pinned(other.helper))
    }
}

/// Whether two helpers are most about the same technology.
pub fn share_lead(a: &Verdict<'_>, b: &Verdict<'_>) -> bool {
    match (a.lead(), b.lead()) {
        (Some(a), Some(b)) => a.id == b.id,
        _ => false,
    }
}
