//! Which of the waiting contenders gets the next place.

use super::round::{Round, share_lead};
use crate::catalog::slot::Slot;
use crate::helper::Kind;
use crate::resolve::eligibility::is_pinned;
use crate::resolve::outcome::Outcome;
use crate::resolve::verdict::Verdict;
use crate::technology::Category;

/// A score is multiplied by this for each helper that is already chosen for the same technology.
const REPEAT_DISCOUNT: f64 = 0.75;

// These are added to a score. They are further apart than any two scores, so each class of helpers
// comes before the next.
const PINNED_PRIORITY: f64 = 8.0;
const TASK_PRIORITY: f64 = 6.0;
const FIRST_FOR_PRIMARY_PRIORITY: f64 = 4.0;
const MAKERS_SERVER_PRIORITY: f64 = 2.0;
const SUBAGENT_PRIORITY: f64 = -2.0;

impl<'a> Round<'_, 'a> {
    /// The contender with the highest priority; of equals, the first in the library.
    pub(super) fn winner(&self, waiting: &[Slot]) -> Option<Slot> {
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
        let repeats = self
            .all_chosen()
            .filter(|other| share_lead(verdict, other))
            .count();
        class + verdict.score * REPEAT_DISCOUNT.powi(repeats as i32)
    }

    /// Whether it is a skill for a primary technology that has none yet. One for FastAPI with Redis
    /// is FastAPI's too, but no library's skill stands in for its language's.
    fn is_first_for_primary(&self, verdict: &Verdict<'a>) -> bool {
        if verdict.helper.kind != Kind::Skill {
            return false;
        }
        for (place, served) in verdict.serves.iter().enumerate() {
            let is_subject = place == 0 || served.category != Category::Language;
            if is_subject && served.primary && !self.has_skill_for(&served.id) {
                return true;
            }
        }
        false
    }

    fn has_skill_for(&self, technology: &str) -> bool {
        self.all_chosen()
            .any(|other| other.helper.kind == Kind::Skill && other.serves_technology(technology))
    }
}
