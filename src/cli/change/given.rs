//! Asking for consent without running the change.

use anyhow::{Result, bail};

use crate::cli::confirm::Consent;
use crate::cli::ui::{Screen, Ui};
use crate::support::error::Hinted;

impl Consent {
    /// Whether to go ahead, and whether `plan` was shown in order to ask.
    pub fn given(self, ui: &Ui, plan: impl FnOnce(&mut Screen<'_>)) -> Result<(bool, bool)> {
        if self.dry_run || self.yes {
            return Ok((!self.dry_run, false));
        }
        ui.tell(plan);
        if !ui.can_ask() {
            bail!(Hinted::new(
                "nothing was changed, since there is no terminal to ask in",
                "pass --yes to go ahead, or --dry-run to only look"
            ));
        }
        Ok((ui.confirm("Go ahead?", false)?, true))
    }
}
