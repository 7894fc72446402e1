//! Runs the readers over a listing, in parallel and within a budget of bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Fact, Facts, Member};
use super::folders::Folders;
use super::readers::{self, Purpose, Reader};
use super::{depth, file_name, is_within, join, parent, sample};
use crate::config::role::Role;
use crate::support::finding::{Code, Finding};
use crate::support::version::Range;
use crate::support::{disk, text};

/// How many files of one sampled kind are looked into, and how far into a source file.
const SAMPLED: usize = 48;
const SAMPLED_WIDELY: usize = 300;
const SOURCE_HEAD_BYTES: u64 = 4096;

/// The budget is checked between batches, so that the same files are read on every run.
const BATCH: usize = 128;

pub struct Reading<'a> {
    root: &'a Path,
    bytes_left: usize,
    files: Vec<File>,
    pub truncated: bool,
}

/// A file's facts, whose `at` is a line.
struct File {
    path: String,
    reader: Reader,
    facts: Facts,
    bytes: usize,
    fault: Option<Finding>,
}

impl<'a> Reading<'a> {
    pub fn new(root: &'a Path, max_bytes: usize) -> Self {
        Self {
            root,
            bytes_left: max_bytes,
            files: Vec::new(),
            truncated: false,
        }
    }

    pub fn read(&mut self, paths: &[String], folders: &Folders<'_>) {
        let mut pending = choose(paths, folders);
        let mut seen: FxHashSet<String> = pending.iter().map(|(path, _)| path.clone()).collect();
        while !pending.is_empty() {
            if self.bytes_left == 0 {
                self.truncated = true;
                return;
            }
            let batch: Vec<_> = pending.drain(..pending.len().min(BATCH)).collect();
            let files: Vec<File> = batch
                .into_par_iter()
                .map(|(path, reader)| read(self.root, path, reader))
                .collect();
            for mut file in files {
                self.bytes_left = self.bytes_left.saturating_sub(file.bytes);
                for (line, written) in &file.facts.includes {
                    let path = join(parent(&file.path), written)
                        .filter(|path| !disk::escapes(self.root, &self.root.join(path)));
                    match path.filter(|path| self.root.join(path).exists()) {
                        Some(path) => pending.extend(
                            seen.insert(path.clone())
                                .then_some((path, readers::INCLUDED)),
                        ),
                        // Not quoted: it may be an address with a password in it.
                        None => {
                            let message = "what this line includes is not in the repository, and was left out";
                            file.fault = Some(
                                Finding::new(Code::Unreadable, &file.path, message)
                                    .at(*line as u32),
                            );
                        }
                    }
                }
                self.files.push(file);
            }
        }
    }

    /// Declared workspace members, relative to the root.
    pub fn members(&self) -> Vec<Member> {
        let declared = self
            .files
            .iter()
            .flat_map(|file| file.facts.members.iter().map(move |member| (file, member)));
        let rooted = declared.filter_map(|(file, member)| {
            Some(Member {
                pattern: join(parent(&file.path), &member.pattern)?,
                ..member.clone()
            })
        });
        rooted.collect()
    }

    /// The folders that hold a package's manifest.
    pub fn packages(&self) -> BTreeSet<&str> {
        let manifests = self
            .files
            .iter()
            .filter(|file| file.reader.purpose == Purpose::Package);
        manifests.map(|file| parent(&file.path)).collect()
    }

    /// Every fact with its file, references resolved against the nearest catalog that has their key.
    pub fn facts(&self) -> Vec<(&str, Fact)> {
        let mut offers: FxHashMap<&str, Vec<(&str, &Fact)>> = FxHashMap::default();
        for file in &self.files {
            // Gradle keeps a project's catalog one folder down.
            let folder = parent(&file.path);
            let scope = if file_name(folder) == "gradle" {
                parent(folder)
            } else {
                folder
            };
            file.facts
                .offers
                .iter()
                .for_each(|(key, fact)| offers.entry(key).or_default().push((scope, fact)));
        }
        let mut facts = Vec::new();
        for file in &self.files {
            let mut own = file.facts.facts.clone();
            for reference in &file.facts.references {
                let offered = offers.get(reference.key.as_str()).into_iter().flatten();
                let in_scope = offered.filter(|(scope, _)| is_within(&file.path, scope));
                match in_scope.clone().map(|(scope, _)| scope.len()).max() {
                    None => own.extend(reference.otherwise.clone()),
                    Some(nearest) => {
                        let meant = in_scope.filter(|(scope, _)| scope.len() == nearest);
                        own.extend(meant.filter_map(|(_, offered)| reference.resolve(offered)));
                    }
                }
            }
            facts.extend(own.into_iter().map(|fact| (file.path.as_str(), fact)));
        }
        facts
    }

