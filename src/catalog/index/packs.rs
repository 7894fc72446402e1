//! The index of the imported packs. A run takes from it only the few pages that its question
//! touches.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use tantivy::schema::Value;
use tantivy::{DocAddress, IndexWriter, Searcher, TantivyDocument, Term};

use super::document::{Columns, Fields, Stems, documents_with};
use super::lengths::{Lengths, Totals};
use super::store::Store;
use crate::catalog::library::{self, Helper};
use crate::catalog::wiki::{Page, pack};
use crate::support::cache::Cache;
use crate::support::disk::{self, Stamp};
use crate::support::error;
use crate::support::finding::{Code, Finding};
use crate::technology::Technologies;
use crate::technology::needs::Breadth;

const NAME: &str = "packs";
/// How many pages are held in memory, and parsed in parallel, at a time.
const BATCH: usize = 2048;
/// Pages with this many needs or more are taken to be equally unlikely to fit.
const MANY_NEEDS: usize = 8;

/// What a page can be looked up by.
#[derive(Hash)]
pub enum Label<'a> {
    Id(&'a str),
    /// A hash, a source or a launch identity that shows an installed helper to be the page's.
    Proof(&'a str),
    /// A technology for which it could be suggested.
    Serves(&'a str),
}

/// A page's place among the documents of all the segments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackedPage(u32);

impl PackedPage {
    pub fn new(position: usize) -> Self {
        Self(position as u32)
    }

    pub fn position(self) -> usize {
        self.0 as usize
    }
}

/// What is kept with the index's commit.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Summary {
    /// A hash of the paths and stamps of the packs that were indexed.
    stamp: u64,
    totals: Totals,
    findings: Vec<Finding>,
}

#[derive(Clone)]
pub struct Packs {
    pub(super) searcher: Searcher,
    /// In the order of the searcher's segments.
    pub(super) columns: Vec<Columns>,
    fields: Fields,
    summary: Summary,
}

impl Packs {
    /// Builds the index again if any pack has changed, or if it does not open. Where it cannot be
    /// written, memory stands in.
    pub fn open(files: &[PathBuf], cache: &Cache, technologies: &Technologies) -> Result<Self> {
        if let Some(packs) = Self::cached(cache, stamp_of(files)) {
            return Ok(packs);
        }
        // A pack that cannot be read is no part of the stamp, so it is tried again on the next run.
        let mut readable = Vec::new();
        let mut findings = Vec::new();
        for file in files {
            match disk::trusted(file).read_head(1) {
                Ok(_) => readable.push(file.clone()),
                Err(error) => findings.push(Finding::unreadable(file, &error)),
            }
        }
        let mut packs = Self::open_readable(&readable, cache, technologies)?;
        packs.summary.findings.extend(findings);
        Ok(packs)
    }

    fn cached(cache: &Cache, stamp: u64) -> Option<Self> {
        Self::current(&Store::for_reading(cache, NAME)?, stamp)
    }

    fn open_readable(
        files: &[PathBuf],
        cache: &Cache,
        technologies: &Technologies,
    ) -> Result<Self> {
        let stamp = stamp_of(files);
        if let Ok(store) = Store::for_writing(cache, NAME) {
            // Another process may have built it while this one waited for its turn.
            if let Some(packs) = Self::current(&store, stamp) {
                return Ok(packs);
            }
            if let Ok(packs) = Self::build(&store, stamp, files, cache, technologies) {
                return Ok(packs);
            }
        }
        Self::build(&Store::in_memory(), stamp, files, cache, technologies)
    }

    /// What the store holds, if that is an index of the packs as they are now.
    fn current(store: &Store, stamp: u64) -> Option<Self> {
        Self::view(store)
            .ok()
            .filter(|packs| packs.summary.stamp == stamp)
    }

    fn view(store: &Store) -> Result<Self> {
        let summary = serde_json::from_str(&store.note()?)?;
        let searcher = store.searcher()?;
        let segments = searcher.segment_readers().iter();
        let columns = segments.map(Columns::open).collect::<Result<_>>()?;
        Ok(Self {
            summary,
            searcher,
            columns,
            fields: Fields::new(),
        })
    }

    fn build(
        store: &Store,
        stamp: u64,
        files: &[PathBuf],
        cache: &Cache,
        technologies: &Technologies,
    ) -> Result<Self> {
        let mut builder = Builder {
            writer: store.writer()?,
            fields: Fields::new(),
            summary: Summary {
                stamp,
                ..Summary::default()
            },
            seen: FxHashSet::default(),
        };
        builder.writer.delete_all_documents()?;
        for file in files {
            builder
                .add_pack(file, cache, technologies)
                .with_context(|| format!("{}: not indexed", file.display()))?;
        }
        store.commit(builder.writer, &serde_json::to_string(&builder.summary)?)?;
        Self::view(store)
    }

    /// How many pages there are.
    pub fn size(&self) -> usize {
        self.searcher
            .segment_readers()
            .iter()
            .map(|segment| segment.max_doc() as usize)
            .sum()
    }

    /// What was wrong with the packs when they were indexed.
    pub fn findings(&self) -> &[Finding] {
        &self.summary.findings
    }

    pub(super) fn totals(&self) -> Totals {
        self.summary.totals
    }

    pub fn pages(&self) -> impl Iterator<Item = Page> {
        (0..self.size()).filter_map(|position| self.page(PackedPage::new(position)))
    }

    pub fn page(&self, page: PackedPage) -> Option<Page> {
        let mut doc = page.0;
        for (segment, reader) in (0..).zip(self.searcher.segment_readers()) {
            if doc < reader.max_doc() {
                return self.page_at(DocAddress::new(segment, doc));
            }
            doc -= reader.max_doc();
        }
        None
    }

    /// The seal was checked when the index was opened, so this does not fail unless the disk does.
    fn page_at(&self, address: DocAddress) -> Option<Page> {
        let stored: TantivyDocument = self.searcher.doc(address).ok()?;
        postcard::from_bytes(stored.get_first(self.fields.page)?.as_bytes()?).ok()
    }

    /// At most `limit` of the pages that have `label`: those of the highest [`merit`], in no order.
    pub fn find(&self, label: &Label<'_>, limit: usize) -> Vec<Page> {
        let term = Term::from_field_u64(self.fields.label, FxBuildHasher.hash_one(label));
        let mut holders = Vec::new();
        for (segment, reader) in (0_u32..).zip(self.searcher.segment_readers()) {
            for doc in documents_with(&term, reader).unwrap_or_default() {
                let merit = self.columns[segment as usize].key(doc);
                holders.push((Reverse(merit), DocAddress::new(segment, doc)));
            }
        }
        if holders.len() > limit {
            holders.select_nth_unstable(limit);
            holders.truncate(limit);
        }
        holders
            .into_iter()
            .filter_map(|(_, address)| self.page_at(address))
            .collect()
    }
}

fn stamp_of(files: &[PathBuf]) -> u64 {
    let mut stamps = Vec::new();
    for file in files {
        stamps.push((file, file.metadata().ok().as_ref().map(Stamp::of)));
    }
    FxBuildHasher.hash_one(stamps)
}

/// The index while it is being written.
struct Builder {
    writer: IndexWriter,
    fields: Fields,
    summary: Summary,
    /// Hashes of the pages' places in a wiki. Of two pages for one place, the first counts.
    seen: FxHashSet<u64>,
}

impl Builder {
    /// Damage is kept with the index as a finding. A failed read is an error, since it may pass.
    fn add_pack(&mut self, file: &Path, cache: &Cache, technologies: &Technologies) -> Result<()> {
        let mut lines = match pack::read(file) {
            Ok(lines) => lines,
            Err(error) if error.is::<io::Error>() => return Err(error),
            Err(error) => {
                self.report(file, &format!("not read: {}", error::inline(&error)));
                return Ok(());
            }
        };
        let mut damaged = 0;
        loop {
            let batch: Vec<_> = lines.by_ref().take(BATCH).collect();
            if batch.is_empty() {
                break;
            }
            let mut fresh = Vec::new();
            for line in batch {
                let Some(packed) = line? else {
                    damaged += 1;
                    continue;
                };
                if self.seen.insert(FxBuildHasher.hash_one(&packed.path)) {
                    fresh.push(packed);
                }
            }
            let documents: Vec<_> = fresh
                .par_iter()
                .map_init(Stems::default, |stems, packed| {
                    document_of(
                        packed.parse(file, technologies)?,
                        &self.fields,
                        technologies,
                        stems,
                    )
                })
                .collect();
            for (document, lengths) in documents.into_iter().flatten() {
                self.summary.totals.count(lengths);
                self.writer.add_document(document)?;
            }
            cache.report("indexing", self.seen.len(), 0);
        }
        if damaged > 0 {
            self.report(file, &format!("{damaged} of its pages are damaged"));
        }
        Ok(())
    }

    fn report(&mut self, file: &Path, cause: &str) {
        let message = format!("{cause}; `kitroute wiki import --refresh` fetches it again");
        self.summary
            .findings
            .push(Finding::new(Code::Unreadable, file, message));
    }
}

/// None for a page that describes no helper.
fn document_of(
    page: Page,
    fields: &Fields,
    technologies: &Technologies,
    stems: &mut Stems,
) -> Option<(TantivyDocument, Lengths)> {
    let stored = postcard::to_stdvec(&page).ok()?;
    let proofs = library::proofs_of(&page);
    let helper = Helper::listed(vec![page])?;

    let mut labels = Vec::new();
    if helper.needs.breadth == Breadth::Stack && helper.install_command().is_some() {
        labels.extend(helper.needs.technologies().map(Label::Serves));
    }
    labels.push(Label::Id(&helper.id));
    labels.extend(proofs.iter().map(|proof| Label::Proof(proof)));

    // A pack's documents are never replaced one by one, so their key is free to hold their merit.
    let (mut document, lengths) = fields.document(merit(&helper), &helper, "", technologies, stems);
    for label in labels {
        document.add_u64(fields.label, FxBuildHasher.hash_one(label));
    }
    document.add_bytes(fields.page, &stored);
    Some((document, lengths))
}

/// Orders pages as suggestions: by how few needs they have, which makes a fit likelier, then by
/// quality, and then by a hash of the id, so that ties fall the same way on every run.
fn merit(helper: &Helper) -> u64 {
    let simplicity = MANY_NEEDS.saturating_sub(helper.needs.groups.len()) as u64;
    let quality = (helper.quality() * 1000.0) as u64;
    simplicity << 48 | quality << 32 | FxBuildHasher.hash_one(&helper.id) >> 32
}
