//! Runs the readers over a listing, in parallel and within a budget of bytes, and puts together
//! what they report.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{CONSTANT, Fact, Member, Reference, Usage};
use super::file::File;
use super::folders::Folders;
use super::paths::{file_name, is_within, join, parent};
use super::readers::{self, Purpose};
use super::root::Root;
use super::{compiled, digest, inheritance, sampling};
use crate::config::role::Role;
use crate::support::finding::{Code, Finding};

/// How many files are read at once. The budget is checked only between batches, so that the same
/// files are read on every run.
const BATCH_SIZE: usize = 128;

/// A version catalog in a folder of this name is for the project in the folder above.
const CATALOG_FOLDER: &str = "gradle";

/// The files that have been read so far.
pub struct Reading<'a> {
    root: &'a Root<'a>,
    bytes_left: usize,
    files: Vec<File>,
    /// The budget ran out before every file was read.
    pub truncated: bool,
}

/// A manifest that could not be read in full, and so may hide any package of its ecosystem.
pub struct BlindSpot<'a> {
    pub ecosystem: &'static str,
    pub path: &'a str,
    /// What is said of the path: "could not be read".
    pub cause: &'static str,
}

/// An entry of a version catalog, which the files below `scope` can refer to.
struct Offer<'a> {
    scope: &'a str,
    fact: &'a Fact,
}

impl<'a> Reading<'a> {
    pub fn new(root: &'a Root<'a>, max_bytes: usize) -> Self {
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
        // These wait for all else, since a list that the product includes too is the product's.
        let mut included_for_dev = Vec::new();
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
                for (path, usage) in file.locate_includes(self.root) {
                    if usage == Usage::Dev {
                        included_for_dev.push(path);
                    } else if queued.insert(path.clone()) {
                        pending.push((path, readers::for_included(usage)));
                    }
                }
                self.files.push(file);
            }
            if pending.is_empty() {
                for path in included_for_dev.drain(..) {
                    if queued.insert(path.clone()) {
                        pending.push((path, readers::for_included(Usage::Dev)));
                    }
                }
            }
        }
    }

    /// Notes that earlier versions did not read the files in `folders`. See [`digest`].
    pub fn revise_within(&mut self, folders: &[String], revision: u8) {
        for file in &mut self.files {
            if folders.iter().any(|folder| is_within(&file.path, folder)) {
                file.facts.revise(revision);
            }
        }
    }

    /// Settles the facts that depend on another file. The digests must be taken before, since each
    /// is of one file alone.
    pub fn link(&mut self) {
        inheritance::fill_templates(&mut self.files);
        compiled::drop_indirect_pins(&mut self.files);
        let mut offers = self.files.iter().flat_map(|file| &file.facts.offers);
        if offers.any(|(key, _)| key.starts_with(CONSTANT)) {
            for file in &mut self.files {
                readers::refer_to_constants(&mut file.facts);
            }
        }
    }

    /// Whether a manifest beside or above `path` lists packages of `ecosystem`.
    pub fn covers(&self, ecosystem: &str, path: &str) -> bool {
        self.files.iter().any(|file| {
            file.declares_packages()
                && is_within(path, parent(&file.path))
                && file.facts.as_written().any(|fact| fact.space == ecosystem)
        })
    }

    /// The id of the language that most of the notebooks which were read are in.
    pub fn notebook_language(&self) -> Option<&'static str> {
        let mut counts: BTreeMap<&'static str, usize> = BTreeMap::new();
        for language in self.files.iter().filter_map(|file| file.facts.language) {
            *counts.entry(language).or_default() += 1;
        }
        let (language, _) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        Some(language)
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
            let path = file.path.as_str();
            file.facts.as_written().map(move |fact| (path, fact))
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
                // Any script may apply another or use buildSrc, but not a project's own script.
                let is_global =
                    key.starts_with(CONSTANT) && file.reader.purpose != Purpose::Package;
                let scope = if is_global { "" } else { scope };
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
            .map(|file| (file.path.clone(), digest::of(&file.facts)))
            .collect()
    }

    /// The product's manifests that could not be read in full.
    pub fn blind_spots(&self, folders: &Folders<'_>) -> Vec<BlindSpot<'_>> {
        self.files
            .iter()
            .filter(|file| file.fault.is_some() && folders.is_product(&file.path))
            .map(|file| BlindSpot {
                ecosystem: file.facts.manifest_of.unwrap_or(file.reader.space),
                path: &file.path,
                cause: "could not be read",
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
