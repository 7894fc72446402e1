//! Tells git, on this machine only, to pass over the new files that hold one person's choices.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::plan::SetupPlan;
use crate::context::Context;
use crate::hosts::effect::Effect;
use crate::records::changes::{Purpose, Record, RecordedEdit};
use crate::support::disk;
use crate::support::edit::{Action, Edit};

/// Adds to `plan` a line of `.git/info/exclude` for each personal file that kitroute makes.
pub fn keep_out_of_git(context: &Context, plan: &mut SetupPlan, record: &Record) -> Result<()> {
    let repo = &context.repo;
    let exclude_file = repo.join(".git/info/exclude");
    if !repo.join(".git").is_dir() || disk::escapes(repo, &exclude_file) {
        return Ok(());
    }
    let file_plan = plan.reconcile(record)?;
    let made_files: BTreeSet<&Path> = file_plan.made_files().collect();
    let mut lines = BTreeMap::new();
    for entry in &plan.wanted {
        if made_files.contains(entry.edit.path.as_path())
            && let Some(name) = disk::relative(repo, &entry.edit.path)
            && is_personal(entry, &name, record)
        {
            let line = RecordedEdit {
                purpose: entry.purpose,
                host: entry.host,
                helpers: Vec::new(),
                effect: Effect::IgnoredByGit,
                reason: name.clone(),
                edit: Edit {
                    path: exclude_file.clone(),
                    action: Action::Line(format!("/{name}")),
                },
            };
            lines.insert((entry.host, name), line);
        }
    }
    plan.wanted.extend(lines.into_values());
    Ok(())
}

/// A file is personal if its name says so, or if only `apply` writes to it. What `init` writes is
/// for the team to commit.
fn is_personal(entry: &RecordedEdit, name: &str, record: &Record) -> bool {
    if name.contains(".local.") {
        return true;
    }
    let is_shared_with_init = record
        .entries
        .iter()
        .any(|other| other.purpose == Purpose::Init && other.edit.path == entry.edit.path);
    entry.purpose == Purpose::Apply && !is_shared_with_init
}
