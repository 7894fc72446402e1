//! Gives out the places in `load` and `suggestions`, and tells every other contender why it got none.

use super::neighbourhood::{Edge, Neighbourhood};
use super::{Inputs, Outcome, Verdict, is_pinned};
use crate::helper::Kind;
use crate::support::text;
use crate::technology::needs::Breadth;

/// What is left of a score for each helper already chosen for the same technology.
const CROWDING: f64 = 0.75;

/// The likeness from which two descriptions are of one helper, copied.
const COPIED: f64 = 0.85;

pub fn fill(verdicts: &mut [Verdict<'_>], graph: &Neighbourhood<'_>, inputs: Inputs<'_>) {
    let mut chosen: Vec<usize> = Vec::new();
    for list in [Outcome::Load, Outcome::Suggested] {
        let mut waiting: Vec<usize> = (0..verdicts.len())
            .filter(|&index| verdicts[index].is_contender && verdicts[index].outcome == list)
            .collect();
        loop {
            let mut refused = Vec::new();
            let field = Field {
                verdicts,
                chosen: &chosen,
                list,
                graph,
                inputs,
            };
            // An objection never lapses as more are chosen, so whoever has one is done.
            waiting.retain(|&index| {
                field
                    .objection(index)
                    .map(|reason| refused.push((index, reason)))
                    .is_none()
            });
            let claims = waiting
                .iter()
                .enumerate()
                .map(|(place, &index)| (field.claim(index), place));
            let best =
                claims.max_by(|(a, first), (b, second)| a.total_cmp(b).then(second.cmp(first)));
            for (index, reason) in refused {
                (verdicts[index].outcome, verdicts[index].reason) = (Outcome::Withheld, reason);
            }
            let Some((_, place)) = best else { break };
            chosen.push(waiting.remove(place));
        }
    }
}

struct Field<'f, 'a> {
    verdicts: &'f [Verdict<'a>],
    /// The helpers loaded, then those suggested.
    chosen: &'f [usize],
    /// The list being filled.
    list: Outcome,
    graph: &'f Neighbourhood<'a>,
    inputs: Inputs<'f>,
}

