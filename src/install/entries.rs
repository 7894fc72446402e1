//! The links, converted copies and config entries through which hosts see an installed helper.
//!
//! They are kept in the record of changes: the project's, or one for the user's own folders.

use std::path::Path;

use anyhow::Result;

use super::known::as_candidate;
use super::places::{HostEdit, edits_for_any_host};
use crate::context::Context;
use crate::hosts::Host;
use crate::records::changes::{Change, Plan, Purpose, Record, RecordFile, RecordedEdit};
use crate::records::installs::Install;
use crate::support::disk;
use crate::support::ids::HelperId;

/// Stands in for a repository's path in the record of the user's own folders.
const USER_FOLDERS: &str = "~";

/// The record of a project's entries or, with no project, of the user's.
pub fn record_file(context: &Context, project: Option<&Path>) -> Result<RecordFile> {
    Ok(record_file_in(&context.data_folder()?, project))
}

fn record_file_in(data_folder: &Path, project: Option<&Path>) -> RecordFile {
    RecordFile::new(data_folder, project.unwrap_or(Path::new(USER_FOLDERS)))
}

/// The record, with what teammates have committed for `install` taken as its own.
pub fn load(
    context: &Context,
    project: Option<&Path>,
    install: Option<&Install>,
) -> Result<Record> {
    // This only reads, so it works with `persistence` off too.
    let mut record = match context.env.data_dir() {
        Some(folder) => record_file_in(&folder, project).load()?,
        None => Record::default(),
    };
    if let Some(install) = install
        && install.is_shared
        && install.path.exists()
    {
        for found in edits_for_any_host(context, &as_candidate(install)?, &install.path) {
            if disk::in_repo(&context.repo, found.written_path()).is_ok()
                && found.edit.is_in_place()
            {
                record.adopt(recorded(&install.id, found));
            }
        }
    }
    Ok(record)
}

/// The hosts for which the record has an entry of the helper `id`.
pub fn hosts_of(record: &Record, id: &HelperId) -> Vec<Host> {
    let own = record.entries.iter().filter(|entry| belongs_to(entry, id));
    own.filter_map(|entry| entry.host).collect()
}

pub fn recorded(id: &HelperId, HostEdit { host, edit, effect }: HostEdit) -> RecordedEdit {
    RecordedEdit {
        purpose: Purpose::Add,
        host: Some(host),
        helpers: vec![id.clone()],
        effect,
        reason: format!("For {}", host.name()),
        edit,
    }
}

/// Plans to make `wanted` the only entries of the helper `id`.
pub fn plan(record: &Record, id: &HelperId, wanted: &[RecordedEdit]) -> Result<Plan> {
    Plan::new(record, |entry| belongs_to(entry, id), wanted)
}

fn belongs_to(entry: &RecordedEdit, id: &HelperId) -> bool {
    entry.purpose == Purpose::Add && entry.helpers == std::slice::from_ref(id)
}

/// The helper's own edited files, then the hosts' files in which its copy or entry was edited.
pub fn edited_files(context: &Context, install: &Install) -> Result<Vec<String>> {
    let record = load(context, install.project.as_deref(), Some(install))?;
    let written: Vec<RecordedEdit> = record
        .entries
        .iter()
        .filter(|entry| belongs_to(entry, &install.id))
        .cloned()
        .collect();
    // A plan to write the same entries again yields wherever someone has changed one.
    let rewrite = plan(&record, &install.id, &written)?;

    let mut edited = install.edits()?;
    for (change, entry) in &rewrite.steps {
        if *change == Change::Yield {
            let path = &entry.edit.path;
            let relative = disk::relative(&context.repo, path);
            edited.push(relative.unwrap_or_else(|| path.to_string_lossy().into_owned()));
        }
    }
    Ok(edited)
}
