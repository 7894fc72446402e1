//! A helper's files, held in memory so that what is vetted is exactly what is written.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde::{Deserialize, Serialize};

use super::concern::Concern;
use crate::helper::launch::Launch;
use crate::helper::learned;
use crate::support::disk::{Access, CheckedPath};
use crate::support::{error, text};

/// The limits on one package, which bound the memory that it takes.
pub const MAX_FILES: usize = 2000;
pub const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Package {
    /// The name of the file with the frontmatter.
    pub main: String,
    /// The files by their relative paths, which use `/`, and none of which leads out.
    files: BTreeMap<String, File>,
    /// What was wrong with the files that had to be left out.
    #[serde(skip)]
    pub faults: Vec<Concern>,
    /// The large files and submodules that the source has only a reference to, and why each was not
    /// fetched.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) missing: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    #[serde(with = "in_base64")]
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

impl File {
    /// The decoded text. None for a binary.
    pub fn text(&self) -> Option<String> {
        let text = text::decode(self.bytes.clone());
        if text.contains('\0') {
            return None;
        }
        Some(text)
    }
}

impl Package {
    /// A package with no files yet, whose main file will have the name `main`.
    pub fn new(main: &str) -> Self {
        Self {
            main: main.to_owned(),
            ..Self::default()
        }
    }

    /// A package that has only its main file.
    pub fn of_text(main: &str, text: String) -> Self {
        let mut package = Self::new(main);
        package.set_text(text);
        package
    }

    /// A server has no files, so its command and the names of its variables stand for them.
    pub fn of_launch(launch: &Launch) -> Self {
        let text = format!("{}\n{}\n", launch.describe(), launch.env.join(" "));
        Self::of_text("launch", text)
    }

    pub fn files(&self) -> &BTreeMap<String, File> {
        &self.files
    }

    /// Adds a file, or records a fault if its name is not safe to join to a folder.
    pub fn insert(&mut self, name: String, file: File) {
        if is_safe_name(&name) {
            self.files.insert(name, file);
        } else {
            self.block_as_leading_out(&name);
        }
    }

    /// Adds all of `inner` below the folder `name`, unless that takes the package over its limits.
    pub(super) fn insert_folder(&mut self, name: &str, inner: Self) {
        if self.files.len() + inner.files.len() > MAX_FILES
            || self.size() + inner.size() > MAX_BYTES
        {
            self.block_as_too_large();
            return;
        }
        for (path, file) in inner.files {
            self.insert(format!("{name}/{path}"), file);
        }
        for fault in inner.faults {
            self.block(
                &fault.rule,
                &format!("{name}/{}", fault.file),
                fault.message,
            );
        }
        for (path, reason) in inner.missing {
            self.note_missing(&format!("{name}/{path}"), reason);
        }
    }

    /// The bytes of all its files.
    pub(super) fn size(&self) -> u64 {
        self.files
            .values()
            .map(|file| file.bytes.len() as u64)
            .sum()
    }

    /// Records what the gate will ask about. Without its main file a helper is refused.
    pub(super) fn note_missing(&mut self, name: &str, reason: impl Into<String>) {
        if name == self.main {
            self.block("unreadable", name, reason);
        } else {
            self.missing.insert(name.to_owned(), reason.into());
        }
    }

    pub(super) fn block_as_leading_out(&mut self, name: &str) {
        let message = "has a name that could lead out of the folder";
        self.block("leaves-folder", name, message);
    }

    pub(super) fn block_as_too_large(&mut self) {
        let message = format!("has more than {MAX_FILES} files or {} MiB", MAX_BYTES >> 20);
        self.block("too-large", ".", message);
    }

    /// Records that the file `name` could not be had.
    pub(super) fn block_for(&mut self, name: &str, cause: &anyhow::Error) {
        let (cause, _) = error::message_and_hint(cause);
        self.block("unreadable", name, format!("could not be read: {cause}"));
    }

    /// Records a fault for which the gate refuses the package.
    pub(super) fn block(&mut self, rule: &str, name: &str, message: impl Into<String>) {
        self.faults.push(Concern::block(rule, name, message));
    }

    /// Removes each file whose name `is_unwanted` accepts.
    pub fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.files.retain(|name, _| !is_unwanted(name));
    }

    /// The text of the main file. It is empty if that file is missing or a binary.
    pub fn text(&self) -> String {
        let main = self.files.get(&self.main);
        main.and_then(File::text).unwrap_or_default()
    }

    /// Replaces the main file.
    pub fn set_text(&mut self, text: String) {
        let file = File {
            bytes: text.into_bytes(),
            is_executable: false,
        };
        self.insert(self.main.clone(), file);
    }

    /// A hash of every name, mode and byte. An approval is tied to it.
    pub fn hash(&self) -> String {
        let mut summary = String::new();
        for (name, file) in &self.files {
            let contents = text::sha256(&file.bytes);
            let mode = u8::from(file.is_executable);
            summary += &format!("{contents} {mode} {name}\0");
        }
        text::sha256(summary.as_bytes())
    }

    /// A hash for each file that changes only with an edit: not with line ends, nor with learned
    /// entries. A file that had to be left out has an empty one.
    pub fn digests(&self) -> BTreeMap<String, String> {
        let mut digests = BTreeMap::new();
        for (name, file) in &self.files {
            let digest = match file.text() {
                Some(text) if *name == self.main => {
                    text::sha256(learned::without_entries(&text).trim_end().as_bytes())
                }
                Some(text) => text::sha256(text.as_bytes()),
                None => text::sha256(&file.bytes),
            };
            digests.insert(name.clone(), digest);
        }
        for fault in &self.faults {
            digests.insert(fault.file.clone(), String::new());
        }
        digests
    }

    /// The names of the files that were edited, added or removed since `digests` were taken.
    pub fn edits_since(&self, digests: &BTreeMap<String, String>) -> Vec<String> {
        let current = self.digests();
        let names: BTreeSet<&String> = current.keys().chain(digests.keys()).collect();
        names
            .into_iter()
            .filter(|name| current.get(*name) != digests.get(*name))
            .cloned()
            .collect()
    }

    /// Writes the files into `folder`, which must not hold any of them yet.
    pub fn write(&self, folder: &CheckedPath) -> io::Result<()> {
        for (name, file) in &self.files {
            // A package may come from a stored review, a file that someone could have edited.
            if !is_safe_name(name) {
                let message = format!("`{name}` leads out of the folder");
                return Err(io::Error::other(message));
            }
            let access = if file.is_executable {
                Access::Executable
            } else {
                Access::Shared
            };
            folder.entry(name).create(&file.bytes, access, None)?;
        }
        Ok(())
    }
}

/// Whether a relative path stays inside its folder and out of `.git`.
pub(super) fn is_safe_name(name: &str) -> bool {
    name.split('/').all(is_plain_component)
        && !name.contains(|c: char| c == '\\' || c.is_control() || (cfg!(windows) && c == ':'))
}

fn is_plain_component(part: &str) -> bool {
    !matches!(part, "" | "." | "..") && !part.eq_ignore_ascii_case(".git")
}

/// Stores bytes in JSON as one Base64 string.
mod in_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD
            .decode(String::deserialize(deserializer)?)
            .map_err(serde::de::Error::custom)
    }
}
