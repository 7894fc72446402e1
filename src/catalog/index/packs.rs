//! The index of the imported packs. A run takes from it only the few pages that its question touches.

use std::hash::BuildHasher;
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::{DocAddress, DocSet, Searcher, TERMINATED, TantivyDocument, Term};

use super::document::{self, Fields};
use super::store::Store;
use crate::catalog::library::{self, Helper};
use crate::catalog::wiki::{Page, pack};
use crate::support::cache::Cache;
use crate::support::disk::Stamp;
use crate::support::finding::{Code, Finding};
use crate::technology::Technologies;
use crate::technology::needs::Breadth;

const NAME: &str = "packs";
const BATCH: usize = 2048;

/// What a page can be looked up by.
#[derive(Hash)]
pub enum Label<'a> {
    Id(&'a str),
    /// A hash, a source or a launch identity that shows an installed helper to be the page's.
    Proof(&'a str),
    /// A technology for which it could be suggested.
    Serves(&'a str),
}

/// Kept with the index's commit.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Summary {
    /// Of the packs' paths and stamps.
    stamp: u64,
    /// Each field's terms in all, and how many pages have any.
    lengths: [(u64, u64); 3],
    findings: Vec<Finding>,
}

/// A slot is a page's place among all the segments' documents.
#[derive(Clone)]
pub struct Packs {
    pub(super) searcher: Searcher,
    fields: Fields,
    summary: Summary,
}

impl Packs {
    /// Builds the index again if any pack has changed. Where it cannot be written, memory stands in.
    pub fn open(files: &[PathBuf], cache: &Cache, technologies: &Technologies) -> Result<Self> {
        let stamps: Vec<_> = files
            .iter()
            .map(|file| (file, file.metadata().ok().as_ref().map(Stamp::of)))
            .collect();
        let stamp = FxBuildHasher.hash_one(stamps);
        let current = |store: &Store| {
            Self::view(store)
                .ok()
                .filter(|packs| packs.summary.stamp == stamp)
        };
        let update = |store: &Store| {
            current(store).map_or_else(|| Self::build(store, stamp, files, cache, technologies), Ok)
        };
        Store::for_reading(cache, NAME)
            .and_then(|store| current(&store))
            .or_else(|| update(&Store::for_writing(cache, NAME).ok()?).ok())
            .map_or_else(|| update(&Store::in_memory()), Ok)
    }

    fn view(store: &Store) -> Result<Self> {
        Ok(Self {
            summary: serde_json::from_str(&store.note()?)?,
            searcher: store.searcher()?,
            fields: Fields::new().1,
        })
    }

    fn build(
        store: &Store,
        stamp: u64,
        files: &[PathBuf],
        cache: &Cache,
        technologies: &Technologies,
    ) -> Result<Self> {
        let (writer, fields) = (store.writer()?, Fields::new().1);
        writer.delete_all_documents()?;
        let (mut summary, mut seen) = (
            Summary {
                stamp,
                ..Summary::default()
            },
            FxHashSet::default(),
        );
        for file in files {
            let mut fault = |cause: String| {
                summary.findings.push(Finding::new(
                    Code::Unreadable,
                    file,
                    format!("{cause}; `kitroute wiki import --refresh` fetches it again"),
                ))
            };
            let Ok(mut lines) =
                pack::read(file).map_err(|error| fault(format!("not read: {error}")))
            else {
                continue;
            };
            let mut damaged = 0;
            while let Some(batch) =
                Some(Vec::from_iter(lines.by_ref().take(BATCH))).filter(|batch| !batch.is_empty())
            {
                damaged += batch.iter().filter(|line| line.is_none()).count();
                let fresh: Vec<_> = batch
                    .into_iter()
                    .flatten()
                    .filter(|packed| seen.insert(FxBuildHasher.hash_one(&packed.path)))
                    .collect();
                let documents = fresh
                    .par_iter()
                    .map_init(FxHashMap::default, |stems, packed| {
                        document_of(
                            packed.parse(file, technologies)?,
                            &fields,
                            technologies,
                            stems,
                        )
                    });
                for (document, lengths) in documents.collect::<Vec<_>>().into_iter().flatten() {
                    document::count_lengths(&mut summary.lengths, lengths);
                    writer.add_document(document)?;
                }
                cache.report("indexing", seen.len(), 0);
            }
            if damaged > 0 {
                fault(format!("{damaged} of its pages are damaged"));
            }
        }
        store.commit(writer, &serde_json::to_string(&summary)?)?;
        Self::view(store)
    }

    pub fn size(&self) -> usize {
        self.searcher
            .segment_readers()
            .iter()
            .map(|segment| segment.max_doc() as usize)
            .sum()
    }

    pub fn findings(&self) -> &[Finding] {
        &self.summary.findings
    }

    pub(super) fn lengths(&self) -> [(u64, u64); 3] {
        self.summary.lengths
    }

    pub fn page(&self, slot: usize) -> Option<Page> {
        let mut doc = slot as u32;
        for (segment, reader) in (0..).zip(self.searcher.segment_readers()) {
            match doc.checked_sub(reader.max_doc()) {
                Some(later) => doc = later,
                None => return self.page_at(DocAddress::new(segment, doc)),
            }
        }
        None
    }

    fn page_at(&self, address: DocAddress) -> Option<Page> {
        let stored: TantivyDocument = self.searcher.doc(address).ok()?;
        postcard::from_bytes(stored.get_first(self.fields.page)?.as_bytes()?).ok()
    }

    /// The best pages that have `label`.
    pub fn find(&self, label: &Label<'_>, limit: usize) -> Vec<Page> {
        let term = Term::from_field_u64(self.fields.label, FxBuildHasher.hash_one(label));
        let mut found = Vec::new();
        for (segment, reader) in (0..).zip(self.searcher.segment_readers()) {
            let postings = reader
                .inverted_index(self.fields.label)
                .ok()
                .and_then(|index| index.read_postings(&term, IndexRecordOption::Basic).ok()?);
            let Some((mut postings, merits)) = postings
                .and_then(|postings| Some((postings, reader.fast_fields().u64("key").ok()?)))
            else {
                continue;
            };
            while postings.doc() != TERMINATED {
                found.push((
                    std::cmp::Reverse(merits.first(postings.doc())),
                    DocAddress::new(segment, postings.doc()),
                ));
                postings.advance();
            }
        }
        if found.len() > limit {
            found.select_nth_unstable(limit);
        }
        found
            .into_iter()
            .take(limit)
            .filter_map(|(_, address)| self.page_at(address))
            .collect()
    }
}

fn document_of(
    page: Page,
    fields: &Fields,
    technologies: &Technologies,
    stems: &mut document::Stems,
) -> Option<(TantivyDocument, [u16; 3])> {
    let (stored, proofs) = (postcard::to_stdvec(&page).ok()?, library::proofs_of(&page));
    let helper = Helper::listed(vec![page])?;
    // A pack's documents are never replaced singly, so their key is free to order them: the fewer needs the likelier a fit.
    let merit = (8 - helper.needs.groups.len().min(8) as u64) << 48
        | ((helper.quality() * 1000.0) as u64) << 32;
    let (mut document, lengths) = fields.document(
        merit | FxBuildHasher.hash_one(&helper.id) >> 32,
        &helper,
        technologies,
        stems,
    );
    let is_suggestible =
        helper.needs.breadth == Breadth::Stack && helper.install_command().is_some();
    let served = helper
        .needs
        .technologies()
        .filter(|_| is_suggestible)
        .map(Label::Serves);
    for label in served
        .chain([Label::Id(&helper.id)])
        .chain(proofs.iter().map(|proof| Label::Proof(proof)))
    {
        document.add_u64(fields.label, FxBuildHasher.hash_one(label));
    }
    document.add_bytes(fields.page, &stored);
    Some((document, lengths))
}
