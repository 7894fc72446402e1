//! What the index holds of one helper.

use std::hash::BuildHasher;
use std::path::Path;

use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::{DocId, SegmentReader, TantivyDocument};

use super::terms;
use crate::catalog::inventory;
use crate::catalog::library::Helper;
use crate::helper::{Kind, learned};
use crate::support::text;
use crate::technology::{Technologies, words};

/// How much of a body is indexed.
const BODY_BYTES: usize = 100_000;

/// A body of fewer terms has no fingerprint: short ones are alike by chance.
const FINGERPRINTED_FROM: usize = 30;

/// How many of a fingerprint's 64 bits may differ between copies. Unrelated texts differ in about 32.
const COPY_BITS: u32 = 10;

/// A SimHash of the body, which changes little when the body does. Zero for none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn is_copy_of(self, other: Self) -> bool {
        self.0 != 0 && other.0 != 0 && (self.0 ^ other.0).count_ones() <= COPY_BITS
    }

    fn of(terms: &str) -> Self {
        let hashes: Vec<u64> = terms
            .split_terminator(' ')
            .map(|term| FxBuildHasher.hash_one(term))
            .collect();
        if hashes.len() < FINGERPRINTED_FROM {
            return Self(0);
        }
        // Each pair of neighbouring terms votes once, so that boilerplate repeated many times does not decide.
        let mut pairs: Vec<u64> = hashes
            .windows(2)
            .map(|pair| scramble(pair[0].rotate_left(17) ^ pair[1]))
            .collect();
        pairs.sort_unstable();
        pairs.dedup();
        let is_set = |bit: u32| {
            pairs.iter().filter(|&&pair| (pair >> bit) & 1 == 1).count() * 2 > pairs.len()
        };
        Self((0..64).map(|bit| u64::from(is_set(bit)) << bit).sum())
    }
}

