//! What the index holds of one helper.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tantivy::columnar::ColumnValues;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, SchemaBuilder, TextFieldIndexing,
    TextOptions, Value,
};
use tantivy::{DocId, DocSet, SegmentReader, TERMINATED, TantivyDocument, Term};

use super::fingerprint::Fingerprint;
use super::lengths::Lengths;
use super::marks::{self, Claims};
use super::terms;
use crate::catalog::library::Helper;
use crate::helper::learned;
use crate::support::text;
use crate::technology::{self, Technologies};

/// How much of a body is indexed.
const MAX_BODY_BYTES: usize = 100_000;

// The names of the columns, which hold one number for every document.
const KEY: &str = "key";
const LENGTHS: &str = "lengths";
const FINGERPRINT: &str = "fingerprint";
const OWNER: &str = "owner";

/// A hash that differs whenever anything that is indexed of a helper does.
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

/// A hash that is the same for every version of one helper.
pub fn owner(helper: &Helper) -> u64 {
    let file = helper
        .installation
        .as_ref()
        .map(|installation| installation.path.as_os_str());
    FxBuildHasher.hash_one((file, helper.kind, &helper.name))
}

/// The columns of one segment. Every document has exactly one value in each.
#[derive(Clone)]
pub struct Columns {
    keys: Arc<dyn ColumnValues>,
    lengths: Arc<dyn ColumnValues>,
    fingerprints: Arc<dyn ColumnValues>,
    owners: Arc<dyn ColumnValues>,
}

impl Columns {
    pub fn open(segment: &SegmentReader) -> Result<Self> {
        let columns = segment.fast_fields();
        Ok(Self {
            keys: columns.u64(KEY)?.values,
            lengths: columns.u64(LENGTHS)?.values,
            fingerprints: columns.u64(FINGERPRINT)?.values,
            owners: columns.u64(OWNER)?.values,
        })
    }

    /// See [`key`].
    pub fn key(&self, doc: DocId) -> u64 {
        self.keys.get_val(doc)
    }

    pub fn lengths(&self, doc: DocId) -> Lengths {
        Lengths::unpack(self.lengths.get_val(doc))
    }

    pub fn fingerprint(&self, doc: DocId) -> Fingerprint {
        Fingerprint(self.fingerprints.get_val(doc))
    }

    /// See [`owner`].
    pub fn owner(&self, doc: DocId) -> u64 {
        self.owners.get_val(doc)
    }
}

pub fn documents_with(term: &Term, segment: &SegmentReader) -> Result<Vec<DocId>> {
    let mut documents = Vec::new();
    let inverted = segment.inverted_index(term.field())?;
    if let Some(mut list) = inverted.read_postings(term, IndexRecordOption::Basic)? {
        while list.doc() != TERMINATED {
            documents.push(list.doc());
            list.advance();
        }
    }
    Ok(documents)
}

pub fn schema() -> Schema {
    let mut schema = Schema::builder();
    Fields::add_to(&mut schema);
    schema.build()
}

/// The handles of the schema's fields.
#[derive(Clone)]
pub struct Fields {
    /// The name with the tags, the description and the body.
    pub text: [Field; 3],
    pub marks: Field,
    pub key: Field,
    lengths: Field,
    fingerprint: Field,
    owner: Field,
    path: Field,
    /// Only in the index of packs: what a page is looked up by.
    pub label: Field,
    /// Only in the index of packs: the parsed page.
    pub page: Field,
}

impl Fields {
    pub fn new() -> Self {
        Self::add_to(&mut Schema::builder())
    }

