//! Writes an offer to disk, or removes an install, and keeps the records in step.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;

use super::candidate::Restoring;
use super::diff::NAMED_EDITS;
use super::gate::GateVerdict;
use super::lookup::{Copies, find_install};
use super::offer::Offer;
use super::standing::Standing;
use super::{entries, reviews};
use crate::catalog::curate::log;
use crate::context::Context;
use crate::helper::Kind;
use crate::records::helpers_lock::HelpersLock;
use crate::records::installs::{Install, Installs, whole_helper};
use crate::source::package::Package;
use crate::source::vet;
use crate::support::disk::{self, Access, CheckedPath};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;
use crate::support::transaction::Transaction;

/// What an install, an update or a removal did.
#[derive(Clone, Default, Serialize)]
pub struct Done {
    /// Where the earlier version went.
    pub backup: Option<PathBuf>,
}

/// Carries out `offer`. The caller has had it approved, and the approval is put on record.
pub fn install(context: &Context, offer: &Offer) -> Result<Done> {
    let record_file = entries::record_file(context, offer.project.as_deref())?;
    let data_folder = context.data_folder()?;
    let mut transaction = context.transaction()?;
    let check = |path: &Path| check_path(context, offer.project.as_deref(), path);

    let mut backup = None;
    if let Some(files) = files_to_write(offer)? {
        let place = check(whole_helper(offer.kind, &offer.path))?;
        backup = back_up(context, &offer.id, &place, &mut transaction)?;
        stage_files(offer.kind, files, &place, &mut transaction)?;
    }
    let record = entries::load(context, offer.project.as_deref(), offer.earlier.as_ref())?;
    let plan = entries::plan(&record, &offer.id, &offer.entries)?;
    plan.stage(&record_file, &check, &mut transaction)?;

    let mut installs = Installs::load(&data_folder)?;
    let restoring = offer.candidate.restoring;
    let mut install = record_of(context, offer);
    if restoring.is_none() && install.project.is_some() {
        let mut lock = HelpersLock::read(&context.repo)?;
        install.is_shared = lock.record(&install);
        lock.stage(&context.repo, &mut transaction)?;
    }
    if restoring != Some(Restoring::Foreign) {
        installs.forget(&install);
        installs.installs.push(install);
    }
    if offer.gate.verdict == GateVerdict::Asks {
        installs.approved.insert(offer.gate.hash.clone());
    }
    installs.stage(&data_folder, &mut transaction)?;
    if offer.standing != Standing::Present {
        reviews::close(context, &offer.id, &offer.path, &mut transaction)?;
    }
    transaction.commit()?;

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

/// No link leads what is installed for a project out of it.
fn check_path(context: &Context, project: Option<&Path>, path: &Path) -> Result<CheckedPath> {
    match project {
        Some(_) => Ok(disk::checked(&context.repo, path)?),
        None => Ok(disk::trusted(path)),
    }
}

/// Keeps a copy of what is at `place`, if anything is, and gives the folder that will hold it.
fn back_up(
    context: &Context,
    id: &HelperId,
    place: &CheckedPath,
    transaction: &mut Transaction,
) -> Result<Option<PathBuf>> {
    if !place.exists() {
        return Ok(None);
    }
    let name = place.file_name().unwrap_or_default();
    let backup = context.backup_place(id)?;
    transaction.copy(place, &disk::trusted(backup.join(name)))?;
    Ok(Some(backup))
}

/// A skill's folder is replaced as a whole. A subagent's package has one file.
fn stage_files(
    kind: Kind,
    files: &Package,
    place: &CheckedPath,
    transaction: &mut Transaction,
) -> Result<()> {
    if kind == Kind::Skill {
        let files = files.clone();
        return transaction.write_folder(place, move |folder| files.write(folder));
    }
    let file = files.files().values().next().context("it has no file")?;
    transaction.write(place, file.bytes.clone(), Access::Shared)
}

/// What is to be on record once `offer` is carried out.
fn record_of(context: &Context, offer: &Offer) -> Install {
    let earlier = offer.earlier.as_ref();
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
        installed_at: match earlier {
            Some(earlier) if !earlier.from_lock => earlier.installed_at.clone(),
            _ => now.clone(),
        },
        updated_at: now,
        is_shared: offer.candidate.restoring.is_some(),
        from_lock: false,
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
    let mut transaction = context.transaction()?;
    let mut installs = Installs::load(&data_folder)?;
    ensure!(
        install.edits()?.is_empty(),
        "{} was edited meanwhile, so it stays",
        install.id
    );

    let check = |path: &Path| check_path(context, install.project.as_deref(), path);
    let record = entries::load(context, install.project.as_deref(), Some(install))?;
    let plan = entries::plan(&record, &install.id, &[])?;
    plan.stage(&record_file, &check, &mut transaction)?;
    let mut backup = None;
    if install.kind != Kind::Mcp && install.path.exists() {
        let place = check(whole_helper(install.kind, &install.path))?;
        backup = back_up(context, &install.id, &place, &mut transaction)?;
        transaction.remove(&place)?;
    }
    if install.project.is_some() {
        let mut lock = HelpersLock::read(&context.repo)?;
        if lock.helpers.remove(&install.id).is_some() {
            lock.stage(&context.repo, &mut transaction)?;
        }
    }
    installs.forget(install);
    installs.stage(&data_folder, &mut transaction)?;
    reviews::close(context, &install.id, &install.path, &mut transaction)?;
    transaction.commit()?;
    log(context, "remove", &install.id);
    Ok(Done { backup })
}
