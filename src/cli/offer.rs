//! Shows an offer, has it approved, and installs it: the part that `add`, `new`, `update` and
//! `wiki review accept` share.

use anstyle::Style;
use anyhow::{Result, bail};
use serde::Serialize;

use super::consent::{Attempt, Consent};
use super::ui::{self, BAD, BOLD, GOOD, PLAIN, Screen, Ui};
use super::{Status, change, vet};
use crate::context::Context;
use crate::install::approval::{self, Approval, Approver};
use crate::install::{self, Answers, Done, Offer};

/// The list of a helper's files is folded to this many columns.
const FILES_WIDTH: usize = 80;

/// All that the user may have agreed to in advance.
#[derive(clap::Args)]
pub struct InstallConsent {
    /// Answer the gate's questions for the content with this hash; may be repeated
    #[arg(long, value_name = "HASH")]
    approve: Vec<String>,
    /// Replace local edits too. They are kept in a backup
    #[arg(long)]
    discard_edits: bool,
    #[command(flatten)]
    pub consent: Consent,
}

impl InstallConsent {
    /// For a command that never replaces a local edit.
    pub fn keeping_edits(approve: Vec<String>, consent: Consent) -> Self {
        Self {
            approve,
            discard_edits: false,
            consent,
        }
    }

    pub fn answers(&self) -> Answers {
        Answers {
            approve: self.approve.clone(),
            discard_edits: self.discard_edits,
        }
    }
}

/// An offer and what came of it, as `--json` prints them.
#[derive(Serialize)]
pub struct OfferReport<'a> {
    #[serde(flatten)]
    offer: &'a Offer,
    done: bool,
    /// None if no install was attempted. The `backup` key is left out then.
    #[serde(flatten)]
    result: Option<Done>,
}

impl<'a> OfferReport<'a> {
    /// `result` is None if it was not installed.
    pub fn new(offer: &'a Offer, result: Option<Done>) -> Self {
        Self {
            offer,
            done: result.is_some(),
            result,
        }
    }

    pub fn unattempted(offer: &'a Offer) -> Self {
        Self::new(offer, None)
    }
}

/// What came of an offer.
pub struct Outcome<'a> {
    offer: &'a Offer,
    /// None if there was nothing to change.
    attempt: Option<Attempt<'a, Done>>,
}

/// Asks what must be asked, and installs `offer` if the answers allow it.
pub fn try_install<'a>(
    offer: &'a Offer,
    flags: &InstallConsent,
    context: &Context,
    ui: &Ui,
) -> Result<Outcome<'a>> {
    if !offer.has_work() {
        return Ok(Outcome {
            offer,
            attempt: None,
        });
    }
    let answers = flags.answers();
    let approver = approver(&answers, ui.can_ask());
    let mut consent = flags.consent;
    match approval::decide(offer, approver)? {
        Approval::Granted => {}
        // A dry run changes nothing, so it needs nobody's approval.
        _ if consent.dry_run => {}
        Approval::AskPerson => consent.yes = false,
        Approval::Refused(refusal) => {
            ui.tell(|screen| draw(screen, offer));
            bail!(refusal);
        }
    }
    let attempt = consent.run(
        ui,
        move |screen| draw(screen, offer),
        || install::install(context, offer),
    )?;
    Ok(Outcome {
        offer,
        attempt: Some(attempt),
    })
}

pub fn approver(answers: &Answers, is_person: bool) -> Approver<'_> {
    if is_person {
        Approver::Person(answers)
    } else {
        Approver::Script(answers)
    }
}

impl Outcome<'_> {
    pub fn was_up_to_date(&self) -> bool {
        self.attempt.is_none()
    }

    /// Whether the helper is now as it was offered.
    pub fn is_in_place(&self) -> bool {
        self.attempt.as_ref().is_none_or(Attempt::is_done)
    }

    pub fn report(&self) -> OfferReport<'_> {
        let Some(attempt) = &self.attempt else {
            return OfferReport::unattempted(self.offer);
        };
        OfferReport {
            offer: self.offer,
            done: attempt.is_done(),
            result: Some(attempt.result.clone().unwrap_or_default()),
        }
    }

    pub fn show(&self, ui: &Ui) -> Result<Status> {
        ui.show(&self.report(), &[], |screen| self.draw(screen))
    }

    pub fn draw(&self, screen: &mut Screen<'_>) {
        let Some(attempt) = &self.attempt else {
            let Offer { id, path, .. } = self.offer;
            screen.say(&format!("{id} is installed already, in {}", path.display()));
            return;
        };
        attempt.draw(screen, "Done.");
        if let Some(Done { backup: Some(path) }) = &attempt.result {
            screen.say(&format!("The earlier version is in {}", path.display()));
        }
    }
}

/// Draws what carrying out `offer` would do.
pub fn draw(screen: &mut Screen<'_>, offer: &Offer) {
    let remark = if offer.from_repository {
        "defined by this repository's wiki"
    } else {
        ""
    };
    screen.heading(BOLD, &offer.id, remark);
    screen.facts(facts(offer));
    change::draw_steps(screen, &offer.changes);
    if let Some(review) = &offer.review {
        screen.gap();
        screen.diff(&review.diff);
        draw_list(screen, GOOD, "Gained", &review.gained);
        draw_list(screen, BAD, "At risk", &review.risked);
    }
    if !offer.gate.findings.is_empty() {
        vet::draw(screen, "The gate", &offer.gate);
    }
    screen.gap();
    if offer.adopts {
        screen.say("The same files are here already, and will be kept up from that source.");
    }
    for note in &offer.notes {
        screen.say(note);
    }
}

fn facts(offer: &Offer) -> Vec<(&'static str, String)> {
    let mut facts = vec![("from", offer.origin.to_string())];
    if !offer.files.is_empty() {
        facts.push(("to", offer.path.display().to_string()));
        facts.push(("files", ui::fold(&offer.files, FILES_WIDTH)));
    }
    facts.push(("the host starts", offer.launch.clone().unwrap_or_default()));
    facts
}

fn draw_list(screen: &mut Screen<'_>, style: Style, title: &str, items: &[String]) {
    if !items.is_empty() {
        screen.heading(style, title, "");
        screen.table([PLAIN], items.iter().map(|item| [item.clone()]));
    }
}
