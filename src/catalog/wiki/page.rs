//! One Markdown file of a wiki.

use std::collections::BTreeSet;
use std::path::Path;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::source::{Layer, shipped_file};
use crate::helper::Kind;
use crate::support::finding::{Code, Finding};
use crate::support::tree::SyntaxError;
use crate::support::{disk, frontmatter, text};
use crate::technology::Technologies;

/// Folders of pages that describe no helper.
pub const NOTE_FOLDERS: [&str; 4] = ["concepts", "comparisons", "queries", "external-catalogs"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Page {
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    /// As it was written.
    pub target: String,
    pub kind: LinkKind,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkKind {
    Companion,
    Alternative,
}

/// A page's slug keeps the `:` of a plugin's helper and the `@` of a second copy.
pub fn slug(name: &str) -> String {
    let mut slug = String::new();
    for part in name.split_inclusive([':', '@']) {
        slug += &text::slug(part);
        slug.extend(part.chars().last().filter(|last| ":@".contains(*last)));
    }
    slug
}

/// Whether a file within a wiki is one of its pages, or is meant to be.
pub fn is_page(within: &str) -> bool {
    let is_reserved = ["schema.md", "purpose.md", "index.md", "log.md", "readme.md"]
        .contains(&within.to_lowercase().as_str());
    within.to_lowercase().ends_with(".md") && !is_reserved && !within.starts_with("raw/")
}

/// `within` is the file's place in its wiki, and `path` is how it is shown.
pub fn parse(
    within: &str,
    path: &str,
    source: &str,
    technologies: &Technologies,
) -> (Option<Page>, Vec<Finding>) {
    let finding = |code, line: u32, message: String| Finding::new(code, path, message).at(line);
    let name = slug(
        &Path::new(within)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy(),
    );
    let folder = within
        .strip_prefix("entities/")
        .unwrap_or(within)
        .split('/')
        .next()
        .unwrap_or("");
    let kind = Kind::ALL
        .into_iter()
        .find(|kind| within.starts_with("entities/") && kind.folder() == folder);
    let id = match kind {
        Some(kind) => kind.id(&name).to_string(),
        None if NOTE_FOLDERS.contains(&folder) => format!("{folder}/{name}"),
        None => {
            let meant = text::nearest(folder, Kind::ALL.map(Kind::folder)).unwrap_or("skills");
            let message = format!(
                "not read: a helper's page belongs in a folder such as entities/{meant}/, and a note in concepts/"
            );
            return (None, vec![finding(Code::Misplaced, 1, message)]);
        }
    };
    let document = frontmatter::parse(source);
    if let Some(conflict) = SyntaxError::conflict(&source[..source.len() - document.body.len()]) {
        return (None, vec![conflict.finding(path, "the page was left out")]);
    }
    let schema = document.keys.get("schema");
    if !schema.is_null() && schema.text() != Some("1") {
        let message = "not read: this kitroute knows only `schema: 1`; upgrade it".to_owned();
        return (
            None,
            vec![finding(
                Code::NewerSchema,
                text::line_at(source, schema.at),
                message,
            )],
        );
    }

    let (mut fields, mut findings, mut seen) = (Fields::default(), Vec::new(), BTreeSet::new());
    for (key, node) in document.keys.entries().filter(|_| kind.is_some()) {
        let is_blocked = fields.never_load == Some(true);
        let repeated = (!seen.insert(key)).then(|| {
            (
                Code::DuplicateKey,
                format!("`{key}` is given twice; keep one"),
            )
        });
        let mistyped = kind
            .filter(|_| key == "type")
            .and_then(|kind| type_fault(kind, node.text().unwrap_or("")));
        let faults = [fields.read(key, node, technologies), repeated, mistyped]
            .into_iter()
            .flatten();
        findings.extend(
            faults.map(|(code, message)| finding(code, text::line_at(source, node.at), message)),
        );
        fields.never_load = if is_blocked {
            Some(true)
        } else {
            fields.never_load
        };
    }
    let stray = "this line is ignored: write it as `key: value`";
    findings.extend(
        document
            .stray_lines
            .iter()
            .map(|&line| finding(Code::Syntax, line, stray.to_owned())),
    );
    if kind.is_some() {
        findings.extend(
            misplaced_key(source, document.body, document.keys.is_null()).map(|(line, key)| {
                finding(
                    Code::Syntax,
                    line,
                    format!("`{key}` is ignored here: keys go at the top, between two `---` lines"),
                )
            }),
        );
    }
    let links = links(source, document.body);
    (
        Some(Page {
            id,
            kind,
            layer: Layer::Shipped,
            source: 0,
            path: path.to_owned(),
            fields,
            links,
        }),
        findings,
    )
}

fn type_fault(kind: Kind, written: &str) -> Option<(Code, String)> {
    let agrees = [kind.prefix(), &text::label(&kind)]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(written));
    (!agrees).then(|| {
        (
            Code::BadValue,
            format!(
                "`type` must be `{}` in entities/{}/",
                kind.prefix(),
                kind.folder()
            ),
        )
    })
}

/// A setting that has landed in the body, where it would otherwise be ignored in silence.
fn misplaced_key<'a>(
    source: &str,
    body: &'a str,
    lacks_frontmatter: bool,
) -> Option<(u32, &'a str)> {
    let before_code = body.split("```").next()?;
    text::lines_with_offsets(before_code).find_map(|(at, line)| {
        let key = line.split_once(':')?.0.trim();
        let is_key = matches!(key, "never_load" | "always_load")
            || (lacks_frontmatter && Fields::KEYS.contains(&key));
        is_key.then(|| (text::line_at(source, source.len() - body.len() + at), key))
    })
}

