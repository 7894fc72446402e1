//! What a reviewer should know of the committed helpers' files: what the gate finds, and which
//! pinned helpers were edited.

use std::collections::BTreeMap;

use super::checkout::Checkout;
use super::contents::{Inspected, finding_name};
use super::lock::Lock;
use super::remark::{CheckReport, Remark, RemarkKind, with_relative_paths};
use crate::records::helpers_lock::{self, HelpersLock};
use crate::source::vet::Level;
use crate::support::error;
use crate::support::ids::HelperId;

impl CheckReport {
    /// What the gate blocks is an error, and what it asks about is a warning. Both are said even if
    /// the manifest has them, since whoever adds a helper also writes the manifest. A note is said
    /// only while it is new.
    pub(super) fn add_gate(&mut self, helpers: &BTreeMap<HelperId, Inspected>, old: Option<&Lock>) {
        // An older manifest has no findings to compare with.
        let old = old.filter(|old| old.contents.is_some());
        for (id, helper) in helpers {
            for concern in &helper.concerns {
                let is_new = old.is_some_and(|old| {
                    let known = old.content(id);
                    known.is_none_or(|known| !known.findings.contains(&finding_name(concern)))
                });
                let (list, verb) = match concern.level {
                    Level::Block => (&mut self.errors, "blocks"),
                    Level::Ask => (&mut self.warnings, "asks about"),
                    Level::Note if is_new => (&mut self.warnings, "has a note on"),
                    Level::Note => continue,
                };
                let mark = if is_new { "new: " } else { "" };
                list.push(Remark {
                    kind: RemarkKind::Gate,
                    message: format!("{mark}the gate {verb} {id}: {concern}"),
                    path: concern.file.clone(),
                    line: Some(concern.line),
                });
            }
        }
    }

    /// Warns of each helper whose files are not those that the lock of helpers pins.
    pub(super) fn add_edits(
        &mut self,
        helpers: &BTreeMap<HelperId, Inspected>,
        checkout: &Checkout<'_>,
    ) {
        let pins = match HelpersLock::read(checkout.repo) {
            Ok(pins) => pins,
            Err(error) => {
                let message = with_relative_paths(&error::inline(&error), checkout.repo);
                let remark = Remark::new(RemarkKind::File, message, helpers_lock::FILE);
                return self.errors.push(remark);
            }
        };
        let sparse_index = checkout.sparse_index();
        for (id, pin) in &pins.helpers {
            if let Some(helper) = helpers.get(id)
                && let Some(digests) = &helper.digests
                && !sparse_index.is_some_and(|index| index.lacks(&helper.content.path))
                && !pin.describes(digests)
            {
                let message = format!(
                    "{id} was edited: its files are not those that {} pins",
                    helpers_lock::FILE
                );
                self.warnings
                    .push(Remark::new(RemarkKind::Pin, message, &helper.main_file));
            }
        }
    }
}
