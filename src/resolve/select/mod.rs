//! Gives out the places in `load` and `suggestions`, and tells every other contender why it got
//! none.

mod suggesting;

use rustc_hash::FxHashSet;

use super::Inputs;
use super::eligibility::is_pinned;
use super::outcome::Outcome;
use super::verdict::Verdict;
use crate::catalog::graph::{Edge, Graph};
use crate::catalog::slot::Slot;
use crate::config::Config;
use crate::helper::Kind;
use crate::support::text;
use crate::technology::Category;

/// What is left of a score for each helper that is already chosen for the same technology.
const CROWDING: f64 = 0.75;
/// From this likeness of their descriptions, two helpers are copies of one.
const COPY_LIKENESS: f64 = 0.85;

// These are added to a score. They are further apart than any two scores, so each class of helpers
// comes before the next.
const PINNED_PRIORITY: f64 = 8.0;
const TASK_PRIORITY: f64 = 6.0;
const FIRST_FOR_PRIMARY_PRIORITY: f64 = 4.0;
const MAKERS_SERVER_PRIORITY: f64 = 2.0;
const SUBAGENT_PRIORITY: f64 = -2.0;

/// Fills `load` and then `suggestions`, one place at a time. A contender that gets none is
/// withheld.
pub fn fill<'a>(verdicts: &mut [Verdict<'a>], graph: &Graph<'a>, inputs: Inputs<'_>) {
    let mut chosen = Vec::new();
    let mut served = Vec::new();
    let contenders: FxHashSet<&str> = verdicts
        .iter()
        .filter(|verdict| verdict.is_contender)
        .map(|verdict| verdict.helper.id.as_str())
        .collect();
    let for_a_kind: Vec<Slot> = verdicts
        .iter()
        .filter(|verdict| verdict.project_kind.is_some() && verdict.serves.is_empty())
        .map(|verdict| verdict.slot)
        .collect();
    let with_skills: FxHashSet<&str> = verdicts
        .iter()
        .filter(|verdict| verdict.is_contender && verdict.helper.kind == Kind::Skill)
        .filter_map(|verdict| Some(verdict.lead()?.id.as_str()))
        .collect();
    for list in [Outcome::Load, Outcome::Suggested] {
        let mut waiting: Vec<Slot> = verdicts
            .iter()
            .filter(|verdict| verdict.is_contender && verdict.outcome == list)
            .map(|verdict| verdict.slot)
            .collect();
        while !waiting.is_empty() {
            let round = Round {
                verdicts,
                contenders: &contenders,
                for_a_kind: &for_a_kind,
                with_skills: &with_skills,
                chosen: &chosen,
                served: &served,
                list,
                graph,
                config: inputs.config,
            };
            // An objection never lapses as more are chosen, so whoever has one is out for good.
            let mut refused = Vec::new();
            for slot in std::mem::take(&mut waiting) {
                match round.objection(&round.verdicts[slot]) {
                    Some(reason) => refused.push((slot, reason)),
                    None => waiting.push(slot),
                }
            }
            if let Some(winner) = round.winner(&waiting) {
                waiting.retain(|&slot| slot != winner);
                chosen.push(winner);
                let verdict = &verdicts[winner];
                if verdict.helper.kind == Kind::Skill {
                    served.extend(
                        verdict
                            .serves
                            .iter()
                            .map(|technology| technology.id.as_str()),
                    );
                }
            }
            for (slot, reason) in refused {
                verdicts[slot].outcome = Outcome::Withheld;
                verdicts[slot].reason = reason;
            }
        }
    }
}

/// The state of things while one place is given out.
struct Round<'r, 'a> {
    verdicts: &'r [Verdict<'a>],
    /// The ids of all that were in the running for either list.
    contenders: &'r FxHashSet<&'a str>,
    /// The helpers that are for one of the repository's kinds, and for no technology.
    for_a_kind: &'r [Slot],
    /// The technologies for which some skill is in the running.
    with_skills: &'r FxHashSet<&'a str>,
    /// The helpers that are loaded, and then those that are suggested.
    chosen: &'r [Slot],
    /// The technologies that the chosen skills are for.
    served: &'r [&'a str],
    /// The list that is being filled: `Load` or `Suggested`.
    list: Outcome,
    graph: &'r Graph<'a>,
    config: &'r Config,
}

/// The limits that `load` and `suggestions` both have.
struct ListLimits {
    /// The config's table that sets them.
    table: &'static str,
    min_score: f64,
    max: usize,
    max_per_technology: usize,
}

