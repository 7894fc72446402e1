//! What `setup` offers to install, and whether it has been run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::context::Context;
use crate::manifest::{Manifest, ManifestEntry};
use crate::records::changes::{Purpose, Record, RecordFile};
use crate::records::helpers_lock::HelpersLock;
use crate::support::finding::Code;

pub struct Suggestion<'a> {
    pub entry: &'a ManifestEntry,
    /// It is taken unless the user says otherwise.
    pub is_ticked: bool,
}

/// Whether `init` has been run, for this project or for all. A record that cannot be read has been
/// written at some time, and the commands that need it say what is wrong.
pub fn is_set_up(context: &Context) -> bool {
    let Some(folder) = context.env.data_dir() else {
        return false;
    };
    may_have_init(context.record()) || may_have_init(RecordFile::for_user(&folder).load())
}

fn may_have_init(record: Result<Record>) -> bool {
    let Ok(record) = record else {
        return true;
    };
    record
        .entries
        .iter()
        .any(|entry| entry.purpose == Purpose::Init)
}

/// The manifest's suggestions, less those that the lock has, which are for `sync` to restore, and
/// those whose place is held by a link, as to a dependency that is not installed yet.
pub fn suggestions<'a>(context: &Context, manifest: &'a Manifest) -> Result<Vec<Suggestion<'a>>> {
    let lock = HelpersLock::read(&context.repo)?;
    let passed_over = context.record()?.passed_over;
    let mut suggestions = Vec::new();
    for entry in &manifest.suggestions {
        let is_held = manifest.warnings.iter().any(|warning| {
            warning.code == Code::DanglingLink && Path::new(&warning.path).ends_with(&entry.name)
        });
        if !lock.has(&entry.id) && !is_held {
            suggestions.push(Suggestion {
                entry,
                is_ticked: !passed_over.contains(&entry.id)
                    && !entry.from_repository
                    && !entry.needs_input,
            });
        }
    }
    Ok(suggestions)
}

/// Notes that the user has had their turn at what is suggested now, but for what `failed`.
///
/// Installing the best suggestions makes room for the next best, and a second run must not take
/// those unasked.
pub fn pass_over_the_rest(
    context: &Context,
    manifest: &Manifest,
    failed: &BTreeSet<&str>,
) -> Result<()> {
    let file = context.record_file()?;
    let mut transaction = context.transaction()?;
    let mut record = file.load()?;
    for entry in &manifest.suggestions {
        if !failed.contains(entry.id.as_str()) {
            record.passed_over.insert(entry.id.clone());
        }
    }
    file.stage(&record, &mut transaction)?;
    transaction.commit()
}
