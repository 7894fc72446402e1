//! The one flow of every command that changes something: preview, confirm, run, and say how it
//! went.

use anyhow::{Result, ensure};

use super::ui::{Screen, Ui};
use crate::support::error::Hinted;

pub const NOTHING_CHANGED: &str = "Nothing was changed.";

#[derive(Clone, Copy, clap::Args)]
pub struct Consent {
    /// Do it without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

type Preview<'a> = Box<dyn Fn(&mut Screen<'_>) + 'a>;

/// How a change went.
pub struct Attempt<'a, T> {
    /// What carrying it out gave. None after a dry run or a refusal.
    pub result: Option<T>,
    /// The preview, unless the user has already seen it above the question.
    unseen_preview: Option<Preview<'a>>,
}

impl Consent {
    /// Calls `carry_out` if the flags or the user agree to it. The user is asked below `preview`.
    pub fn run<'a, T>(
        self,
        ui: &Ui,
        preview: impl Fn(&mut Screen<'_>) + 'a,
        carry_out: impl FnOnce() -> Result<T>,
    ) -> Result<Attempt<'a, T>> {
        let result = if self.agrees(ui, &preview)? {
            Some(carry_out()?)
        } else {
            None
        };
        let unseen_preview: Option<Preview<'a>> = if self.asks() {
            None
        } else {
            Some(Box::new(preview))
        };
        Ok(Attempt {
            result,
            unseen_preview,
        })
    }

    /// Whether the flags leave it to the user, who is then shown the plan first.
    pub fn asks(self) -> bool {
        !self.yes && !self.dry_run
    }

    /// Whether to go ahead. If the flags do not say, the user is asked below `preview`.
    pub fn agrees(self, ui: &Ui, preview: impl FnOnce(&mut Screen<'_>)) -> Result<bool> {
        if !self.asks() {
            return Ok(!self.dry_run);
        }
        ui.tell(preview);
        ensure!(
            ui.can_ask(),
            Hinted::new(
                "nothing was changed, since there is no terminal to ask in",
                "pass --yes to go ahead, or --dry-run to only look"
            )
        );
        ui.confirm("Go ahead?", false)
    }
}

impl<T> Attempt<'_, T> {
    pub fn is_done(&self) -> bool {
        self.result.is_some()
    }

    /// Draws the preview if the user has not seen it, and then `done` or that nothing was changed.
    pub fn draw(&self, screen: &mut Screen<'_>, done: &str) {
        if let Some(preview) = &self.unseen_preview {
            preview(screen);
        }
        screen.say(if self.is_done() {
            done
        } else {
            NOTHING_CHANGED
        });
    }
}
