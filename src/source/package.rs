//! A helper's files, in memory: what is vetted is exactly what is written.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::snapshot::Snapshot;
use super::vet::Concern;
use crate::helper::launch::Launch;
use crate::helper::learned;
use crate::support::{disk, text};

pub const MAX_FILES: usize = 2000;
pub const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Package {
    /// The name of the file with the frontmatter.
    pub main: String,
    /// By relative paths with `/`, none of which leads out.
    files: BTreeMap<String, File>,
    /// What was wrong with the files that are not here.
    #[serde(skip)]
    pub faults: Vec<Concern>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    #[serde(with = "in_base64")]
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

impl File {
    /// None for a binary.
    pub fn text(&self) -> Option<String> {
        Some(text::decode(self.bytes.clone())).filter(|text| !text.contains('\0'))
    }
}

impl Package {
    pub fn new(main: &str) -> Self {
        Self {
            main: main.to_owned(),
            ..Self::default()
        }
    }

    pub fn of_text(main: &str, text: String) -> Self {
        let mut package = Self::new(main);
        package.set_text(text);
        package
    }

    /// A server has no files, so its command and the names of its variables stand for them.
    pub fn of_launch(launch: &Launch) -> Self {
        Self::of_text(
            "launch",
            format!("{}\n{}\n", launch.describe(), launch.env.join(" ")),
        )
    }

    /// A skill's folder, its `SKILL.md`, or a subagent's file.
    pub fn read(path: &Path) -> Result<Self> {
        let (snapshot, within) = Snapshot::of_disk(path)?;
        snapshot.package(&within)
    }

    pub fn files(&self) -> &BTreeMap<String, File> {
        &self.files
    }

    pub fn insert(&mut self, name: String, file: File) {
        if is_contained(&name) {
            self.files.insert(name, file);
        } else {
            self.faults.push(Concern::block(
                "leaves-folder",
                &name,
                "has a name that could lead out of the folder",
            ));
        }
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.files.retain(|name, _| !is_unwanted(name));
    }

    /// The main file.
    pub fn text(&self) -> String {
        self.files
            .get(&self.main)
            .and_then(File::text)
            .unwrap_or_default()
    }

    pub fn set_text(&mut self, text: String) {
        self.insert(
            self.main.clone(),
            File {
                bytes: text.into_bytes(),
                is_executable: false,
            },
        );
    }

    /// Puts a copy of its target in each link's place, so that no link is ever installed.
    pub(super) fn resolve_links(&mut self, links: &[(String, String)]) {
        let mut pending: Vec<(&String, String)> = Vec::new();
        for (name, target) in links {
            match text::join_path(
                name.rsplit_once('/').map_or("", |(folder, _)| folder),
                target,
            ) {
                Some(target) => pending.push((name, target)),
                None => self.faults.push(Concern::block(
                    "leaves-folder",
                    name,
                    "is a link that leads out of the folder",
                )),
            }
        }
        // A link may lead to another, so this goes on while it gets anywhere.
        let mut before = usize::MAX;
        while pending.len() < std::mem::replace(&mut before, pending.len()) {
            pending.retain(|(name, target)| {
                let below = |path: &'_ str| {
                    Some(path.strip_prefix(target.as_str())?.to_owned())
                        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
                };
                let copies: Vec<_> = self
                    .files
                    .iter()
                    .filter_map(|(path, file)| Some((format!("{name}{}", below(path)?), file)))
                    .collect();
                let bytes: usize = self
                    .files
                    .values()
                    .chain(copies.iter().map(|copy| copy.1))
                    .map(|file| file.bytes.len())
                    .sum();
                let is_copied = !copies.is_empty()
                    && self.files.len() + copies.len() <= MAX_FILES
                    && bytes as u64 <= MAX_BYTES;
                let copies: Vec<_> = copies
                    .into_iter()
                    .filter(|_| is_copied)
                    .map(|(path, file)| (path, file.clone()))
                    .collect();
                copies
                    .into_iter()
                    .for_each(|(path, file)| self.insert(path, file));
                !is_copied
            });
        }
        self.faults.extend(pending.iter().map(|(name, _)| {
            Concern::block(
                "unreadable",
                name,
                "is a link to nothing that can be copied",
            )
        }));
    }

    /// Of every name, mode and byte. An approval is tied to this.
    pub fn hash(&self) -> String {
        let line = |(name, file): (&String, &File)| {
            format!(
                "{} {} {name}\0",
                text::sha256(&file.bytes),
                u8::from(file.is_executable)
            )
        };
        text::sha256(self.files.iter().map(line).collect::<String>().as_bytes())
    }

    /// A hash for each file that changes only with an edit: not with line ends, nor with learned entries.
    pub fn digests(&self) -> BTreeMap<String, String> {
        let digest = |name: &String, file: &File| match file.text() {
            Some(text) if *name == self.main => {
                text::sha256(learned::without(&text).trim_end().as_bytes())
            }
            Some(text) => text::sha256(text.as_bytes()),
            None => text::sha256(&file.bytes),
        };
        let unread = self
            .faults
            .iter()
            .map(|fault| (fault.file.clone(), String::new()));
        self.files
            .iter()
            .map(|(name, file)| (name.clone(), digest(name, file)))
            .chain(unread)
            .collect()
    }

    /// The files that were edited, added or removed since `digests` were taken.
    pub fn edits_since(&self, digests: &BTreeMap<String, String>) -> Vec<String> {
        let now = self.digests();
        let names: BTreeSet<&String> = now.keys().chain(digests.keys()).collect();
        names
            .into_iter()
            .filter(|name| now.get(*name) != digests.get(*name))
            .cloned()
            .collect()
    }

    /// `folder` must not hold any of the files.
    pub fn write(&self, folder: &Path) -> std::io::Result<()> {
        for (name, file) in &self.files {
            // A stored review is a file that could have been edited.
            if !is_contained(name) {
                return Err(std::io::Error::other(format!(
                    "`{name}` leads out of the folder"
                )));
            }
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            let mut written = disk::create_new(&path, file.is_executable)?;
            written.write_all(&file.bytes)?;
            written.sync_all()?;
        }
        Ok(())
    }
}

fn is_contained(name: &str) -> bool {
    let is_plain =
        |part: &str| !matches!(part, "" | "." | "..") && !part.eq_ignore_ascii_case(".git");
    name.split('/').all(is_plain)
        && !name.contains(|c: char| c == '\\' || c.is_control() || (cfg!(windows) && c == ':'))
}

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
