//! BM25F over the postings. tantivy's own scorer has no field weights that saturate together.

use anyhow::Result;
use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, SegmentReader, TERMINATED, Term};

use super::{Index, document};

/// The name, the description and the body.
const FIELD_WEIGHTS: [f32; 3] = [20.0, 12.0, 1.0];
const SATURATION: f32 = 8.0;
const LENGTH_PENALTY: f32 = 0.9;

/// One helper that has a term.
#[derive(Clone, Copy)]
pub struct Posting {
    pub slot: usize,
    /// From 0 to 1; times the term's rarity, it is the term's share of the score.
    pub strength: f32,
    /// The term is in the name, the tags or the description.
    pub is_prominent: bool,
}

impl Index {
    /// The helpers that have any of `spellings`, which count as one term.
    pub fn postings(&self, spellings: &[String]) -> Result<Vec<Posting>> {
        let mut found = Vec::new();
        for (segment, slots) in self.searcher.segment_readers().iter().zip(&self.slots) {
            let locate = |doc: u32| {
                let slot = (*slots.get(doc as usize)?)? as usize;
                Some((slot, self.sketches[slot]?.lengths))
            };
            self.read_segment(segment, spellings, locate, &mut found)?;
        }
        let mut first = self.sketches.len();
        for segment in self
            .packs
            .iter()
            .flat_map(|packs| packs.searcher.segment_readers())
        {
            let lengths = segment
                .fast_fields()
                .u64("lengths")?
                .first_or_default_col(0);
            let locate =
                |doc: u32| Some((first + doc as usize, document::unpack(lengths.get_val(doc))));
            self.read_segment(segment, spellings, locate, &mut found)?;
            first += segment.max_doc() as usize;
        }
        Ok(found)
    }

    /// `locate` gives a document's slot and lengths, if it is in use.
    fn read_segment(
        &self,
        segment: &SegmentReader,
        spellings: &[String],
        locate: impl Fn(u32) -> Option<(usize, [u16; 3])>,
        found: &mut Vec<Posting>,
    ) -> Result<()> {
        let mut lists = Vec::new();
        for (place, &field) in self.fields.text.iter().enumerate() {
            let inverted = segment.inverted_index(field)?;
            for spelling in spellings {
                let postings = inverted.read_postings(
                    &Term::from_field_text(field, spelling),
                    IndexRecordOption::WithFreqs,
                )?;
                lists.extend(postings.map(|postings| (place, postings)));
            }
        }
        let averages = self
            .lengths
            .map(|(sum, count)| sum.max(1) as f32 / count.max(1) as f32);
        while let Some(doc) = lists
            .iter()
            .map(|(_, postings)| postings.doc())
            .min()
            .filter(|&doc| doc != TERMINATED)
        {
            let mut counts = [0_u32; 3];
            for (place, postings) in lists
                .iter_mut()
                .filter(|(_, postings)| postings.doc() == doc)
            {
                counts[*place] = postings.term_freq().max(counts[*place]);
                postings.advance();
            }
            let Some((slot, lengths)) = locate(doc) else {
                continue;
            };
            let weighted = |field: usize| {
                let relative_length = f32::from(lengths[field].max(1)) / averages[field];
                FIELD_WEIGHTS[field] * counts[field] as f32
                    / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length)
            };
            let frequency: f32 = (0..3).map(weighted).sum();
            found.push(Posting {
                slot,
                strength: frequency / (frequency + SATURATION),
                is_prominent: counts[0] + counts[1] > 0,
            });
        }
        Ok(())
    }

    /// The inverse document frequency of a term that `holders` helpers have.
    pub fn rarity(&self, holders: usize) -> f32 {
        (1.0 + (self.size.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
    }
}