    fn add_to(schema: &mut SchemaBuilder) -> Self {
        // The texts are already terms, so tantivy only splits them at spaces.
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_fieldnorms(false)
            .set_index_option(IndexRecordOption::WithFreqs);
        let terms = TextOptions::default().set_indexing_options(indexing);
        Self {
            text: ["name", "description", "body"]
                .map(|name| schema.add_text_field(name, terms.clone())),
            marks: schema.add_text_field("marks", terms),
            key: schema.add_u64_field(KEY, FAST | INDEXED),
            lengths: schema.add_u64_field(LENGTHS, FAST),
            fingerprint: schema.add_u64_field(FINGERPRINT, FAST),
            owner: schema.add_u64_field(OWNER, FAST),
            path: schema.add_text_field("path", STORED),
            label: schema.add_u64_field("label", INDEXED),
            page: schema.add_bytes_field("page", STORED),
        }
    }

    /// The document for a helper whose instructions are `body`, and the lengths of its fields.
    pub fn document(
        &self,
        key: u64,
        helper: &Helper,
        body: &str,
        technologies: &Technologies,
        stems: &mut Stems,
    ) -> (TantivyDocument, Lengths) {
        let body = stems.terms_of(text::prefix(
            &learned::without_entries(body),
            MAX_BODY_BYTES,
        ));
        let mut name = stems.terms_of(&helper.name);
        let claims = Claims::of(&helper.description);
        let mut description = stems.terms_of(&claims.claimed);
        let lengths = Lengths([length(&name), length(&description), length(&body)]);

        // These are added after the lengths are taken, so that they do not make a field look long.
        name += &extra_name_terms(helper, &name, technologies, stems).join(" ");
        description += &technology_terms(&claims.claimed, technologies).join(" ");

        let mut document = TantivyDocument::new();
        for (field, terms) in self.text.into_iter().zip([&name, &description, &body]) {
            document.add_text(field, terms);
        }
        let marks = marks::of_helper(&helper.name, &claims, &helper.activation.triggers);
        document.add_text(self.marks, marks.join(" "));
        document.add_u64(self.key, key);
        document.add_u64(self.lengths, lengths.pack());
        document.add_u64(self.fingerprint, Fingerprint::of(&body).0);
        document.add_u64(self.owner, owner(helper));
        document.add_text(self.path, helper.path().unwrap_or_default());
        (document, lengths)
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

/// Each word's term, remembered because stemming is most of the work of indexing.
#[derive(Default)]
pub struct Stems(FxHashMap<String, Option<String>>);

impl Stems {
    /// The terms of a text, with a space after each.
    fn terms_of(&mut self, text: &str) -> String {
        let mut terms = String::new();
        terms::words(text, |word| {
            if !self.0.contains_key(word) {
                self.0.insert(word.to_owned(), terms::term(word));
            }
            if let Some(term) = &self.0[word] {
                terms.push_str(term);
                terms.push(' ');
            }
        });
        terms
    }
}

fn length(terms: &str) -> u16 {
    u16::try_from(terms.split_terminator(' ').count()).unwrap_or(u16::MAX)
}

/// A helper's tags, triggers and technologies count as its name does, once each.
fn extra_name_terms(
    helper: &Helper,
    name_terms: &str,
    technologies: &Technologies,
    stems: &mut Stems,
) -> Vec<String> {
    let tags = [&helper.tags[..], &helper.activation.triggers]
        .concat()
        .join(", ");
    let mut extra: Vec<String> = stems
        .terms_of(&tags)
        .split_terminator(' ')
        .map(str::to_owned)
        .collect();
    extra.extend(helper.needs.technologies().map(terms::of_technology));
    extra.extend(technology_terms(&helper.name, technologies));
    extra.extend(technology_terms(&tags, technologies));
    extra.retain(|term| !name_terms.split(' ').any(|known| known == term));
    extra.sort();
    extra.dedup();
    extra
}

/// The terms of the technologies that a text names beyond doubt.
fn technology_terms(text: &str, technologies: &Technologies) -> Vec<String> {
    let mentions = technologies.mentions(&technology::words(text));
    let plain = mentions.into_iter().filter(|mention| !mention.is_ambiguous);
    plain
        .map(|mention| terms::of_technology(&mention.rule.id))
        .collect()
}