impl<'a> Field<'_, 'a> {
    fn all_chosen(&self) -> impl Iterator<Item = &Verdict<'a>> + Clone {
        self.chosen.iter().map(|&index| &self.verdicts[index])
    }

    fn listed(&self) -> impl Iterator<Item = &Verdict<'a>> + Clone {
        self.all_chosen().filter(|other| other.outcome == self.list)
    }

    /// How strongly a contender claims the next place. Every primary technology is served once before any twice.
    fn claim(&self, index: usize) -> f64 {
        let verdict = &self.verdicts[index];
        let crowd = self
            .all_chosen()
            .filter(|other| share_lead(verdict, other))
            .count();
        let is_unserved = |id: &'a str| {
            !self
                .graph
                .serving(id)
                .any(|other| self.chosen.contains(&other))
        };
        let opens_primary = verdict
            .serves
            .first()
            .is_some_and(|lead| lead.primary && is_unserved(&lead.id));
        let precedence = match () {
            () if is_pinned(verdict.helper) => 6.0,
            () if verdict.is_called_for => 4.0,
            () if opens_primary => 2.0,
            () => 0.0,
        };
        precedence + verdict.score * CROWDING.powi(crowd as i32)
    }

    fn objection(&self, index: usize) -> Option<String> {
        let verdict = &self.verdicts[index];
        let rival = |is_rivalry: fn(Edge) -> bool| {
            let rivals = self
                .graph
                .around(index)
                .filter(|&(other, edge)| is_rivalry(edge) && self.chosen.contains(&other));
            rivals
                .map(|(other, _)| &self.verdicts[other].helper.id)
                .min()
        };
        if let Some(rival) = rival(|edge| edge == Edge::Conflict) {
            return Some(format!("Conflicts with {rival}"));
        }
        if let Some(winner) = verdict
            .helper
            .installation
            .as_ref()
            .and_then(|installation| installation.shadowed_by.as_ref())
        {
            let is_taken = |other: &Verdict<'_>| other.helper.id == *winner && other.is_contender;
            if self.verdicts.iter().any(is_taken) {
                return Some(format!("Shadowed by {winner}, which has the same name"));
            }
        }
        if is_pinned(verdict.helper) {
            return None;
        }
        let is_same_job = |edge| {
            edge == Edge::Alternative || matches!(edge, Edge::Alike(likeness) if likeness >= COPIED)
        };
        match rival(is_same_job) {
            Some(rival) => Some(format!("{rival} does the same job")),
            None if self.list == Outcome::Load => self.past_load_limits(verdict),
            None => self.past_suggestion_limits(verdict),
        }
    }

    fn past_load_limits(&self, verdict: &Verdict<'_>) -> Option<String> {
        let (limits, helper) = (&self.inputs.config.load, verdict.helper);
        let (of_kind, key) = match helper.kind {
            Kind::Agent => (limits.max_agents, "max_agents"),
            Kind::Mcp => (limits.max_servers, "max_servers"),
            Kind::Skill | Kind::Harness => (limits.max_skills, "max_skills"),
        };
        let tokens: u64 = self
            .listed()
            .chain([verdict])
            .map(|other| u64::from(other.helper.tokens))
            .sum();
        self.past_shared_limits(
            verdict,
            "load",
            limits.min_score,
            limits.max,
            limits.max_per_technology,
        )
        .or_else(|| {
            if self
                .listed()
                .filter(|other| other.helper.kind == helper.kind)
                .count()
                >= of_kind
            {
                return Some(format!(
                    "The {} for its type went to others (load.{key})",
                    text::count(of_kind, "place")
                ));
            }
            let limit = limits.max_tokens;
            (tokens > limit).then(|| {
                format!(
                    "Its {} tokens would pass the limit of {limit} (load.max_tokens)",
                    helper.tokens
                )
            })
        })
    }

    fn past_suggestion_limits(&self, verdict: &Verdict<'_>) -> Option<String> {
        let (limits, helper) = (&self.inputs.config.suggestions, verdict.helper);
        if helper.quality() < limits.min_quality {
            return Some(format!(
                "Its quality of {} is under {} (suggestions.min_quality)",
                helper.quality(),
                limits.min_quality
            ));
        }
        // Skills and subagents both give guidance; a server gives tools.
        let covers = |other: &&Verdict<'_>| {
            let is_general =
                other.outcome == Outcome::Load && other.helper.needs.breadth == Breadth::Stack;
            is_general
                && share_lead(verdict, other)
                && (other.helper.kind == Kind::Mcp) == (helper.kind == Kind::Mcp)
        };
        match self.all_chosen().find(covers).zip(verdict.serves.first()) {
            Some((installed, lead)) => Some(format!(
                "{} already covers {}",
                installed.helper.id, lead.name
            )),
            None => self.past_shared_limits(
                verdict,
                "suggestions",
                limits.min_score,
                limits.max,
                limits.max_per_technology,
            ),
        }
    }

    fn past_shared_limits(
        &self,
        verdict: &Verdict<'_>,
        table: &str,
        min_score: f64,
        max: usize,
        per_technology: usize,
    ) -> Option<String> {
        if verdict.merit() < min_score {
            return Some(format!(
                "Its score of {:.2} is under {min_score} ({table}.min_score)",
                verdict.merit()
            ));
        }
        let crowd: Vec<&str> = self
            .listed()
            .filter(|other| share_lead(verdict, other))
            .map(|other| other.helper.id.as_str())
            .collect();
        if let Some(lead) = verdict
            .serves
            .first()
            .filter(|_| crowd.len() >= per_technology)
        {
            let holders = if crowd.is_empty() {
                "no place".to_owned()
            } else {
                text::series(crowd, "and")
            };
            return Some(format!(
                "{} has {holders} ({table}.max_per_technology)",
                lead.name
            ));
        }
        (self.listed().count() >= max).then(|| {
            format!(
                "The {} went to others ({table}.max)",
                text::count(max, "place")
            )
        })
    }
}

/// Whether two helpers are most about the same technology.
fn share_lead(one: &Verdict<'_>, other: &Verdict<'_>) -> bool {
    one.serves
        .first()
        .zip(other.serves.first())
        .is_some_and(|(a, b)| a.id == b.id)
}
