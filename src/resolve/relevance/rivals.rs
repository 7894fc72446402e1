//! What the installed skills make of a task as a whole, which is what one match is judged against.

use super::lookup::HelperLookup;
use super::matches::Matches;
use super::stance::Stance;
use super::tuning;
use crate::catalog::slot::with_slots;

/// The scores are in the index's own units.
#[derive(Clone, Copy, Default)]
pub(super) struct Rivals {
    /// How many skills are installed.
    pub(super) count: usize,
    /// The score of words that an unrelated skill gets for this task.
    pub(super) background: f32,
    /// The score that a sure match must reach.
    pub(super) sure_bar: f32,
    /// The score that a candidate must reach.
    pub(super) candidate_bar: f32,
}

impl Rivals {
    pub(super) fn new(matches: &Matches<'_>, helpers: &impl HelperLookup) -> Self {
        let mut rivals = Self::default();
        let mut word_scores = Vec::new();
        for (slot, tally) in with_slots(&matches.tallies) {
            if !helpers.is_installed_skill(slot) {
                continue;
            }
            word_scores.push(tally.word_score.max(0.0));
            if tally.score > rivals.sure_bar {
                rivals.raise_bars(tally.score, &helpers.stance(slot, matches.task));
            }
        }
        rivals.count = word_scores.len();
        let related = tuning::FEWEST_RELATED.max(rivals.count / tuning::SKILLS_PER_RELATED);
        if related < rivals.count {
            let (_, next, _) = word_scores.select_nth_unstable_by(related, |a, b| b.total_cmp(a));
            rivals.background = *next;
        }
        rivals
    }

    fn raise_bars(&mut self, score: f32, stance: &Stance) {
        let share = match stance {
            Stance::Excluded => tuning::SHARE_OF_EXCLUDED,
            _ => tuning::SHARE_OF_BEST,
        };
        self.sure_bar = self.sure_bar.max(share * score);
        self.candidate_bar = self.candidate_bar.max(tuning::CANDIDATE_SHARE * score);
    }
}