/// The wikilinks of `body`, which is the end of `source`.
pub fn links(source: &str, body: &str) -> Vec<Link> {
    let (mut links, mut kind) = (Vec::new(), LinkKind::Companion);
    let (mut line, mut counted_to) = (text::line_at(source, source.len() - body.len()), 0);
    for (event, range) in Parser::new_ext(body, Options::ENABLE_WIKILINKS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                let title = body[range].trim_start_matches(['#', ' ']).to_lowercase();
                let replaces = title.starts_with("alternative") || title.starts_with("replace");
                kind = if replaces {
                    LinkKind::Alternative
                } else {
                    LinkKind::Companion
                };
            }
            Event::Start(Tag::Link {
                link_type: LinkType::WikiLink { .. },
                dest_url,
                ..
            }) if !dest_url.starts_with('#') => {
                line +=
                    text::line_at(body.get(counted_to..range.start).unwrap_or(""), usize::MAX) - 1;
                counted_to = range.start;
                links.push(Link {
                    target: dest_url.trim_end_matches('\\').to_owned(),
                    kind,
                    line,
                });
            }
            _ => {}
        }
    }
    links
}

/// The text of the page at `path`.
pub fn text_of(layer: Layer, path: &str) -> Option<String> {
    match layer {
        Layer::Shipped => shipped_file(path).map(str::to_owned),
        Layer::Imported => super::pack::text_at(path),
        _ => disk::read_text(Path::new(path)).ok(),
    }
}

impl Page {
    /// Read again on demand, since only messages need it.
    pub fn line_of(&self, key: &str) -> u32 {
        let source = text_of(self.layer, &self.path).unwrap_or_default();
        text::line_at(&source, frontmatter::parse(&source).keys.get(key).at)
    }
}

/// Where the page for an id lies in a wiki. Windows allows no colon in a file's name.
pub fn place(id: &str) -> String {
    let (prefix, slug) = id.split_once('/').unwrap_or(("concepts", id));
    let kind = Kind::ALL.into_iter().find(|kind| kind.prefix() == prefix);
    let folder = kind.map_or_else(
        || prefix.to_owned(),
        |kind| format!("entities/{}", kind.folder()),
    );
    format!("{folder}/{}.md", slug.replace(':', "-"))
}
