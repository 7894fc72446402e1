//! Turns a note on an outcome into a learned entry, and serves it with the skill.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use crate::catalog::curate::{WikiLayer, in_wiki, log};
use crate::catalog::library::Helper;
use crate::catalog::wiki;
use crate::config::EditSkills;
use crate::context::Context;
use crate::helper::learned;
use crate::install::upkeep::provenance;
use crate::records::events::{Signal, What};
use crate::source::package::Package;
use crate::source::vet;
use crate::support::{disk, text};

const NOTE_CHARACTERS: usize = 240;

/// Gives the file that took the entry, if the outcome makes one.
pub fn note(context: &Context, skill: &Helper, what: &What) -> Result<Option<PathBuf>> {
    let What::Outcome {
        signal,
        score,
        notes: Some(notes),
        intent,
        ..
    } = what
    else {
        return Ok(None);
    };
    if *signal == Signal::UsedAsIs || !context.persists() {
        return Ok(None);
    }
    // A host would run `!` with backticks, and the wiki would follow a link.
    let plain = |words: &str, limit| {
        text::shorten(
            &words
                .replace(['`', '"'], "")
                .replace('<', "‹")
                .replace('>', "›")
                .replace("[[", "[")
                .replace("]]", "]"),
            limit,
        )
        .into_owned()
    };
    let entry = format!(
        "- [{}:{}] Score {:.2}{}: {}",
        if *signal == Signal::Praised {
            "STRENGTH"
        } else {
            "WEAKNESS"
        },
        context.today(),
        score.unwrap_or(signal.score()),
        intent
            .as_ref()
            .map(|intent| format!(" on \"{}\"", plain(intent, 80)))
            .unwrap_or_default(),
        plain(notes, NOTE_CHARACTERS),
    );
    // It is served as part of the skill from now on, and no person has read it.
    let objection = vet::inspect(&Package::of_text("note", entry.clone()))
        .into_iter()
        .next();
    objection
        .into_iter()
        .try_for_each(|concern| anyhow::bail!("it {}", concern.message))?;

    let _lock = context.record_file()?.lock()?;
    let add = |text: &str| learned::with(text, &entry);
    let own_file = skill
        .installation
        .as_ref()
        .map(|installation| &installation.path)
        .filter(|file| is_editable(context, skill, file));
    if let Some(file) = own_file.filter(|file| disk::amend(file, "", add).is_ok()) {
        return Ok(Some(file.clone()));
    }
    let page = in_wiki(context, WikiLayer::User, &wiki::place(&skill.id))?;
    disk::amend(&page, "---\ntype: skill\n---\n", add)
        .with_context(|| format!("{}: not written", page.display()))?;
    log(context, "learn", &skill.id);
    Ok(Some(page))
}

/// Whether a skill is the user's own, to write in.
fn is_editable(context: &Context, skill: &Helper, file: &Path) -> bool {
    let is_managed = skill
        .installation
        .as_ref()
        .is_some_and(|installation| installation.is_managed())
        || !provenance(context, skill).is_ok_and(|known| {
            known
                .is_none_or(|known| known.installer == "kitroute" && known.origin.source.is_empty())
        });
    let is_writable = file
        .metadata()
        .is_ok_and(|metadata| !metadata.permissions().readonly());
    !is_managed
        && is_writable
        && match context.settings.config.feedback.edit_skills {
            EditSkills::Never => false,
            EditSkills::Untracked => !is_tracked(context, file),
            EditSkills::Tracked => true,
        }
}

/// In doubt, it is.
fn is_tracked(context: &Context, file: &Path) -> bool {
    let Ok(real) = file.canonicalize() else {
        return true;
    };
    let Some(root) = real.ancestors().find(|folder| folder.join(".git").exists()) else {
        return false;
    };
    let listed = context.fetcher().program("git").run(
        root,
        &[
            "-c",
            "core.fsmonitor=false",
            "ls-files",
            "--",
            &disk::relative(root, &real).unwrap_or_default(),
        ],
    );
    !listed.is_ok_and(|listed| listed.is_empty())
}
