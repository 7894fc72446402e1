//! Why a contender gets no place. The reasons here hold for both lists.

use super::round::Round;
use crate::catalog::graph::Edge;
use crate::resolve::eligibility::is_pinned;
use crate::resolve::outcome::Outcome;
use crate::resolve::verdict::Verdict;

/// From this likeness of their descriptions, two helpers are copies of one.
const COPY_LIKENESS: f64 = 0.85;

impl<'a> Round<'_, 'a> {
    /// Why a contender cannot have this place or any later one, if it cannot.
    pub(super) fn objection(&self, verdict: &Verdict<'a>) -> Option<String> {
        if let Some(rival) = self.chosen_neighbour(verdict, |edge, _, _| edge == Edge::Conflict) {
            return Some(format!("Conflicts with {rival}"));
        }
        if let Some(installation) = &verdict.helper.installation
            && let Some(first) = &installation.shadowed_by
            && self.lineup.contenders.contains(first.as_str())
        {
            return Some(format!("Shadowed by {first}, which has the same name"));
        }
        if is_pinned(verdict.helper) {
            return None;
        }
        if let Some(rival) = self.chosen_neighbour(verdict, does_same_job) {
            return Some(format!("{rival} does the same job"));
        }
        if self.list == Outcome::Load {
            self.objection_to_loading(verdict)
        } else {
            self.objection_to_suggesting(verdict)
        }
    }

    /// The id of a chosen helper that such an edge joins to this one; of several, the least.
    fn chosen_neighbour(
        &self,
        verdict: &Verdict<'a>,
        is_wanted: fn(Edge, &Verdict<'_>, &Verdict<'_>) -> bool,
    ) -> Option<&str> {
        self.graph
            .helpers_beside(verdict.slot)
            .into_iter()
            .filter(|&(other, edge)| {
                self.chosen.contains(&other) && is_wanted(edge, verdict, &self.verdicts[other])
            })
            .map(|(other, _)| self.verdicts[other].helper.id.as_str())
            .min()
    }
}

fn does_same_job(edge: Edge, a: &Verdict<'_>, b: &Verdict<'_>) -> bool {
    match edge {
        Edge::Alternative => true,
        // A product's skills for iOS and for Android read alike too.
        Edge::Similar(likeness) => {
            let is_for_same = a
                .serves
                .iter()
                .all(|served| b.serves_technology(&served.id));
            likeness >= COPY_LIKENESS && is_for_same
        }
        _ => false,
    }
}
