//! Updates that wait for a person. Each holds the fetched files, so that what is accepted is what
//! was reviewed.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::lookup::meant_by;
use super::offer::{Offer, offer};
use super::target::Placement;
use crate::catalog::curate::log;
use crate::context::Context;
use crate::hosts::Host;
use crate::source::origin::Origin;
use crate::support::disk::{self, CheckedPath};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::transaction::Transaction;
use crate::support::{stored, text};

/// Within the user's data folder.
const FOLDER: &str = "reviews";
/// This many digits of the hash of its path tell apart the copies of a helper in several projects.
const PATH_HASH_DIGITS: usize = 8;

/// A waiting update, as it is stored.
#[derive(Clone, Serialize, Deserialize)]
struct Pending {
    id: HelperId,
    /// None for the user's own folders.
    project: Option<PathBuf>,
    hosts: Vec<Host>,
    created_at: String,
    candidate: Candidate,
}

/// A waiting update, as it is listed.
#[derive(Serialize)]
pub struct Waiting {
    pub id: HelperId,
    pub origin: Origin,
    pub created_at: String,
}

#[derive(Serialize)]
pub struct WaitingList {
    pub results: Vec<Waiting>,
}

/// Keeps an update for a person to review, in place of any earlier one for that copy of the helper.
pub fn file(context: &Context, offer: &Offer) -> Result<()> {
    let pending = Pending {
        id: offer.id.clone(),
        project: offer.project.clone(),
        hosts: offer.hosts.clone(),
        created_at: context.env.now().to_string(),
        candidate: offer.candidate.clone(),
    };
    let file = review_file(context, &offer.id, &offer.path)?;
    stored::check_file(&file)?;
    stored::write(&file, &pending)
}

/// The updates that wait for the user's helpers and for this repository's.
pub fn list(context: &Context) -> Result<WaitingList> {
    let results = read_pending(context)?
        .into_iter()
        .map(|(_, pending)| Waiting {
            id: pending.id,
            origin: pending.candidate.origin,
            created_at: pending.created_at,
        })
        .collect();
    Ok(WaitingList { results })
}

/// Offers the waiting update anew, against the helper as it is now.
pub fn reopen(context: &Context, name: &str) -> Result<Offer> {
    let (_, pending) = find_pending(context, name)?;
    let placement = Placement {
        user: pending.project.is_none(),
        hosts: pending.hosts,
    };
    offer(context, pending.candidate, &placement)
}

/// Discards the waiting update, and gives the id of its helper.
pub fn reject(context: &Context, name: &str) -> Result<HelperId> {
    let (file, pending) = find_pending(context, name)?;
    remove_file(&file)?;
    let subject = format!("{} from {}", pending.id, pending.candidate.origin);
    log(context, "reject", &subject);
    Ok(pending.id)
}

/// Discards a reopened update that has nothing left to change.
pub fn close_if_obsolete(context: &Context, offer: &Offer) -> Result<()> {
    if offer.has_work() {
        return Ok(());
    }
    remove_file(&review_file(context, &offer.id, &offer.path)?)
}

/// Discards the update that waits for the helper at `path`, if there is one.
pub(super) fn close(
    context: &Context,
    id: &HelperId,
    path: &Path,
    transaction: &mut Transaction,
) -> Result<()> {
    transaction.remove(&review_file(context, id, path)?)
}

fn review_file(context: &Context, id: &HelperId, path: &Path) -> Result<CheckedPath> {
    let hash = text::sha256(path.as_os_str().as_encoded_bytes());
    let name = format!("{}-{}.json", text::slug(id), &hash[..PATH_HASH_DIGITS]);
    Ok(disk::trusted(
        context.data_folder()?.join(FOLDER).join(name),
    ))
}

fn remove_file(file: &CheckedPath) -> Result<()> {
    file.remove()
        .with_context(|| format!("{}: not removed", file.display()))
}

/// The user's and this repository's waiting updates, each with its file.
fn read_pending(context: &Context) -> Result<Vec<(CheckedPath, Pending)>> {
    let Some(data_folder) = context.env.data_dir() else {
        return Ok(Vec::new());
    };
    let mut all = Vec::new();
    for file in stored::files(&data_folder.join(FOLDER)) {
        let file = disk::trusted(file);
        let Some(pending) = stored::read::<Pending>(&file)? else {
            continue;
        };
        let project = pending.project.as_ref();
        if project.is_none_or(|project| *project == context.repo) {
            all.push((file, pending));
        }
    }
    Ok(all)
}

fn find_pending(context: &Context, name: &str) -> Result<(CheckedPath, Pending)> {
    let waiting = read_pending(context)?;
    let meant = meant_by(context, name, &waiting, |(_, pending)| {
        (&pending.id, &pending.candidate.origin)
    })?;
    if let Some(&first) = meant.first() {
        return Ok(first.clone());
    }
    bail!(Hinted::new(
        format!("no update of `{name}` is waiting"),
        "`kitroute wiki review` lists those that are"
    ))
}
