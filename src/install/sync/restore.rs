//! Turns the differences into a plan: fetches what is missing, and checks it against its lock.

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;

use super::differences::{Differences, Download, Remedy, Verification};
use crate::context::Context;
use crate::install::batch::{Action, Batch};
use crate::install::candidate::{Candidate, Fetched, Restoring};
use crate::install::carry_out::remove;
use crate::install::known::as_candidate;
use crate::install::obtain::{ConfirmContact, SourceHelpers, candidate_in};
use crate::install::offer::Planner;
use crate::install::sources::{Sources, in_parallel};
use crate::install::target::Placement;
use crate::records::installs::Install;
use crate::source::origin::Origin;
use crate::source::snapshot::Snapshot;
use crate::source::vet::Concern;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;

pub struct SyncPlan {
    pub batch: Batch,
    /// The helpers that the lock has dropped, and that nobody has edited.
    pub removals: Vec<Install>,
    pub left: Vec<Left>,
    /// How many helpers are as a lock has them.
    pub matching: usize,
}

/// A difference that stays.
#[derive(Serialize)]
pub struct Left {
    pub id: HelperId,
    pub reason: String,
}

/// `confirm_contact` is called before a host outside `manage.allowed_urls` is contacted.
pub fn plan(
    context: &Context,
    differences: Differences,
    confirm_contact: ConfirmContact<'_>,
) -> Result<SyncPlan> {
    let mut plan = SyncPlan {
        batch: Batch::default(),
        removals: Vec::new(),
        left: Vec::new(),
        matching: differences.matching,
    };
    plan.batch.failures = differences.failures;
    let mut downloads = Vec::new();
    let mut wanted = Vec::new();
    for difference in differences.results {
        let id = difference.id;
        match difference.remedy {
            Remedy::Fetch(download) => match allow(context, &download.origin, confirm_contact) {
                Ok(()) => downloads.push(download),
                Err(error) => plan.batch.fail(id, error),
            },
            Remedy::Link(install, hosts) => {
                let mut candidate = as_candidate(&install);
                if let Ok(candidate) = &mut candidate {
                    candidate.restoring = Some(Restoring::Own);
                }
                let name = id.to_string();
                wanted.push((Fetched { name, candidate }, hosts));
            }
            Remedy::Remove(install) => plan.removals.push(*install),
            Remedy::Leave(reason) => plan.left.push(Left { id, reason }),
            Remedy::Refuse(reason) => plan.batch.fail(id, anyhow!(reason)),
        }
    }

    let sources = Sources::new(context.fetcher());
    wanted.extend(in_parallel(context, downloads, |download| {
        let fetched = Fetched {
            name: download.kind.id(&download.slug).to_string(),
            candidate: fetch(context, &sources, &download),
        };
        (fetched, download.hosts)
    }));
    if !wanted.is_empty() {
        let planner = Planner::new(context, &Placement::default())?;
        for (fetched, hosts) in wanted {
            let placement = Placement { user: false, hosts };
            plan.batch
                .push(&planner, fetched, &placement, Action::Install);
        }
    }
    // An offer may find someone's own copy in a place that the comparison did not look in.
    plan.batch.try_retain(|item| {
        ensure!(
            !item.offer.replaces_local_edits(),
            "it has local edits, and stays"
        );
        Ok(true)
    });
    Ok(plan)
}

fn allow(context: &Context, origin: &Origin, confirm_contact: ConfirmContact<'_>) -> Result<()> {
    if context.restricted_fetcher().allows_origin(origin) {
        return Ok(());
    }
    confirm_contact(origin)
}

fn fetch(context: &Context, sources: &Sources<'_>, download: &Download) -> Result<Candidate> {
    let mut pinned = download.origin.clone();
    if pinned.commit.is_some() {
        pinned.reference.clone_from(&pinned.commit);
    }
    let candidate = sources.read(&pinned, |snapshot, within| {
        read_and_check(context, snapshot, within, download)
    })?;
    ensure!(
        candidate.id() == download.kind.id(&download.slug),
        "its source calls it {}",
        candidate.id()
    );
    Ok(candidate)
}

fn read_and_check(
    context: &Context,
    snapshot: &Snapshot<'_>,
    within: &str,
    download: &Download,
) -> Result<Candidate> {
    if let Verification::Hash(hash) = &download.verification {
        let mut candidate = candidate_in(context, snapshot, within, download.origin.clone())?;
        ensure!(
            candidate.package.hash() == *hash,
            Hinted::new(
                format!("{} does not match the hash in the lock", download.origin),
                format!(
                    "restore the lock from git, or review what is there now with `kitroute update {}`",
                    download.kind.id(&download.slug)
                )
            )
        );
        candidate.restoring = Some(Restoring::Own);
        return Ok(candidate);
    }
    let helpers = SourceHelpers::of(context, snapshot, within, &download.origin)?;
    let mut candidate = helpers.named(&download.slug, Some(download.kind))?;
    candidate.restoring = Some(Restoring::Foreign);
    // That lock pins no commit, so a source that has moved on is usual, and a person may accept it.
    if let Verification::SkillsHash(entry) = &download.verification
        && !entry.hash.is_empty()
        && !entry.is_current(snapshot, &candidate.origin.path, &candidate.package)
    {
        candidate.extra_concern = Some(Concern::ask(
            "changed-since-locked",
            &candidate.package.main,
            "does not match the hash in skills-lock.json",
        ));
    }
    Ok(candidate)
}

impl SyncPlan {
    pub fn has_work(&self) -> bool {
        self.batch.has_work() || !self.removals.is_empty()
    }

    /// The caller has had it approved. What fails joins the batch's failures.
    pub fn carry_out(&mut self, context: &Context) {
        self.batch.carry_out(context);
        for install in std::mem::take(&mut self.removals) {
            match remove(context, &install) {
                Ok(_) => self.removals.push(install),
                Err(error) => self.batch.fail(install.id, error),
            }
        }
    }
}
