//! Runs the readers over a listing, in parallel and within a budget of bytes, and puts together
//! what they report.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Fact, Facts, Member, Reference};
use super::folders::Folders;
use super::paths::{file_name, is_within, join, parent};
use super::readers::{self, Purpose, Reader};
use super::sampling;
use crate::config::role::Role;
use crate::support::finding::{Code, Finding};
use crate::support::version::Range;
use crate::support::{disk, text};

/// How far into a source file its imports are looked for.
const SOURCE_HEAD_BYTES: u64 = 4096;

/// How many files are read at once. The budget is checked only between batches, so that the same
/// files are read on every run.
const BATCH_SIZE: usize = 128;

/// The length of a manifest's digest, in hex digits. It only has to show that the file changed.
const DIGEST_LENGTH: usize = 8;

/// A version catalog in a folder of this name is for the project in the folder above.
const CATALOG_FOLDER: &str = "gradle";

/// The files that have been read so far.
pub struct Reading<'a> {
    root: &'a Path,
    bytes_left: usize,
    files: Vec<File>,
    /// The budget ran out before every file was read.
    pub truncated: bool,
}

/// A file that has been read. In its facts, `at` is a line.
struct File {
    path: String,
    reader: Reader,
    facts: Facts,
    bytes: usize,
    fault: Option<Finding>,
}

/// A manifest that could not be read in full, and so may hide any package of its ecosystem.
pub struct BlindSpot<'a> {
    pub ecosystem: &'static str,
    pub path: &'a str,
}

/// An entry of a version catalog, which the files below `scope` can refer to.
struct Offer<'a> {
    scope: &'a str,
    fact: &'a Fact,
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

    /// Reads those of `paths` that are worth reading, and the files that they include.
    pub fn read(&mut self, paths: &[String], folders: &Folders<'_>) {
        let mut pending = sampling::files_to_read(paths, folders);
        let mut queued: FxHashSet<String> = pending.iter().map(|(path, _)| path.clone()).collect();
        while !pending.is_empty() {
            if self.bytes_left == 0 {
                self.truncated = true;
                return;
            }
            let batch: Vec<_> = pending.drain(..pending.len().min(BATCH_SIZE)).collect();
            let files: Vec<File> = batch
                .into_par_iter()
                .map(|(path, reader)| File::read(self.root, path, reader))
                .collect();
            for mut file in files {
                self.bytes_left = self.bytes_left.saturating_sub(file.bytes);
                for path in file.locate_includes(self.root) {
                    if queued.insert(path.clone()) {
                        pending.push((path, readers::INCLUDED));
                    }
                }
                self.files.push(file);
            }
        }
    }

    /// The declared workspace members, with their patterns relative to the root. One that lies
    /// outside the repository is left out.
    pub fn members(&self) -> Vec<Member> {
        let mut members = Vec::new();
        for file in &self.files {
            for member in &file.facts.members {
                if let Some(pattern) = join(parent(&file.path), &member.pattern) {
                    members.push(Member { pattern, ..*member });
                }
            }
        }
        members
    }

    /// The folders that hold a package's manifest.
    pub fn packages(&self) -> BTreeSet<&str> {
        self.files
            .iter()
            .filter(|file| file.reader.purpose == Purpose::Package)
            .map(|file| parent(&file.path))
            .collect()
    }

    /// Every fact with the path of its file, including those that references stand for.
    pub fn facts(&self) -> Vec<(&str, Fact)> {
        let offers = self.offers_by_key();
        let mut facts = Vec::new();
        for file in &self.files {
            let path = file.path.as_str();
            facts.extend(file.facts.facts.iter().map(|fact| (path, fact.clone())));
            for reference in &file.facts.references {
                let offers = offers.get(reference.key.as_str());
                let resolved = resolve(reference, path, offers.map_or(&[], Vec::as_slice));
                facts.extend(resolved.into_iter().map(|fact| (path, fact)));
            }
        }
        facts
    }

    /// Every fact as its own file has it, with no look-up in a catalog.
    pub fn written_facts(&self) -> impl Iterator<Item = (&str, &Fact)> {
        self.files.iter().flat_map(|file| {
            let references = file.facts.references.iter();
            let fallbacks = references.filter_map(|reference| reference.otherwise.as_ref());
            let facts = file.facts.facts.iter().chain(fallbacks);
            facts.map(|fact| (file.path.as_str(), fact))
        })
    }

    fn offers_by_key(&self) -> FxHashMap<&str, Vec<Offer<'_>>> {
        let mut offers: FxHashMap<&str, Vec<Offer<'_>>> = FxHashMap::default();
        for file in &self.files {
            let mut scope = parent(&file.path);
            if file_name(scope) == CATALOG_FOLDER {
                scope = parent(scope);
            }
            for (key, fact) in &file.facts.offers {
                offers.entry(key).or_default().push(Offer { scope, fact });
            }
        }
        offers
    }

    /// The digest of each manifest, by its path.
    pub fn digests(&self) -> BTreeMap<String, String> {
        self.files
            .iter()
            .filter(|file| file.declares_packages())
            .map(|file| (file.path.clone(), file.digest()))
            .collect()
    }

    /// The product's manifests that could not be read in full.
    pub fn blind_spots(&self, folders: &Folders<'_>) -> Vec<BlindSpot<'_>> {
        self.files
            .iter()
            .filter(|file| file.fault.is_some() && folders.is_product(&file.path))
            .map(|file| BlindSpot {
                ecosystem: file.reader.space,
                path: &file.path,
            })
            .collect()
    }

    /// The faults that concern the user. Those among tests do not, since broken files are the point
    /// of many a test suite.
    pub fn findings(&self, folders: &Folders<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for file in &self.files {
            if let Some(fault) = &file.fault
                && let Role::Product | Role::Tooling | Role::Docs = folders.role_of_file(&file.path)
            {
                findings.push(fault.clone());
            }
        }
        if self.truncated {
            let message = "the manifests are too large to read them all; raise `scan.max_bytes`";
            findings.push(Finding::new(Code::Truncated, ".", message));
        }
        findings
    }
}

