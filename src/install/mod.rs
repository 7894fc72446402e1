//! Installs, updates and removes helpers: obtain a candidate, make an offer of it, and carry that out.

pub mod collection;
pub mod diff;
pub mod gate;
pub mod import;
pub mod manage;
pub mod obtain;
pub mod offer;
pub mod places;
mod products;
pub mod reviews;
pub mod swap;
pub mod upkeep;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use self::gate::{Answers, Gate, GateVerdict};
pub use self::manage::Named;
pub use self::offer::{Offer, Standing};
pub use self::places::Placement;
use self::reviews::close_review;
use self::upkeep::own_install;
pub use self::upkeep::{Edits, Provenance, Upstream};
use crate::catalog::curate::log;
use crate::context::Context;
use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::records::changes::{Change, Plan, Purpose, Record, RecordFile, RecordedEdit};
use crate::records::installs::{Install, Installs};
use crate::source::origin::Origin;
use crate::source::package::Package;
use crate::source::vet;
use crate::support::error::Hinted;

/// What stands for a repository in the record of the user's own files.
const USERS: &str = "~";

/// A helper that has been fetched, and not yet judged.
#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    #[serde(rename = "type")]
    kind: Kind,
    slug: String,
    origin: Origin,
    /// For a server, its command as text.
    package: Package,
    launch: Option<Launch>,
    /// Only the repository's own wiki says where it comes from.
    from_repository: bool,
    notes: Vec<String>,
}

impl Candidate {
    /// As the user's own, with no source to follow, and without another tool's records.
    pub fn adopted(mut self, is_record: impl Fn(&str) -> bool) -> Self {
        self.package.remove(is_record);
        Self {
            origin: Origin::default(),
            ..self
        }
    }
}

/// What an install, an update or a removal did.
#[derive(Default, Serialize)]
pub struct Done {
    /// Where the earlier version went.
    pub backup: Option<PathBuf>,
}

/// The record of the entries in hosts' files, for a project or for the user.
fn record_of(context: &Context, project: Option<&Path>) -> Result<RecordFile> {
    Ok(RecordFile::new(
        &context.data_folder()?,
        project.unwrap_or(Path::new(USERS)),
    ))
}

/// The caller has had the gate's questions answered.
pub fn install(context: &Context, offer: &Offer) -> Result<Done> {
    let (data, file) = (
        context.data_folder()?,
        record_of(context, offer.project.as_deref())?,
    );
    let _lock = file.lock()?;
    let mut installs = Installs::load(&data)?;
    let is_file = offer.kind != Kind::Mcp;
    let on_disk = (is_file && offer.path.exists())
        .then(|| Package::read(&offer.path))
        .transpose()?;
    let is_in_place = on_disk
        .as_ref()
        .is_some_and(|old| old.digests() == offer.rendered.digests());
    ensure!(
        is_in_place || on_disk.as_ref().map(Package::hash) == offer.replaces,
        Hinted::new(
            format!(
                "{}: it changed while kitroute was working on it",
                offer.path.display()
            ),
            "run the command again"
        )
    );
    let plan = plan_of(&file.load()?, &offer.id, &offer.entries)?;

    let now = context.env.now().to_string();
    let earlier = installs
        .visible(&context.repo)
        .into_iter()
        .find(|old| old.path == offer.path && old.id == offer.id)
        .cloned();
    let install = match earlier {
        Some(earlier) if offer.standing == Standing::Present => Install {
            hosts: offer.hosts.clone(),
            ..earlier
        },
        earlier => Install {
            id: offer.id.clone(),
            kind: offer.kind,
            project: offer.project.clone(),
            path: offer.path.clone(),
            hosts: offer.hosts.clone(),
            origin: offer.candidate.origin.clone(),
            hash: offer.gate.hash.clone(),
            files: offer.rendered.digests(),
            launch: offer.candidate.launch.clone(),
            findings: vet::rules_of(&offer.gate.findings),
            installed_at: earlier.map_or_else(|| now.clone(), |earlier| earlier.installed_at),
            updated_at: now,
        },
    };
    // The record comes first, so that whatever a kill leaves on disk is known to be kitroute's.
    installs.installs.push(install.clone());
    installs
        .approved
        .extend((offer.gate.verdict == GateVerdict::Asks).then(|| offer.gate.hash.clone()));
    installs.save(&data)?;
    let backup = context.backup_place(&offer.id)?;
    let swapped = if is_file && !is_in_place {
        swap::swap(&offer.path, Some(&offer.rendered), &backup)
    } else {
        Ok(false)
    };
    if swapped.is_err() {
        installs.installs.pop();
    } else {
        installs
            .installs
            .retain(|other| !other.is_same_place(&install));
        installs.installs.push(install);
    }
    let saved = installs.save(&data);
    let backup = swapped?.then_some(backup);
    saved?;
    plan.carry_out(&file)?;
    if offer.standing != Standing::Present {
        close_review(context, &offer.id, &offer.path)?;
    }
    log(
        context,
        if offer.standing == Standing::Update {
            "update"
        } else {
            "add"
        },
        &format!("{} from {}", offer.id, offer.candidate.origin),
    );
    Ok(Done { backup })
}

