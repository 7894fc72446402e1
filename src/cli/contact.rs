//! Asks before an unusual address is contacted that only the repository names. A clone is not
//! trusted to choose whom kitroute talks to.

use anyhow::{Result, bail};

use super::consent::Consent;
use super::ui::Ui;
use crate::source::origin::Origin;
use crate::support::error::Hinted;

/// For a source that the repository's wiki names. Only a person can agree.
pub fn confirm_from_wiki(origin: &Origin, ui: &Ui) -> Result<()> {
    let fact = format!("only this repository's wiki says that it comes from {origin}");
    ask(
        &fact,
        "Contact that host?",
        "run this in a terminal, and agree",
        ui,
    )
}

/// For a source that the repository's lock names. `--yes` agrees.
pub fn confirm_from_lock(origin: &Origin, consent: Consent, ui: &Ui) -> Result<()> {
    if consent.yes {
        return Ok(());
    }
    let fact = format!("only this repository names {}", origin.source);
    ask(
        &fact,
        "Contact it?",
        "agree in a terminal, or pass --yes",
        ui,
    )
}

fn ask(fact: &str, question: &str, hint: &'static str, ui: &Ui) -> Result<()> {
    if ui.can_ask() && ui.confirm(&format!("{fact}. {question}"), false)? {
        return Ok(());
    }
    bail!(Hinted::new(
        format!("{fact}, which was not contacted"),
        hint
    ))
}
