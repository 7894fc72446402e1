//! Turns a note on an outcome into a learned entry, which is served with the skill from then on.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::catalog::curate::{self, WikiLayer};
use crate::catalog::library::Helper;
use crate::catalog::wiki;
use crate::config::EditSkills;
use crate::context::Context;
use crate::helper::learned;
use crate::install::upkeep::provenance;
use crate::records::events::{EventKind, Signal};
use crate::records::installs::Installer;
use crate::source::package::Package;
use crate::source::tracked::may_be_tracked;
use crate::source::vet;
use crate::support::{disk, text};

/// An entry is in the prompt whenever its skill is, so it is shorter than the event's texts.
const MAX_NOTE_CHARACTERS: usize = 240;
const MAX_INTENT_CHARACTERS: usize = 80;
const BLANK_PAGE: &str = "---\ntype: skill\n---\n";

/// Adds the entry that `what` makes, if it makes one, and gives the file that took it: the skill's
/// own where that may be edited, else its page in the user's wiki.
pub fn add(context: &Context, skill: &Helper, what: &EventKind) -> Result<Option<PathBuf>> {
    if !context.persists() {
        return Ok(None);
    }
    let Some(entry) = entry_of(what, &context.today()) else {
        return Ok(None);
    };
    // The entry will be served as part of the skill, and no person has read it.
    if let Some(concern) = vet::inspect(&Package::of_text("note", entry.clone())).first() {
        bail!("it {}", concern.message);
    }

    // A skill's file that cannot be changed after all, as for its encoding, leaves it to the page.
    if let Some(file) = editable_file(context, skill)
        && add_entry(context, &file, "", &entry).is_ok()
    {
        return Ok(Some(file.to_path_buf()));
    }
    let page = curate::in_wiki(context, WikiLayer::User, &wiki::place(&skill.id))?;
    add_entry(context, &page, BLANK_PAGE, &entry)?;
    curate::log(context, "learn", &skill.id);
    Ok(Some(page.to_path_buf()))
}

fn add_entry(context: &Context, file: &disk::CheckedPath, blank: &str, entry: &str) -> Result<()> {
    let mut transaction = context.transaction()?;
    transaction.amend(file, blank, |text| learned::with_entry(text, entry))?;
    transaction.commit()
}

/// As in `- [WEAKNESS:2026-01-31] Score 0.40 on "a migration": It forgot the index.`
///
/// Only an outcome with notes makes an entry, and only if it was better or worse than expected.
/// A wrong choice of skill makes none, since the skill's text is not at fault.
fn entry_of(what: &EventKind, date: &str) -> Option<String> {
    let EventKind::Outcome {
        signal,
        score,
        notes: Some(notes),
        intent,
        ..
    } = what
    else {
        return None;
    };
    let label = match signal {
        Signal::Praised => "STRENGTH",
        Signal::UsedAsIs | Signal::WrongSkill => return None,
        Signal::Revised | Signal::Rejected | Signal::RedoneByUser => "WEAKNESS",
    };
    let score = score.or(signal.score())?;
    let task = match intent {
        Some(intent) => format!(" on \"{}\"", without_markup(intent, MAX_INTENT_CHARACTERS)),
        None => String::new(),
    };
    let notes = without_markup(notes, MAX_NOTE_CHARACTERS);
    Some(format!(
        "- [{label}:{date}] Score {score:.2}{task}: {notes}"
    ))
}

/// At most `limit` characters that nothing will act on. A host would run a command in backticks
/// after a `!`, and the wiki would follow a link in double brackets.
fn without_markup(words: &str, limit: usize) -> String {
    let plain = words
        .replace(['`', '"'], "")
        .replace('<', "‹")
        .replace('>', "›")
        .replace("[[", "[")
        .replace("]]", "]");
    text::shorten(&plain, limit).into_owned()
}

/// The skill's main file, if it is the user's own and their config lets kitroute write in it.
fn editable_file(context: &Context, skill: &Helper) -> Option<disk::CheckedPath> {
    let installation = skill.installation.as_ref()?;
    if installation.is_managed() || may_have_publisher(context, skill) {
        return None;
    }
    let file = installation.editable_file(&context.repo).ok()?;
    if file.metadata().ok()?.permissions().readonly() {
        return None;
    }
    let is_allowed = match context.settings.config.feedback.edit_skills {
        EditSkills::Never => false,
        // A private note must never end up in a commit.
        EditSkills::Untracked => !may_be_tracked(context.fetcher(), &file.destination()),
        EditSkills::Tracked => true,
    };
    is_allowed.then_some(file)
}

/// Whether an installer brought the skill from somewhere else. If the records cannot be read, that
/// is assumed, so that someone else's text is never edited by mistake.
fn may_have_publisher(context: &Context, skill: &Helper) -> bool {
    match provenance(context, skill) {
        Ok(None) => false,
        Ok(Some(record)) => {
            record.installer != Installer::Kitroute || !record.origin.source.is_empty()
        }
        Err(_) => true,
    }
}
