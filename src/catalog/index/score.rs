//! BM25F over the postings. tantivy's own scorer has no field weights that saturate together.

use anyhow::Result;
use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, SegmentReader, TERMINATED, Term};

use super::Index;
use super::document::documents_with;
use super::lengths::Lengths;
use super::packs::PackedPage;
use crate::catalog::slot::Slot;

pub struct Bm25 {
    /// What a term counts for in the name, in the description and in the body.
    pub field_weights: [f32; 3],
    /// k1: the weighted count at which a term has half of its full strength.
    pub saturation: f32,
    /// b: how far a longer field makes each of its terms count for less.
    pub length_penalty: f32,
}

/// Whose document it is.
#[derive(Clone, Copy)]
pub enum Holder {
    Library(Slot),
    /// An imported page, which joins the library only if it makes the shortlist.
    Packed(PackedPage),
}

/// One helper that has a term.
#[derive(Clone, Copy)]
pub struct Posting {
    pub holder: Holder,
    /// From 0 to 1. Times the term's rarity, it is the term's share of the score.
    pub strength: f32,
    /// The term is in the name, the tags or the description.
    pub is_prominent: bool,
}

impl Index {
    /// The helpers that have any of `spellings`, which count as one term.
    pub fn postings(&self, spellings: &[String], bm25: &Bm25) -> Result<Vec<Posting>> {
        let means = self.totals.means();
        let mut postings = Vec::new();
        for (reader, segment) in self.searcher.segment_readers().iter().zip(&self.segments) {
            self.count_term(reader, spellings, |doc, counts| {
                if let Some(&Some(slot)) = segment.slots.get(doc as usize) {
                    let lengths = segment.columns.lengths(doc);
                    postings.push(bm25.posting(Holder::Library(slot), counts, lengths, means));
                }
            })?;
        }

        let Some(packs) = &self.packs else {
            return Ok(postings);
        };
        let mut first_of_segment = 0;
        for (segment, columns) in packs.searcher.segment_readers().iter().zip(&packs.columns) {
            self.count_term(segment, spellings, |doc, counts| {
                let holder = Holder::Packed(PackedPage::new(first_of_segment + doc as usize));
                postings.push(bm25.posting(holder, counts, columns.lengths(doc), means));
            })?;
            first_of_segment += segment.max_doc() as usize;
        }
        Ok(postings)
    }

    /// The helpers that have a [mark](super::marks).
    pub fn marked(&self, mark: &str) -> Result<Vec<Holder>> {
        let term = Term::from_field_text(self.fields.marks, mark);
        let mut holders = Vec::new();
        for (reader, segment) in self.searcher.segment_readers().iter().zip(&self.segments) {
            for doc in documents_with(&term, reader)? {
                if let Some(&Some(slot)) = segment.slots.get(doc as usize) {
                    holders.push(Holder::Library(slot));
                }
            }
        }
        if let Some(packs) = &self.packs {
            let mut first_of_segment = 0;
            for segment in packs.searcher.segment_readers() {
                for doc in documents_with(&term, segment)? {
                    let page = PackedPage::new(first_of_segment + doc as usize);
                    holders.push(Holder::Packed(page));
                }
                first_of_segment += segment.max_doc() as usize;
            }
        }
        Ok(holders)
    }

    /// Calls `each` for every document of a segment that has the term, with how often its name, its
    /// description and its body have it.
    fn count_term(
        &self,
        segment: &SegmentReader,
        spellings: &[String],
        mut each: impl FnMut(DocId, [u32; 3]),
    ) -> Result<()> {
        let mut lists = Vec::new();
        for (place, &field) in self.fields.text.iter().enumerate() {
            let inverted = segment.inverted_index(field)?;
            for spelling in spellings {
                let term = Term::from_field_text(field, spelling);
                if let Some(list) = inverted.read_postings(&term, IndexRecordOption::WithFreqs)? {
                    lists.push((place, list));
                }
            }
        }
        // The lists are sorted by document, so they are merged by always taking the least.
        loop {
            let doc = lists
                .iter()
                .map(|(_, list)| list.doc())
                .min()
                .unwrap_or(TERMINATED);
            if doc == TERMINATED {
                return Ok(());
            }
            let mut counts = [0; 3];
            for (place, list) in &mut lists {
                if list.doc() == doc {
                    counts[*place] = list.term_freq().max(counts[*place]);
                    list.advance();
                }
            }
            each(doc, counts);
        }
    }

    /// The inverse document frequency of a term that `holders` helpers have.
    pub fn rarity(&self, holders: usize) -> f32 {
        (1.0 + (self.size.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
    }
}

impl Bm25 {
    fn posting(
        &self,
        holder: Holder,
        counts: [u32; 3],
        lengths: Lengths,
        mean_lengths: [f32; 3],
    ) -> Posting {
        let mut frequency = 0.0;
        for field in 0..counts.len() {
            let relative_length = f32::from(lengths.0[field].max(1)) / mean_lengths[field];
            frequency += self.field_weights[field] * counts[field] as f32
                / (1.0 - self.length_penalty + self.length_penalty * relative_length);
        }
        let [in_name, in_description, _] = counts;
        Posting {
            holder,
            strength: frequency / (frequency + self.saturation),
            is_prominent: in_name + in_description > 0,
        }
    }
}