impl<'a> Round<'_, 'a> {
    /// The helpers that have a place in either list.
    fn all_chosen(&self) -> impl Iterator<Item = &Verdict<'a>> {
        self.chosen.iter().map(|&slot| &self.verdicts[slot])
    }

    /// The helpers that have a place in the list that is being filled. A pinned one is there beside
    /// the places, and takes none.
    fn listed(&self) -> impl Iterator<Item = &Verdict<'a>> {
        self.all_chosen()
            .filter(|other| other.outcome == self.list && !is_pinned(other.helper))
    }

    /// The contender with the highest priority; of equals, the first in the library.
    fn winner(&self, waiting: &[Slot]) -> Option<Slot> {
        let ranked = waiting
            .iter()
            .map(|&slot| (self.priority(&self.verdicts[slot]), slot));
        let (_, winner) = ranked.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))?;
        Some(winner)
    }

    /// Pinned helpers come first, then matches for the task. Then every primary technology gets
    /// one loaded skill before any gets two, and its maker's own skill is suggested first. A
    /// subagent takes only a place that no skill wants.
    fn priority(&self, verdict: &Verdict<'a>) -> f64 {
        let is_loading = self.list == Outcome::Load;
        let is_for_primary = verdict.lead().is_some_and(|lead| lead.primary);
        let class = if is_pinned(verdict.helper) {
            PINNED_PRIORITY
        } else if verdict.matches_task {
            TASK_PRIORITY
        } else if verdict.helper.kind == Kind::Agent {
            SUBAGENT_PRIORITY
        } else if self.is_first_for_primary(verdict)
            && (is_loading || verdict.is_makers_own_for_primary())
        {
            FIRST_FOR_PRIMARY_PRIORITY
        } else if is_loading && is_for_primary && verdict.is_makers_server() {
            MAKERS_SERVER_PRIORITY
        } else {
            0.0
        };
        let crowd = self
            .all_chosen()
            .filter(|other| share_lead(verdict, other))
            .count();
        class + verdict.score * CROWDING.powi(crowd as i32)
    }

    /// Whether it is a skill for a primary technology that has none yet. One for FastAPI with Redis
    /// is FastAPI's too, but no library's skill stands in for its language's.
    fn is_first_for_primary(&self, verdict: &Verdict<'a>) -> bool {
        let mut subjects = verdict
            .serves
            .iter()
            .enumerate()
            .filter(|(place, served)| *place == 0 || served.category != Category::Language);
        verdict.helper.kind == Kind::Skill
            && subjects
                .any(|(_, served)| served.primary && !self.served.contains(&served.id.as_str()))
    }

    /// Why a contender cannot have this place or any later one, if it cannot.
    fn objection(&self, verdict: &Verdict<'a>) -> Option<String> {
        if let Some(rival) = self.chosen_neighbour(verdict, |edge, _, _| edge == Edge::Conflict) {
            return Some(format!("Conflicts with {rival}"));
        }
        if let Some(installation) = &verdict.helper.installation
            && let Some(first) = &installation.shadowed_by
            && self.contenders.contains(first.as_str())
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

    fn objection_to_loading(&self, verdict: &Verdict<'_>) -> Option<String> {
        let load = &self.config.load;
        let limits = ListLimits {
            table: "load",
            min_score: load.min_score,
            max: load.max,
            max_per_technology: load.max_per_technology,
        };
        if let Some(reason) = self.exceeded_limit(verdict, &limits) {
            return Some(reason);
        }

        let helper = verdict.helper;
        let (places, key) = match helper.kind {
            Kind::Agent => (load.max_agents, "max_agents"),
            Kind::Mcp => (load.max_servers, "max_servers"),
            Kind::Skill | Kind::Plugin | Kind::Harness => (load.max_skills, "max_skills"),
        };
        if self
            .listed()
            .filter(|other| other.helper.kind == helper.kind)
            .count()
            >= places
        {
            let places = text::count(places, "place");
            return Some(format!(
                "The {places} for its type went to others (load.{key})"
            ));
        }

        let loaded_tokens: u64 = self
            .listed()
            .map(|other| u64::from(other.helper.tokens))
            .sum();
        if loaded_tokens + u64::from(helper.tokens) > load.max_tokens {
            return Some(format!(
                "Its {} tokens would pass the limit of {} (load.max_tokens)",
                helper.tokens, load.max_tokens
            ));
        }
        None
    }

    /// The limit that a place for this contender would break, in words.
    fn exceeded_limit(&self, verdict: &Verdict<'_>, limits: &ListLimits) -> Option<String> {
        let ListLimits {
            table,
            min_score,
            max,
            max_per_technology,
        } = *limits;
        let score = verdict.score_without_feedback();
        if score < min_score {
            return Some(format!(
                "Its score of {score:.2} is under {min_score} ({table}.min_score)"
            ));
        }
        if let Some(lead) = verdict.lead() {
            let holders: Vec<&str> = self
                .listed()
                .filter(|other| {
                    share_lead(verdict, other)
                        && verdict.is_makers_server() == other.is_makers_server()
                })
                .map(|other| other.helper.id.as_str())
                .collect();
            if holders.len() >= max_per_technology {
                let holders = if holders.is_empty() {
                    "no place".to_owned()
                } else {
                    text::series(holders, "and")
                };
                return Some(format!(
                    "{} has {holders} ({table}.max_per_technology)",
                    lead.name
                ));
            }
        }
        if self.listed().count() >= max {
            return Some(format!(
                "The {} went to others ({table}.max)",
                text::count(max, "place")
            ));
        }
        None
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

/// Whether two helpers are most about the same technology.
fn share_lead(a: &Verdict<'_>, b: &Verdict<'_>) -> bool {
    match (a.lead(), b.lead()) {
        (Some(a), Some(b)) => a.id == b.id,
        _ => false,
    }
}
