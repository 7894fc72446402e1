//! BM25F over the postings. tantivy's own scorer has no field weights that saturate together.

use anyhow::Result;
use tantivy::postings::Postings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED, Term};

use super::Index;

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
        let mut frequencies = vec![[0_u32; 3]; self.sketches.len()];
        for (segment, slots) in self.searcher.segment_readers().iter().zip(&self.slots) {
            for (place, &field) in self.fields.text.iter().enumerate() {
                let inverted = segment.inverted_index(field)?;
                for spelling in spellings {
                    let found = inverted
                        .read_postings(&Term::from_field_text(field, spelling), IndexRecordOption::WithFreqs)?;
                    let Some(mut postings) = found else { continue };
                    while postings.doc() != TERMINATED {
                        if let Some(&Some(slot)) = slots.get(postings.doc() as usize) {
                            let frequency = &mut frequencies[slot as usize][place];
                            *frequency = postings.term_freq().max(*frequency);
                        }
                        postings.advance();
                    }
                }
            }
        }
        let having = frequencies.iter().zip(&self.sketches).enumerate().filter(|(_, (counts, _))| **counts != [0; 3]);
        let posting = |(slot, (counts, sketch)): (usize, (&[u32; 3], &Option<super::Sketch>))| {
            let lengths = sketch.as_ref()?.lengths;
            let weighted = |field: usize| {
                let relative_length = f32::from(lengths[field].max(1)) / self.average_lengths[field];
                FIELD_WEIGHTS[field] * counts[field] as f32 / (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_length)
            };
            let frequency: f32 = (0..3).map(weighted).sum();
            Some(Posting {
                slot,
                strength: frequency / (frequency + SATURATION),
                is_prominent: counts[0] + counts[1] > 0,
            })
        };
        Ok(having.filter_map(posting).collect())
    }

    /// The inverse document frequency of a term that `holders` helpers have.
    pub fn rarity(&self, holders: usize) -> f32 {
        (1.0 + (self.size.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
    }
}
