//! Writes an offer to disk, or removes an install, and keeps the records in step.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::diff::NAMED_EDITS;
use super::gate::GateVerdict;
use super::lookup::{Copies, find_install};
use super::offer::{Offer, Standing};
use super::swap::swap;
use super::{entries, reviews};
use crate::catalog::curate::log;
use crate::context::Context;
use crate::helper::Kind;
use crate::records::installs::{Install, Installs};
use crate::source::package::Package;
use crate::source::vet;
use crate::support::error::Hinted;
use crate::support::text;

/// What an install, an update or a removal did.
#[derive(Clone, Default, Serialize)]
pub struct Done {
    /// Where the earlier version went.
    pub backup: Option<PathBuf>,
}

/// Carries out `offer`. The caller has had it approved, and the approval is put on record.
pub fn install(context: &Context, offer: &Offer) -> Result<Done> {
    let record_file = entries::record_file(context, offer.project.as_deref())?;
    let _lock = record_file.lock()?;
    let installs = Installs::load(&context.data_folder()?)?;
    let files = files_to_write(offer)?;
    let plan = entries::plan(&record_file.load()?, &offer.id, &offer.entries)?;

    let backup = record_and_write(context, installs, offer, files)?;
    plan.carry_out(&record_file)?;
    if offer.standing != Standing::Present {
        reviews::close(context, &offer.id, &offer.path)?;
    }
    let action = match offer.standing {
        Standing::Update => "update",
        Standing::New | Standing::Present => "add",
    };
    let subject = format!("{} from {}", offer.id, offer.origin);
    log(context, action, &subject);
    Ok(Done { backup })
}

/// None for a server, and if the files are in place already. Fails if those on disk have changed
/// since the offer was made.
fn files_to_write(offer: &Offer) -> Result<Option<&Package>> {
    if !offer.candidate.has_files() {
        return Ok(None);
    }
    let mut hash_on_disk = None;
    if offer.path.exists() {
        let on_disk = Package::read(&offer.path)?;
        if on_disk.digests() == offer.rendered.digests() {
            return Ok(None);
        }
        hash_on_disk = Some(on_disk.hash());
    }
    ensure!(
        hash_on_disk == offer.replaces,
        Hinted::new(
            format!(
                "{}: it changed while kitroute was working on it",
                offer.path.display()
            ),
            "run the command again"
        )
    );
    Ok(Some(&offer.rendered))
}

/// Puts the offer on record and swaps `files` in. Gives the backup of what was there.
fn record_and_write(
    context: &Context,
    mut installs: Installs,
    offer: &Offer,
    files: Option<&Package>,
) -> Result<Option<PathBuf>> {
    let data_folder = context.data_folder()?;
    let install = record_of(context, &installs, offer);

    // The record comes first, so that whatever a kill leaves on disk is known to be kitroute's.
    installs.installs.push(install.clone());
    if offer.gate.verdict == GateVerdict::Asks {
        installs.approved.insert(offer.gate.hash.clone());
    }
    installs.save(&data_folder)?;

    let backup = context.backup_place(&offer.id)?;
    let swapped = match files {
        Some(files) => swap(&offer.path, Some(files), backup),
        None => Ok(None),
    };
    if swapped.is_ok() {
        installs.forget(&install);
        installs.installs.push(install);
    } else {
        installs.installs.pop();
    }
    // The record is saved either way. If both fail, the swap's error is the one that matters.
    let saved = installs.save(&data_folder);
    let backup = swapped?;
    saved?;
    Ok(backup)
}

/// What is to be on record once `offer` is carried out.
fn record_of(context: &Context, installs: &Installs, offer: &Offer) -> Install {
    let earlier = installs
        .visible(&context.repo)
        .into_iter()
        .find(|install| install.path == offer.path && install.id == offer.id);
    if let Some(earlier) = earlier
        && offer.standing == Standing::Present
    {
        return Install {
            hosts: offer.hosts.clone(),
            ..earlier.clone()
        };
    }
    let now = context.env.now().to_string();
    Install {
        id: offer.id.clone(),
        kind: offer.kind,
        project: offer.project.clone(),
        path: offer.path.clone(),
        hosts: offer.hosts.clone(),
        origin: offer.origin.clone(),
        hash: offer.gate.hash.clone(),
        files: offer.rendered.digests(),
        launch: offer.candidate.launch.clone(),
        findings: vet::rules_of(&offer.gate.findings),
        installed_at: earlier
            .map_or(&now, |earlier| &earlier.installed_at)
            .clone(),
        updated_at: now,
    }
}

/// The install that `name` means, if it can be removed without losing anyone's work.
pub fn removable(context: &Context, name: &str, copies: Copies) -> Result<Install> {
    let install = find_install(context, name, copies)?;
    let edited = entries::edited_files(context, &install)?;
    if edited.is_empty() {
        return Ok(install);
    }
    let folder = match install.kind {
        Kind::Skill => install.path.parent(),
        _ => None,
    };
    bail!(Hinted::new(
        format!(
            "{} has been edited ({}), so it stays",
            install.id,
            text::series(edited.iter().take(NAMED_EDITS), "and")
        ),
        format!(
            "if you no longer want it, take it out of {} yourself",
            folder.map_or("there".into(), Path::to_string_lossy)
        )
    ))
}

/// Takes the helper's entries out of the hosts' files, and moves its own files to a backup.
pub fn remove(context: &Context, install: &Install) -> Result<Done> {
    let data_folder = context.data_folder()?;
    let record_file = entries::record_file(context, install.project.as_deref())?;
    let _lock = record_file.lock()?;
    let mut installs = Installs::load(&data_folder)?;
    let backup_place = context.backup_place(&install.id)?;
    ensure!(
        install.edits()?.is_empty(),
        "{} was edited meanwhile, so it stays",
        install.id
    );

    entries::plan(&record_file.load()?, &install.id, &[])?.carry_out(&record_file)?;
    let backup = if install.kind != Kind::Mcp && install.path.exists() {
        swap(&install.path, None, backup_place)?
    } else {
        None
    };
    installs.forget(install);
    installs.save(&data_folder)?;
    reviews::close(context, &install.id, &install.path)?;
    log(context, "remove", &install.id);
    Ok(Done { backup })
}
