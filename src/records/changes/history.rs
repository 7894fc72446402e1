//! What it takes to put one file back as it was.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::hosts;
use crate::support::edit::contents::Contents;
use crate::support::text;

/// No copy is kept of a larger file, since every command reads the record. Such a file holds a
/// host's history, and so would count as edited by its next session anyway.
const MAX_ORIGINAL_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileHistory {
    pub original: Contents,
    /// Someone else has changed the file since, so going back to `original` would lose their work.
    pub is_edited: bool,
    /// The hashes of what the file holds if nobody has: before the last write, and after it.
    expected: Vec<String>,
    /// The tables and lists that exist only to hold kitroute's entries.
    pub made_keys: BTreeSet<Vec<String>>,
    /// The folders that exist only to hold the file.
    pub made_folders: Vec<PathBuf>,
}

impl FileHistory {
    /// The history of a file that kitroute has not changed yet.
    pub fn begin(path: &Path, current: &Contents) -> Self {
        let made_folders = path
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.exists())
            .map(Path::to_owned)
            .collect();
        let is_large = matches!(current, Contents::Text(text) if text.len() > MAX_ORIGINAL_BYTES);
        let original = if is_large {
            Contents::Other
        } else {
            current.clone()
        };
        Self {
            expected: vec![hash(&original)],
            original,
            is_edited: is_large,
            made_keys: BTreeSet::new(),
            made_folders,
        }
    }

    /// Marks the file as edited if it no longer holds what kitroute left in it.
    pub fn detect_edit(&mut self, current: &Contents) {
        self.is_edited = self.is_edited || !self.expected.contains(&hash(current));
    }

    /// Both contents count as unedited from now on, since a user may put the earlier one back.
    pub fn expect_write(&mut self, current: &Contents, next: &Contents) {
        if !self.is_edited {
            self.expected = vec![hash(current), hash(next)];
        }
    }
}

/// The lines that a host adds to any config that it loads are nobody's edit, and are left out.
fn hash(contents: &Contents) -> String {
    let json = match contents {
        Contents::Text(text) => serde_json::to_vec(&Contents::Text(without_automatic_lines(text))),
        other => serde_json::to_vec(other),
    };
    // Only a link whose target is not UTF-8 has no JSON, and all such links may hash alike.
    text::sha256(&json.unwrap_or_default())
}

fn without_automatic_lines(text: &str) -> String {
    let starts = hosts::automatic_lines();
    text.split_inclusive('\n')
        .filter(|line| {
            !starts
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        })
        .collect()
}
