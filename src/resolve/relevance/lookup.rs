//! What the ranker needs to know of the helpers, apart from their text.

use super::stance::Stance;
use super::task::Task;
use super::tuning;
use crate::catalog::slot::Slot;
use crate::resolve::Inputs;

/// What the ranker asks about the helpers that match. The library answers, or for the prompt hook
/// a summary of it that is quicker to load.
pub trait HelperLookup {
    fn name(&self, slot: Slot) -> &str;

    fn is_installed_skill(&self, slot: Slot) -> bool;

    /// The share by which feedback raises or lowers its score.
    fn feedback_bias(&self, slot: Slot) -> f64;

    fn stance(&self, slot: Slot, task: &Task<'_>) -> Stance;
}

impl HelperLookup for Inputs<'_> {
    fn name(&self, slot: Slot) -> &str {
        &self.library.helpers[slot].name
    }

    fn is_installed_skill(&self, slot: Slot) -> bool {
        self.library.helpers[slot].is_installed_skill()
    }

    fn feedback_bias(&self, slot: Slot) -> f64 {
        // In the manifest the weight is added to a score of about a half. Here it is a share, so it
        // is doubled to have the same effect.
        let bias =
            2.0 * self.config.weights.feedback * self.library.helpers[slot].track.feedback_bias;
        bias.max(-tuning::MAX_FEEDBACK_PENALTY)
    }

    fn stance(&self, slot: Slot, task: &Task<'_>) -> Stance {
        Stance::of(
            &self.library.helpers[slot],
            task,
            self.profile,
            self.technologies,
        )
    }
}
