//! Takes back what `apply` or `init` wrote.

use anyhow::Result;

use super::plan::{SetupPlan, record_file};
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::setup::Scope;
use crate::records::changes::{Purpose, Record, RecordedEdit};

#[derive(Clone, Copy)]
pub enum UndoScope {
    /// What `apply` wrote or, where nothing is applied, what `init` wrote.
    Latest,
    /// What both wrote.
    All,
    /// What `init --user` wrote.
    User,
}

/// With no `hosts`, the plan is for every host.
pub fn plan_undo(context: &Context, hosts: &[Host], scope: UndoScope) -> Result<SetupPlan> {
    let (owner, record) = match scope {
        UndoScope::User => (Scope::User, record_file(context, Scope::User)?.load()?),
        UndoScope::Latest | UndoScope::All => (Scope::Project, context.record()?),
    };
    let hosts = if hosts.is_empty() {
        Host::all().collect()
    } else {
        hosts.to_vec()
    };
    let is_applied = hosts_of(&record, Purpose::Apply).any(|host| hosts.contains(&host));
    let purposes = match scope {
        UndoScope::All => vec![Purpose::Apply, Purpose::Init],
        UndoScope::Latest if is_applied => vec![Purpose::Apply],
        UndoScope::Latest | UndoScope::User => vec![Purpose::Init],
    };
    let has_other_hosts = hosts_of(&record, Purpose::Init).any(|host| !hosts.contains(&host));
    let wanted = if has_other_hosts {
        shared_entries(&record, &purposes)
    } else {
        Vec::new()
    };
    let mut plan = SetupPlan {
        purposes,
        hosts,
        wanted,
        scope: owner,
        ..SetupPlan::default()
    };
    plan.preview(context, &record)?;
    // Entries that the user has removed by hand must leave the record too, or `undo` would never
    // get past them to what `init` wrote.
    plan.has_work |= is_applied;
    if owner == Scope::Project && !plan.has_work && is_set_up_for_user(context) {
        let note = "kitroute is set up for every project; `kitroute undo --user` takes that back.";
        plan.notes.push(note.to_owned());
    }
    Ok(plan)
}

/// A record that cannot be read is for `undo --user` to report.
fn is_set_up_for_user(context: &Context) -> bool {
    record_file(context, Scope::User)
        .and_then(|file| file.load())
        .is_ok_and(|record| !record.entries.is_empty())
}

/// The host of each entry that one command has on record.
fn hosts_of(record: &Record, purpose: Purpose) -> impl Iterator<Item = Host> {
    record
        .entries
        .iter()
        .filter(move |entry| entry.purpose == purpose)
        .filter_map(|entry| entry.host)
}

/// The entries that belong to no one host. They stay for as long as any host is set up.
fn shared_entries(record: &Record, purposes: &[Purpose]) -> Vec<RecordedEdit> {
    record
        .entries
        .iter()
        .filter(|entry| entry.host.is_none() && purposes.contains(&entry.purpose))
        .cloned()
        .collect()
}
