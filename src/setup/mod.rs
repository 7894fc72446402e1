//! What `apply`, `init`, `undo` and `dismiss` share: a proposal that is shown first, and then carried out.

pub mod apply;
pub mod harness;
pub mod init;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::context::Kit;
use crate::helper::Host;
use crate::hosts;
use crate::records::changes::{Change, Entry, Plan, Purpose, Record, RecordFile};
use crate::support::finding::Finding;

#[derive(Default, Serialize)]
pub struct Proposal {
    pub changes: Vec<Step>,
    pub costs: Vec<Cost>,
    /// The project's own helpers that could be switched off, each with the reason.
    pub optional: Vec<(String, String)>,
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
    pub wanted: Vec<Entry>,
    #[serde(skip)]
    pub lazy: BTreeSet<Host>,
    #[serde(skip)]
    pub dismissed: Vec<String>,
}

#[derive(Serialize)]
pub struct Step {
    pub change: Change,
    pub host: Option<Host>,
    /// With links resolved: where the bytes really go.
    pub path: PathBuf,
    pub helpers: Vec<String>,
    pub effect: String,
    pub reason: String,
}

/// Estimated tokens of a host's listing of skills and subagents.
#[derive(Serialize)]
pub struct Cost {
    pub host: Host,
    pub before: usize,
    pub after: usize,
    /// The same two, within the host's budget.
    #[serde(skip)]
    pub bills: [hosts::listing::Bill; 2],
}

impl Step {
    pub fn new((change, entry): &(Change, Entry)) -> Self {
        let Entry {
            host,
            helpers,
            effect,
            reason,
            edit,
            ..
        } = entry.clone();
        let is_link = matches!(edit.action, crate::records::changes::Action::Link(_));
        let path = edit
            .path
            .canonicalize()
            .ok()
            .filter(|_| !is_link)
            .unwrap_or(edit.path);
        Self {
            change: *change,
            host,
            path,
            helpers,
            effect,
            reason,
        }
    }
}

impl Proposal {
    pub fn plan(&self, record: &Record) -> Result<Plan> {
        let is_ours = |entry: &Entry| {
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

impl Kit {
    /// Where the records of changes are kept.
    pub fn data_folder(&self) -> Result<PathBuf> {
        self.ensure_persists()?;
        self.env
            .data_dir()
            .context("there is no home folder to keep a record in\nhint: set HOME or XDG_DATA_HOME")
    }

    pub fn record_file(&self) -> Result<RecordFile> {
        Ok(RecordFile::new(&self.data_folder()?, &self.repo))
    }

    /// For reading only: with no home folder, nothing is on record.
    pub fn record(&self) -> Result<Record> {
        self.env.data_dir().map_or(Ok(Record::default()), |folder| {
            RecordFile::new(&folder, &self.repo).load()
        })
    }

    /// `given`, or else the hosts that are on this machine.
    pub fn hosts(&self, given: &[Host]) -> Result<Vec<Host>> {
        let hosts: BTreeSet<Host> = if given.is_empty() {
            hosts::found(&self.env).collect()
        } else {
            given.iter().copied().collect()
        };
        ensure!(
            !hosts.is_empty(),
            "no coding agent was found on this machine\nhint: name one, as in --host claude"
        );
        Ok(hosts.into_iter().collect())
    }

    /// Plans again under the lock, since another run may have been at work since the preview.
    pub fn carry_out(&self, proposal: &Proposal) -> Result<()> {
        let file = self.record_file()?;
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
    pub fn propose_undo(&self, hosts: &[Host], all: bool) -> Result<Proposal> {
        let record = self.record()?;
        let hosts = if hosts.is_empty() {
            hosts::places().into_keys().collect()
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
        let mut proposal = Proposal {
            wanted: kept_for_others(&record, &hosts),
            purposes,
            hosts,
            ..Proposal::default()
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
    pub fn dismiss(&self, name: Option<&str>, undo: bool) -> Result<BTreeSet<String>> {
        let Some(name) = name else {
            return Ok(self.record()?.dismissed);
        };
        let (library, file) = (self.library_naming(name).0, self.record_file()?);
        let _lock = file.lock()?;
        let mut record = file.load()?;
        // A helper that is gone can still be taken off the list.
        let id = if record.dismissed.contains(name) {
            name.to_owned()
        } else {
            library.helpers[library.find(name)?].id.clone()
        };
        if undo {
            ensure!(
                record.dismissed.remove(&id),
                "`{id}` is not dismissed here\nhint: `kitroute dismiss` lists what is"
            );
        } else {
            record.dismissed.insert(id);
        }
        file.save(&record)?;
        Ok(record.dismissed)
    }
}

/// The entries for no one host, if a host other than `hosts` is still set up.
fn kept_for_others(record: &Record, hosts: &[Host]) -> Vec<Entry> {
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
