//! Shows several offers as one plan, and has them approved: the part that `add`, `sync` and `setup`
//! share.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::offer::{self, InstallConsent, OfferReport};
use super::ui::{self, BAD, BOLD, DIM, GOOD, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::helper::Kind;
use crate::install::approval::{self, Approval};
use crate::install::batch::{Action, Batch, Failure, Item};
use crate::install::{self, GateVerdict, Offer, Standing};
use crate::records::helpers_lock;
use crate::records::installs::whole_helper;
use crate::source::address;
use crate::support::error::{self, NEW_ITEM};
use crate::support::text;

/// A list of helpers is folded to this many columns.
const IDS_WIDTH: usize = 55;

/// A batch, as `--json` prints it.
#[derive(Serialize)]
pub struct BatchReport<'a> {
    results: Vec<OfferReport<'a>>,
    failures: &'a [Failure],
}

impl<'a> BatchReport<'a> {
    pub fn new(batch: &'a Batch) -> Self {
        let report = |item: &'a Item| OfferReport::new(&item.offer, item.done.clone());
        Self {
            results: batch.items.iter().map(report).collect(),
            failures: &batch.failures,
        }
    }
}

/// Takes out what the gate blocks, and what needs a person who is not there or says no. A person is
/// shown each such offer in full.
pub fn approve(batch: &mut Batch, flags: &InstallConsent, may_ask: bool, ui: &Ui) {
    let answers = flags.answers();
    let approver = offer::approver(&answers, may_ask);
    batch.try_retain(|Item { offer, action, .. }| {
        match action {
            Action::Nothing => return Ok(true),
            Action::FileForReview => return offer.gate.refuse_if_blocked().map(|()| true),
            Action::Install => {}
        }
        match approval::decide(offer, approver)? {
            Approval::Granted => Ok(true),
            // A dry run changes nothing, so it needs nobody's approval.
            _ if flags.consent.dry_run => Ok(true),
            Approval::AskPerson => {
                ui.tell(|screen| offer::draw(screen, offer));
                ui.confirm(&format!("Install {} all the same?", offer.id), false)
            }
            Approval::Refused(refusal) => Err(refusal.into()),
        }
    });
}

/// Draws a row for each helper, and what there is to know about it.
pub fn draw_plan(screen: &mut Screen<'_>, batch: &Batch) {
    let installs = offers(batch, Action::Install);
    if !installs.is_empty() {
        let folders = ui::fold(&folders(&installs), IDS_WIDTH);
        let remark = if folders.is_empty() {
            String::new()
        } else {
            format!("in {folders}")
        };
        screen.heading(GOOD, "Install", &remark);
        let rows = installs.iter().map(|offer| {
            let what = match offer.standing {
                Standing::Present if offer.adopts => "follow the copy here",
                Standing::Present => "for more hosts",
                Standing::Update => "another version",
                Standing::New => "",
            };
            [offer.id.to_string(), short_source(offer), what.to_owned()]
        });
        screen.table([BOLD, PLAIN, DIM], rows);
        for offer in installs {
            draw_remarks(screen, offer);
        }
    }
    let waiting = offers(batch, Action::FileForReview);
    if !waiting.is_empty() {
        screen.heading(
            NOTICE,
            "Another version exists",
            "see `kitroute wiki review`",
        );
        let rows = waiting
            .iter()
            .map(|offer| [offer.id.to_string(), short_source(offer)]);
        screen.table([BOLD, PLAIN], rows);
    }
    let present: Vec<_> = offers(batch, Action::Nothing)
        .iter()
        .map(|offer| &offer.id)
        .collect();
    screen.gap();
    if !present.is_empty() {
        let ids = ui::fold(&present, IDS_WIDTH);
        screen.say(&format!("Installed already: {ids}"));
    }
}

fn offers(batch: &Batch, action: Action) -> Vec<&Offer> {
    let items = batch.items.iter().filter(|item| item.action == action);
    items.map(|item| &item.offer).collect()
}

/// The hosts' folders and configs that will change.
fn folders(offers: &[&Offer]) -> Vec<String> {
    let mut folders = BTreeSet::new();
    for offer in offers {
        let links = offer.changes.iter().map(|step| step.path.as_path());
        for path in links.chain([whole_helper(offer.kind, &offer.path)]) {
            let folder = match offer.kind {
                Kind::Mcp => Some(path),
                _ => path.parent(),
            };
            let shown = folder.map(|folder| offer.shown_path(folder));
            folders.extend(shown);
        }
    }
    folders.into_iter().collect()
}

fn short_source(offer: &Offer) -> String {
    let origin = &offer.origin;
    if offer.kind == Kind::Mcp || origin.source.is_empty() {
        return "from its page in the catalog".to_owned();
    }
    let source = origin.source.to_string();
    source.trim_start_matches("https://").to_owned()
}

fn draw_remarks(screen: &mut Screen<'_>, offer: &Offer) {
    let mut remarks = Vec::new();
    if let Some(launch) = &offer.launch {
        remarks.push(format!("The host starts `{launch}`."));
    }
    if offer.gate.verdict == GateVerdict::Asks {
        let rules: BTreeSet<&str> = offer
            .gate
            .findings
            .iter()
            .map(|found| &*found.rule)
            .collect();
        remarks.push(format!(
            "The gate has found: {}.",
            text::series(rules, "and")
        ));
    }
    remarks.extend(offer.notes.iter().cloned());
    if !remarks.is_empty() {
        screen.wrapped(PLAIN, "  ", &format!("{}: {}", offer.id, remarks.join(" ")));
    }
}

/// For the plan that a person is asked about, and for a command that does not end in an error.
pub fn draw_failures(screen: &mut Screen<'_>, failures: &[Failure]) {
    if failures.is_empty() {
        return;
    }
    screen.heading(BAD, "Not installed", "");
    for line in describe(failures) {
        screen.wrapped(PLAIN, "  - ", &address::redact_in(&line));
    }
    screen.gap();
}

/// A line for each cause, with the helpers that it has stopped.
fn describe(failures: &[Failure]) -> Vec<String> {
    let mut by_cause: Vec<(String, Vec<&str>)> = Vec::new();
    for Failure { name, error } in failures {
        let cause = error::inline(error).replace(NEW_ITEM, " ");
        match by_cause.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, names)) => names.push(name),
            None => by_cause.push((cause, vec![name])),
        }
    }
    by_cause
        .iter()
        .map(|(cause, names)| format!("{}: {cause}", names.join(", ")))
        .collect()
}

/// Fails with a list of `failures`, if there are any. `outcome` completes "2 helpers …", as "not
/// installed" does.
pub fn ensure_none(failures: &[Failure], outcome: &str) -> Result<()> {
    ensure!(
        failures.is_empty(),
        "{} {outcome}:{NEW_ITEM}{}",
        text::count(failures.len(), "helper"),
        describe(failures).join(NEW_ITEM)
    );
    Ok(())
}

/// Puts what an earlier release installed in the project's lock, and says so.
pub fn share_earlier_installs(context: &Context, ui: &Ui) -> Result<()> {
    let count = install::share_earlier_installs(context)?;
    if count > 0 {
        let helpers = text::count(count, "earlier install");
        let file = helpers_lock::FILE;
        ui.tell(|screen| screen.say(&format!("{file} now names {helpers} too. Commit it.")));
    }
    Ok(())
}