/// The install that `name` means, if it can be removed without losing anyone's work.
pub fn removable(context: &Context, name: &str, only_users: bool) -> Result<Install> {
    let install = own_install(context, name, only_users)?;
    let edits = edits_of(context, &install)?;
    ensure!(
        edits.is_empty(),
        Hinted::new(
            format!(
                "{} has been edited ({}), so it stays",
                install.id,
                crate::support::text::series(edits.iter().take(5), "and")
            ),
            format!(
                "if you no longer want it, take it out of {} yourself",
                install
                    .path
                    .parent()
                    .filter(|_| install.kind == Kind::Skill)
                    .map_or("there".into(), Path::to_string_lossy)
            )
        )
    );
    Ok(install)
}

/// Its own edited files, and the hosts' files in which its copy or its entry has been edited.
fn edits_of(context: &Context, install: &Install) -> Result<Vec<String>> {
    let file = context.env.data_dir().map(|folder| {
        RecordFile::new(
            &folder,
            install.project.as_deref().unwrap_or(Path::new(USERS)),
        )
    });
    let record = file.map_or(Ok(Record::default()), |file| file.load())?;
    let written: Vec<RecordedEdit> = record
        .entries
        .iter()
        .filter(|entry| is_for(entry, &install.id))
        .cloned()
        .collect();
    let steps = plan_of(&record, &install.id, &written)?
        .steps
        .into_iter()
        .filter(|(change, _)| *change == Change::Yield);
    let name = |path: PathBuf| {
        crate::support::disk::relative(&context.repo, &path)
            .unwrap_or_else(|| path.to_string_lossy().into_owned())
    };
    Ok(install
        .edits()?
        .into_iter()
        .chain(steps.map(|(_, entry)| name(entry.edit.path)))
        .collect())
}

pub fn remove(context: &Context, install: &Install) -> Result<Done> {
    let (data, file) = (
        context.data_folder()?,
        record_of(context, install.project.as_deref())?,
    );
    let _lock = file.lock()?;
    let (mut installs, backup) = (Installs::load(&data)?, context.backup_place(&install.id)?);
    ensure!(
        install.edits()?.is_empty(),
        "{} was edited meanwhile, so it stays",
        install.id
    );
    plan_of(&file.load()?, &install.id, &[])?.carry_out(&file)?;
    let is_moved = install.kind != Kind::Mcp
        && install.path.exists()
        && swap::swap(&install.path, None, &backup)?;
    installs
        .installs
        .retain(|other| !other.is_same_place(install));
    installs.save(&data)?;
    close_review(context, &install.id, &install.path)?;
    log(context, "remove", &install.id);
    Ok(Done {
        backup: is_moved.then_some(backup),
    })
}

fn is_for(entry: &RecordedEdit, id: &str) -> bool {
    entry.purpose == Purpose::Add && entry.helpers == [id]
}

/// Makes `wanted` the only links, copies and config entries of one helper.
fn plan_of(record: &Record, id: &str, wanted: &[RecordedEdit]) -> Result<Plan> {
    Plan::new(record, |entry| is_for(entry, id), wanted)
}