/// Spreads a hash evenly over all of its bits.
fn scramble(hash: u64) -> u64 {
    let mixed = (hash ^ (hash >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}

/// What is read of every document on every search.
#[derive(Clone, Copy)]
pub struct Sketch {
    /// In terms: the name, the description and the body.
    pub lengths: [u16; 3],
    pub fingerprint: Fingerprint,
    pub owner: u64,
}

/// Differs whenever anything that is indexed does.
pub fn key(helper: &Helper) -> u64 {
    let needs: Vec<&str> = helper.needs.technologies().collect();
    FxBuildHasher.hash_one((
        owner(helper),
        &helper.sha256,
        &helper.name,
        &helper.description,
        &helper.tags,
        needs,
    ))
}

/// The same for every version of one helper.
pub fn owner(helper: &Helper) -> u64 {
    let file = helper
        .installation
        .as_ref()
        .map(|installation| installation.path.as_os_str());
    FxBuildHasher.hash_one((file, helper.kind, &helper.name))
}

pub fn unpack(lengths: u64) -> [u16; 3] {
    [0, 16, 32].map(|shift| (lengths >> shift) as u16)
}

/// Adds a document to each field's sum and count. A catalog entry has no body, and must not make every skill's look long.
pub fn count_lengths(totals: &mut [(u64, u64); 3], lengths: [u16; 3]) {
    for ((sum, count), length) in totals.iter_mut().zip(lengths) {
        (*sum, *count) = (*sum + u64::from(length), *count + u64::from(length > 0));
    }
}

pub fn sketches(segment: &SegmentReader) -> Result<impl Iterator<Item = (DocId, u64, Sketch)>> {
    let column = |name| {
        segment
            .fast_fields()
            .u64(name)
            .map(|column| column.first_or_default_col(0))
    };
    let (keys, lengths, fingerprints, owners) = (
        column("key")?,
        column("lengths")?,
        column("fingerprint")?,
        column("owner")?,
    );
    Ok(segment.doc_ids_alive().map(move |doc| {
        let lengths = unpack(lengths.get_val(doc));
        (
            doc,
            keys.get_val(doc),
            Sketch {
                lengths,
                fingerprint: Fingerprint(fingerprints.get_val(doc)),
                owner: owners.get_val(doc),
            },
        )
    }))
}

/// Each word's term, remembered because stemming is most of the work.
pub type Stems = FxHashMap<String, Option<String>>;

#[derive(Clone)]
pub struct Fields {
    /// The name with the tags, the description and the body.
    pub text: [Field; 3],
    pub key: Field,
    lengths: Field,
    fingerprint: Field,
    owner: Field,
    path: Field,
    /// Only in the index of packs: what a page is looked up by, and the page.
    pub label: Field,
    pub page: Field,
}

impl Fields {
    pub fn new() -> (Schema, Self) {
        let mut schema = Schema::builder();
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_fieldnorms(false);
        let terms = TextOptions::default()
            .set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqs));
        let fields = Self {
            text: ["name", "description", "body"]
                .map(|name| schema.add_text_field(name, terms.clone())),
            key: schema.add_u64_field("key", FAST | INDEXED),
            lengths: schema.add_u64_field("lengths", FAST),
            fingerprint: schema.add_u64_field("fingerprint", FAST),
            owner: schema.add_u64_field("owner", FAST),
            path: schema.add_text_field("path", STORED),
            label: schema.add_u64_field("label", INDEXED),
            page: schema.add_bytes_field("page", STORED),
        };
        (schema.build(), fields)
    }

    /// Also gives the lengths of its fields.
    pub fn document(
        &self,
        key: u64,
        helper: &Helper,
        technologies: &Technologies,
        stems: &mut Stems,
    ) -> (TantivyDocument, [u16; 3]) {
        let mut analyse = |text: &str| {
            let mut terms = String::new();
            terms::words(text, |word| {
                if !stems.contains_key(word) {
                    stems.insert(word.to_owned(), terms::term(word));
                }
                terms.extend(stems[word].iter().flat_map(|term| [term.as_str(), " "]));
            });
            terms
        };
        let installation = helper
            .installation
            .as_ref()
            .filter(|_| helper.kind != Kind::Mcp);
        let body = installation
            .and_then(|installation| inventory::instructions(&installation.path).ok())
            .unwrap_or_default();
        let mut texts = [
            &helper.name,
            &helper.description,
            text::prefix(&learned::without(&body), BODY_BYTES),
        ]
        .map(&mut analyse);
        let lengths = texts.each_ref().map(|terms| {
            terms
                .split_terminator(' ')
                .count()
                .min(usize::from(u16::MAX)) as u64
        });
        let fingerprint = Fingerprint::of(&texts[2]);

        // Tags and technologies count as the name does, once each, without making it long.
        let named = |text: &str| -> Vec<String> {
            let plain = technologies
                .mentions(&words(text))
                .into_iter()
                .filter(|found| !found.is_ambiguous);
            plain
                .map(|found| terms::of_technology(&found.rule.id))
                .collect()
        };
        let tags = helper.tags.join(", ");
        let mut labels: Vec<String> = analyse(&tags)
            .split_terminator(' ')
            .map(str::to_owned)
            .collect();
        labels.extend(
            helper
                .needs
                .technologies()
                .map(terms::of_technology)
                .chain(named(&helper.name))
                .chain(named(&tags)),
        );
        labels.retain(|label| !texts[0].split(' ').any(|term| term == label));
        labels.sort();
        labels.dedup();
        texts[0] += &labels.join(" ");
        texts[1] += &named(&helper.description).join(" ");

        let mut document = TantivyDocument::new();
        self.text
            .iter()
            .zip(&texts)
            .for_each(|(&field, terms)| document.add_text(field, terms));
        document.add_u64(self.key, key);
        document.add_u64(
            self.lengths,
            lengths[0] | lengths[1] << 16 | lengths[2] << 32,
        );
        document.add_u64(self.fingerprint, fingerprint.0);
        document.add_u64(self.owner, owner(helper));
        document.add_text(self.path, helper.path().unwrap_or_default());
        (document, lengths.map(|length| length as u16))
    }

    /// Whether the file that a stored document came from no longer exists.
    pub fn is_gone(&self, stored: &TantivyDocument) -> bool {
        let path = stored
            .get_first(self.path)
            .and_then(|value| value.as_str())
            .unwrap_or("");
        !path.is_empty() && !Path::new(path).exists()
    }
}
