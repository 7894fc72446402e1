//! What `apply`, `init`, `undo` and `dismiss` share: a proposal that is shown first, and then carried out.

pub mod apply;
pub mod doctor;
pub mod harness;
pub mod init;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::catalog;
use crate::context::Context;
use crate::hosts::{self, Host};
use crate::records::changes::step::Step;
use crate::records::changes::{Plan, Purpose, Record, RecordedEdit};
use crate::support::error::Hinted;
use crate::support::finding::Finding;
use crate::support::ids::HelperId;

#[derive(Default, Serialize)]
pub struct SetupPlan {
    pub changes: Vec<Step>,
    pub costs: Vec<Cost>,
    /// The project's own helpers that could be switched off, each with the reason.
    pub optional: Vec<(HelperId, String)>,
    pub notes: Vec<String>,
    pub warnings: Vec<Finding>,
    #[serde(skip)]
    pub has_work: bool,
    /// The entries that it replaces: those for these commands, and for these hosts or none.
    #[serde(skip)]
    pub purposes: Vec<Purpose>,
    #[serde(skip)]
    pub hosts: Vec<Host>,
    #[serde(skip)]
    pub wanted: Vec<RecordedEdit>,
    #[serde(skip)]
    pub lazy: BTreeSet<Host>,
    #[serde(skip)]
    pub dismissed: Vec<HelperId>,
}

/// Estimated tokens of a host's listing of skills and subagents.
#[derive(Serialize)]
pub struct Cost {
    pub host: Host,
    pub before: usize,
    pub after: usize,
    /// The same two, within the host's budget.
    #[serde(skip)]
    pub bills: [hosts::listing::ListingCost; 2],
}

impl SetupPlan {
    pub fn plan(&self, record: &Record) -> Result<Plan> {
        let is_ours = |entry: &RecordedEdit| {
            self.purposes.contains(&entry.purpose)
                && entry.host.is_none_or(|host| self.hosts.contains(&host))
        };
        Plan::new(record, is_ours, &self.wanted)
    }

    /// Fills in what would change.
    pub fn preview(&mut self, record: &Record) -> Result<Plan> {
        let plan = self.plan(record)?;
        self.has_work = !plan.is_empty()
            || self
                .dismissed
                .iter()
                .any(|id| !record.dismissed.contains(id));
        self.changes = plan.steps.iter().map(Step::new).collect();
        Ok(plan)
    }
}

/// Plans again under the lock, since another run may have been at work since the preview.
pub fn carry_out(context: &Context, proposal: &SetupPlan) -> Result<()> {
    let file = context.record_file()?;
    let _lock = file.lock()?;
    let mut record = file.load()?;
    record.dismissed.extend(proposal.dismissed.iter().cloned());
    if proposal.purposes.contains(&Purpose::Apply) {
        record.lazy.retain(|host| !proposal.hosts.contains(host));
        record.lazy.extend(&proposal.lazy);
    }
    proposal.plan(&record)?.carry_out(&file)
}

/// Takes back `apply`; where nothing is applied, or with `all`, `init`.
pub fn propose_undo(context: &Context, hosts: &[Host], all: bool) -> Result<SetupPlan> {
    let record = context.record()?;
    let hosts = if hosts.is_empty() {
        Host::all().collect()
    } else {
        hosts.to_vec()
    };
    let is_applied = record.entries.iter().any(|entry| {
        entry.purpose == Purpose::Apply && entry.host.is_some_and(|host| hosts.contains(&host))
    });
    let purposes = match (all, is_applied) {
        (true, _) => vec![Purpose::Apply, Purpose::Init],
        (false, true) => vec![Purpose::Apply],
        (false, false) => vec![Purpose::Init],
    };
    let mut proposal = SetupPlan {
        wanted: kept_for_others(&record, &hosts),
        purposes,
        hosts,
        ..SetupPlan::default()
    };
    proposal
        .wanted
        .retain(|entry| proposal.purposes.contains(&entry.purpose));
    proposal.preview(&record)?;
    // Entries that the user has removed by hand must leave the record too, or `undo` would never get past them.
    proposal.has_work |= is_applied;
    Ok(proposal)
}

/// Stops or, with `undo`, resumes a recommendation here. Gives all that are stopped.
pub fn dismiss(context: &Context, name: Option<&str>, undo: bool) -> Result<BTreeSet<HelperId>> {
    let Some(name) = name else {
        return Ok(context.record()?.dismissed);
    };
    let (library, file) = (
        catalog::library_naming(context, name),
        context.record_file()?,
    );
    let _lock = file.lock()?;
    let mut record = file.load()?;
    // A helper that is gone can still be taken off the list.
    let id = if record.dismissed.contains(name) {
        HelperId::new(name)
    } else {
        library.find(name)?.id.clone()
    };
    if undo {
        ensure!(
            record.dismissed.remove(&id),
            Hinted::new(
                format!("`{id}` is not dismissed here"),
                "`kitroute dismiss` lists what is"
            )
        );
    } else {
        record.dismissed.insert(id);
    }
    file.save(&record)?;
    Ok(record.dismissed)
}

/// The entries for no one host, if a host other than `hosts` is still set up.
fn kept_for_others(record: &Record, hosts: &[Host]) -> Vec<RecordedEdit> {
    let has_others = record.entries.iter().any(|entry| {
        entry.purpose == Purpose::Init && entry.host.is_some_and(|host| !hosts.contains(&host))
    });
    record
        .entries
        .iter()
        .filter(|entry| has_others && entry.host.is_none())
        .cloned()
        .collect()
}
