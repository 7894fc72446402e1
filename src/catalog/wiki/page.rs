//! One Markdown file of a wiki.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::layer::Layer;
use super::links::{Link, links};
use super::names;
use crate::helper::Kind;
use crate::support::finding::{Code, Finding};
use crate::support::frontmatter::{self, Document};
use crate::support::text;
use crate::support::tree::{Node, SyntaxError};
use crate::technology::Technologies;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page {
    /// A helper's id, or a note's folder and slug.
    pub id: String,
    /// None for a note.
    pub kind: Option<Kind>,
    pub layer: Layer,
    /// Which wiki it is in, counting from the earliest.
    pub source: usize,
    pub path: String,
    pub fields: Fields,
    pub links: Vec<Link>,
}

impl Page {
    /// What its links and its `conflicts` name, as they were written.
    pub fn written_targets(&self) -> impl Iterator<Item = &String> {
        let conflicts = self.fields.conflicts.as_deref().unwrap_or_default();
        self.links.iter().map(|link| &link.target).chain(conflicts)
    }
}

/// Reads the text of a page. `place` is the file's place in its wiki, and `path` is how it is
/// shown. The page comes back as a shipped one: the caller sets `layer` and `source`.
pub fn parse(
    place: &str,
    path: &str,
    source: &str,
    technologies: &Technologies,
) -> (Option<Page>, Vec<Finding>) {
    let Some(id) = names::id_at(place) else {
        return (None, vec![misplaced(place, path)]);
    };
    let document = frontmatter::parse(source);
    let mut reader = Reader {
        path,
        source,
        findings: Vec::new(),
    };
    if !reader.accepts(&document) {
        return (None, reader.findings);
    }

    let kind = names::kind_at(place);
    let fields = match kind {
        Some(kind) => reader.read_fields(&document.keys, kind, technologies),
        None => Fields::default(),
    };
    reader.check_stray_lines(&document);
    if kind.is_some() {
        reader.check_body_for_keys(&document);
    }
    let page = Page {
        id,
        kind,
        layer: Layer::Shipped,
        source: 0,
        path: path.to_owned(),
        fields,
        links: links(source, document.body),
    };
    (Some(page), reader.findings)
}

fn misplaced(place: &str, path: &str) -> Finding {
    let folders = Kind::ALL.map(Kind::folder);
    let meant = text::nearest(names::folder_of(place), folders).unwrap_or("skills");
    let message = format!(
        "not read: a helper's page belongs in a folder such as entities/{meant}/, \
         and a note in concepts/"
    );
    Finding::new(Code::Misplaced, path, message).at(1)
}

/// Reads one page, and gathers what is wrong with it.
struct Reader<'a> {
    path: &'a str,
    source: &'a str,
    findings: Vec<Finding>,
}

impl Reader<'_> {
    /// Whether the page can be read at all. A merge conflict or a newer schema rules it out.
    fn accepts(&mut self, document: &Document<'_>) -> bool {
        let head = &self.source[..self.source.len() - document.body.len()];
        if let Some(conflict) = SyntaxError::conflict(head) {
            let finding = conflict.finding(self.path, "the page was left out");
            self.findings.push(finding);
            return false;
        }
        let schema = document.keys.get("schema");
        if !schema.is_null() && schema.text() != Some("1") {
            let message = "not read: this kitroute knows only `schema: 1`; upgrade it";
            self.report(Code::NewerSchema, schema.at, message);
            return false;
        }
        true
    }

    fn read_fields(&mut self, keys: &Node, kind: Kind, technologies: &Technologies) -> Fields {
        let mut fields = Fields::default();
        let mut seen = BTreeSet::new();
        for (key, node) in keys.entries() {
            let was_blocked = fields.is_blocked();
            if let Some((code, message)) = fields.read(key, node, technologies) {
                self.report(code, node.at, message);
            }
            // A second `never_load` cannot lift the first.
            if was_blocked {
                fields.never_load = Some(true);
            }
            if !seen.insert(key) {
                let message = format!("`{key}` is given twice; keep one");
                self.report(Code::DuplicateKey, node.at, message);
            }
            if key == "type" {
                self.check_type(kind, node);
            }
        }
        fields
    }

    /// The folder decides what a page describes, and its `type` has to agree.
    fn check_type(&mut self, kind: Kind, node: &Node) {
        let written = node.text().unwrap_or("");
        if written.eq_ignore_ascii_case(kind.prefix())
            || written.eq_ignore_ascii_case(&text::label(&kind))
        {
            return;
        }
        let message = format!(
            "`type` must be `{}` in entities/{}/",
            kind.prefix(),
            kind.folder()
        );
        self.report(Code::BadValue, node.at, message);
    }

    fn check_stray_lines(&mut self, document: &Document<'_>) {
        for &line in &document.stray_lines {
            let message = "this line is ignored: write it as `key: value`";
            self.findings
                .push(Finding::new(Code::Syntax, self.path, message).at(line));
        }
    }

    /// Reports the first key that has landed in the body, where it would be ignored in silence.
    fn check_body_for_keys(&mut self, document: &Document<'_>) {
        let body = document.body;
        let before_code = body.split_once("```").map_or(body, |(prose, _)| prose);
        for (offset, line) in text::lines_with_offsets(before_code) {
            let Some((key, _)) = line.split_once(':') else {
                continue;
            };
            let key = key.trim();
            if Fields::is_switch(key) || (document.keys.is_null() && Fields::KEYS.contains(&key)) {
                let message =
                    format!("`{key}` is ignored here: keys go at the top, between two `---` lines");
                self.report(
                    Code::Syntax,
                    self.source.len() - body.len() + offset,
                    message,
                );
                return;
            }
        }
    }

    /// `offset` counts bytes from the start of the file.
    fn report(&mut self, code: Code, offset: usize, message: impl Into<String>) {
        let line = text::line_at(self.source, offset);
        self.findings
            .push(Finding::new(code, self.path, message).at(line));
    }
}