    /// For each manifest, a hash of the names and major versions that it declares, whatever the rules make of them.
    pub fn digests(&self) -> BTreeMap<String, String> {
        let is_manifest = |file: &&File| {
            file.reader.purpose == Purpose::Package
                || (file.reader.purpose == Purpose::Config && !file.reader.space.is_empty())
        };
        let digest = |file: &File| {
            let major = |fact: &Fact| {
                fact.version
                    .as_deref()
                    .and_then(Range::parse)
                    .map(|range| range.major())
            };
            let declared = file
                .facts
                .facts
                .iter()
                .map(|fact| format!("{} {:?}", fact.name, major(fact)));
            let names: BTreeSet<String> = declared
                .chain(
                    file.facts
                        .references
                        .iter()
                        .map(|reference| reference.key.clone()),
                )
                .collect();
            text::sha256(Vec::from_iter(names).join("\n").as_bytes())[..8].to_owned()
        };
        self.files
            .iter()
            .filter(is_manifest)
            .map(|file| (file.path.clone(), digest(file)))
            .collect()
    }

    /// The ecosystems of which a manifest was not read, each with that file.
    pub fn blind_spots(&self, folders: &Folders<'_>) -> Vec<(&'static str, &str)> {
        let faulty = self
            .files
            .iter()
            .filter(|file| file.fault.is_some() && folders.is_product(&file.path));
        faulty
            .map(|file| (file.reader.space, file.path.as_str()))
            .collect()
    }

    /// Broken files are the point of many a test suite, so faults there are not the user's concern.
    pub fn findings(&self, folders: &Folders<'_>) -> Vec<Finding> {
        let concerning = |file: &&File| {
            matches!(
                folders.role_of_file(&file.path),
                Role::Product | Role::Tooling | Role::Docs
            )
        };
        let faults = self
            .files
            .iter()
            .filter(concerning)
            .filter_map(|file| file.fault.clone());
        let message = "the manifests are too large to read them all; raise `scan.max_bytes`";
        faults
            .chain(
                self.truncated
                    .then(|| Finding::new(Code::Truncated, ".", message)),
            )
            .collect()
    }
}

/// Every manifest, shallowest first, then a sample of each kind of file that may say more.
fn choose(paths: &[String], folders: &Folders<'_>) -> Vec<(String, Reader)> {
    let mut chosen = Vec::new();
    let mut sampled: Vec<(Reader, Vec<&String>)> = Vec::new();
    for (path, reader) in paths
        .iter()
        .filter_map(|path| Some((path, readers::for_file(path)?)))
    {
        match (reader.purpose, folders.role_of_file(path)) {
            (_, role) if !role.is_walked() => {}
            (Purpose::Package | Purpose::Config, _) => chosen.push((path.clone(), reader)),
            (Purpose::Source, Role::Docs | Role::Runner) => {}
            _ => {
                match sampled
                    .iter_mut()
                    .find(|(kind, _)| (kind.purpose, kind.space) == (reader.purpose, reader.space))
                {
                    Some((_, paths)) => paths.push(path),
                    None => sampled.push((reader, vec![path])),
                }
            }
        }
    }
    chosen.sort_by_key(|(path, _)| depth(path));
    for (reader, paths) in sampled {
        // No manifest lists Apple's frameworks, so imports are all that there is to go by.
        let limit = if reader.purpose == Purpose::Document || reader.space == "swift" {
            SAMPLED_WIDELY
        } else {
            SAMPLED
        };
        // Tests often outnumber the code, and say less.
        let (product, rest): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| folders.is_product(path));
        let picked = sample(&product, limit).chain(sample(&rest, limit / 4));
        chosen.extend(picked.filter_map(|&path| Some((path.clone(), readers::for_file(path)?))));
    }
    chosen
}

fn read(root: &Path, path: String, reader: Reader) -> File {
    let source = match reader.purpose {
        Purpose::Source => disk::read_head(&root.join(&path), SOURCE_HEAD_BYTES),
        _ => disk::read_text(&root.join(&path)),
    };
    let mut facts = Facts::default();
    let fault = match &source {
        Ok(source) => (reader.read)(source, &mut facts)
            .err()
            .map(|error| error.finding(&path, "the file was skipped")),
        Err(error) => Some(Finding::unreadable(&path, error)),
    };
    let source = source.unwrap_or_default();
    let starts = std::cell::LazyCell::new(|| {
        text::lines_with_offsets(&source)
            .map(|(start, _)| start)
            .collect::<Vec<_>>()
    });
    facts
        .places()
        .for_each(|at| *at = starts.partition_point(|&start| start <= *at));
    // A sampled file was only a guess at a format, so it cannot be at fault.
    let is_expected = matches!(reader.purpose, Purpose::Package | Purpose::Config);
    File {
        path,
        reader,
        facts,
        bytes: source.len(),
        fault: fault.filter(|_| is_expected),
    }
}
