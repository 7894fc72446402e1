//! Tells git, on this machine only, to pass over the new files that hold one person's choices.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::plan::SetupPlan;
use crate::context::Context;
use crate::hosts::effect::Effect;
use crate::records::changes::{Purpose, Record, RecordedEdit};
use crate::support::edit::{Action, Edit};
use crate::support::{disk, git_folder};

/// Adds to `plan` a line of git's `info/exclude` for each personal file that kitroute makes.
pub fn keep_out_of_git(context: &Context, plan: &mut SetupPlan, record: &Record) -> Result<()> {
    let repo = &context.repo;
    let Some(tree) = git_folder::work_tree(repo) else {
        return Ok(());
    };
    let Some(common) = git_folder::common_folder(tree) else {
        return Ok(());
    };
    let exclude_file = common.join("info/exclude");
    if disk::escapes(&common, &exclude_file) {
        return Ok(());
    }
    let file_plan = plan.reconcile(record)?;
    let made_files: BTreeSet<&Path> = file_plan.made_files().collect();
    let init_files: BTreeSet<&Path> = record
        .entries
        .iter()
        .filter(|entry| entry.purpose == Purpose::Init)
        .map(|entry| entry.edit.path.as_path())
        .collect();
    let mut lines = BTreeMap::new();
    for entry in &plan.wanted {
        if made_files.contains(entry.edit.path.as_path())
            && entry.edit.path.starts_with(repo)
            && let Some(name) = disk::relative(tree, &entry.edit.path)
            && is_personal(entry, &name, &init_files)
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
fn is_personal(entry: &RecordedEdit, name: &str, init_files: &BTreeSet<&Path>) -> bool {
    if name.contains(".local.") {
        return true;
    }
    entry.purpose == Purpose::Apply && !init_files.contains(entry.edit.path.as_path())
}