impl File {
    fn read(root: &Path, path: String, reader: Reader) -> Self {
        let contents = match disk::in_repo(root, &path) {
            Ok(file) if reader.purpose == Purpose::Source => file.read_head(SOURCE_HEAD_BYTES),
            Ok(file) => file.read_text(),
            Err(refusal) => Err(refusal.into()),
        };
        let mut facts = Facts::default();
        let mut bytes = 0;
        let mut fault = None;
        match contents {
            Ok(source) => {
                bytes = source.len();
                if let Err(error) = (reader.read)(&source, &mut facts) {
                    fault = Some(error.finding(&path, "the file was skipped"));
                }
                turn_offsets_into_lines(&mut facts, &source);
            }
            Err(error) => fault = Some(Finding::unreadable(&path, &error)),
        }
        // The format of a sampled file was only a guess, so the file cannot be at fault.
        if matches!(reader.purpose, Purpose::Document | Purpose::Source) {
            fault = None;
        }
        Self {
            path,
            reader,
            facts,
            bytes,
            fault,
        }
    }

    /// The paths of the files that this one includes. An include that is not in the repository
    /// becomes the file's fault.
    fn locate_includes(&mut self, root: &Path) -> Vec<String> {
        let mut paths = Vec::new();
        for (line, written) in &self.facts.includes {
            if let Some(path) = join(parent(&self.path), written)
                && disk::in_repo(root, &path).is_ok_and(|file| file.exists())
            {
                paths.push(path);
            } else {
                // The include is not quoted, since it may be an address with a password in it.
                let message = "what this line includes is not in the repository, and was left out";
                let finding = Finding::new(Code::Unreadable, &self.path, message);
                self.fault = Some(finding.at(*line as u32));
            }
        }
        paths
    }

    fn declares_packages(&self) -> bool {
        match self.reader.purpose {
            Purpose::Package => true,
            Purpose::Config => !self.reader.space.is_empty(),
            Purpose::Document | Purpose::Source => false,
        }
    }

    /// A hash of the names and major versions that the file declares, whatever the rules make of
    /// them. Committed manifests hold it, so the hashed text must keep its form.
    fn digest(&self) -> String {
        let mut lines = BTreeSet::new();
        for fact in &self.facts.facts {
            let range = fact.version.as_deref().and_then(Range::parse);
            let major = range.map(|range| range.major());
            lines.insert(format!("{} {major:?}", fact.name));
        }
        for reference in &self.facts.references {
            lines.insert(reference.key.clone());
        }
        let lines: Vec<String> = lines.into_iter().collect();
        text::sha256(lines.join("\n").as_bytes())[..DIGEST_LENGTH].to_owned()
    }
}

fn turn_offsets_into_lines(facts: &mut Facts, source: &str) {
    // Most sampled files yield no fact, so their lines are never counted.
    let line_starts = LazyCell::new(|| {
        text::lines_with_offsets(source)
            .map(|(start, _)| start)
            .collect::<Vec<_>>()
    });
    for at in facts.places() {
        *at = line_starts.partition_point(|&start| start <= *at);
    }
}

/// The facts that a reference in the file at `path` stands for. `offers` are the catalog entries
/// with its key, and those of the nearest catalog above the file are meant.
fn resolve(reference: &Reference, path: &str, offers: &[Offer<'_>]) -> Vec<Fact> {
    let nearest = offers
        .iter()
        .map(|offer| offer.scope)
        .filter(|scope| is_within(path, scope))
        .max_by_key(|scope| scope.len());
    match (nearest, &reference.otherwise) {
        (Some(scope), _) => offers
            .iter()
            .filter(|offer| offer.scope == scope)
            .filter_map(|offer| reference.resolve(offer.fact))
            .collect(),
        (None, Some(fallback)) => vec![fallback.clone()],
        (None, None) => Vec::new(),
    }
}
