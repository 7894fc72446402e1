//! The limits on an `apply` that nobody watches.

use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::hosts::effect::Effect;
use crate::records::changes::{Change, Record, RecordedEdit};
use crate::setup::plan::SetupPlan;
use crate::support::disk;
use crate::support::edit::Edit;

/// Takes out of `plan` each new entry that would install something, write outside the repository,
/// or put back what the user has removed.
pub fn drop_forbidden(repo: &Path, plan: &mut SetupPlan, record: &Record) -> Result<()> {
    let file_plan = plan.reconcile(record)?;
    let recorded = record.edits();
    let forbidden: FxHashSet<&Edit> = file_plan
        .entries_to(Change::Add)
        .filter(|entry| is_forbidden(repo, entry, &recorded))
        .map(|entry| &entry.edit)
        .collect();
    plan.wanted.retain(|entry| !forbidden.contains(&entry.edit));
    Ok(())
}

fn is_forbidden(repo: &Path, new_entry: &RecordedEdit, recorded: &FxHashSet<&Edit>) -> bool {
    let edit = &new_entry.edit;
    let installs = matches!(new_entry.effect, Effect::Linked | Effect::Converted);
    let links_out = edit
        .path
        .ancestors()
        .any(|path| path.starts_with(repo) && disk::escapes(repo, path));
    // It is on record and yet has to be added, so the user took it out.
    let was_removed = recorded.contains(edit);
    installs || links_out || was_removed
}
