//! `index.md`: the pages of a wiki, by type and category.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::log::log_to;
use crate::catalog::Wikis;
use crate::catalog::wiki::{self, Entity, Fields, Layer, Page, Source, Wiki};
use crate::context::Context;
use crate::support::text;

/// What a new index starts with.
pub(super) const OPENING: &str = "# Index\n";
const LIST_START: &str =
    "<!-- `kitroute wiki index` rewrites what stands between these two lines -->";
const LIST_END: &str = "<!-- end of the list -->";

/// A description in the list is cut to this many characters.
const DESCRIPTION_CHARACTERS: usize = 200;

#[derive(Serialize)]
pub struct Indexed {
    pub written: Vec<PathBuf>,
}

/// Rewrites the index of every wiki that people keep.
pub fn index_wikis(context: &Context) -> Result<Indexed> {
    let written = index_where(context, |source| source.layer.is_by_hand())?;
    Ok(Indexed { written })
}

/// Rewrites the index of each wanted wiki, and gives the paths.
pub fn index_where(context: &Context, is_wanted: impl Fn(&Source) -> bool) -> Result<Vec<PathBuf>> {
    context.ensure_persists()?;
    let wikis = Wikis::open(context);
    let pages = wikis.loose_pages();
    let mut findings = Vec::new();
    let wiki = wikis.merge(pages.clone(), &[], &[], &mut findings);
    context.report(findings);

    let mut written = Vec::new();
    for source in wikis.sources() {
        if is_wanted(source) {
            written.push(write_index(
                context,
                source,
                &entities_in(source, &pages, &wiki),
            )?);
        }
    }
    Ok(written)
}

/// Each of `source`'s pages, laid over the shipped one. The other wikis are left out, because an
/// index that the team reads must not show one user's words.
fn entities_in(source: &Source, pages: &[Page], wiki: &Wiki) -> Vec<Entity> {
    let mut entities = Vec::new();
    for page in pages.iter().filter(|page| page.source == source.position) {
        let visible = wiki.entries[&page.id]
            .iter()
            .filter(|other| other.source == source.position || other.layer == Layer::Shipped);
        entities.push(Entity::merge(visible.cloned()));
    }
    entities
}

fn write_index(context: &Context, source: &Source, entities: &[Entity]) -> Result<PathBuf> {
    let path = source.file(&source.folder.join("index.md"))?;
    let log = source.file(&source.folder.join("log.md"))?;
    let list = list(
        entities
            .iter()
            .map(|entity| (entity.id.as_str(), &entity.fields)),
    );
    // The two reads only tell whether there is a change to log. There may be no index yet.
    let before = path.read_text().ok();
    path.amend(OPENING, |index| with_list(index, &list))
        .with_context(|| format!("{}: not written", path.display()))?;
    if path.read_text().ok() != before {
        log_to(context, &log, "index", &text::count(entities.len(), "page"));
    }
    Ok(path.to_path_buf())
}

/// `index` with its list replaced, or added at the end. What a person wrote around the list stays.
pub(super) fn with_list(index: &str, list: &str) -> String {
    let mut block = format!("{LIST_START}\n{list}\n{LIST_END}");
    if index.contains("\r\n") {
        block = block.replace('\n', "\r\n");
    }
    if let Some((before, rest)) = index.split_once(LIST_START)
        && let Some((_, after)) = rest.split_once(LIST_END)
    {
        return format!("{before}{block}{after}");
    }
    format!("{index}\n{block}\n")
}

/// The part of the list for one folder. Helpers' sections sort before those of notes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Section {
    holds_notes: bool,
    heading: String,
}

/// A line for each page, given by its id and its fields, under headings for type and category.
pub(super) fn list<'a>(pages: impl Iterator<Item = (&'a str, &'a Fields)>) -> String {
    let mut sections: BTreeMap<Section, BTreeMap<String, Vec<String>>> = BTreeMap::new();
    for (id, fields) in pages {
        let place = wiki::place(id);
        let section = Section {
            holds_notes: !place.starts_with("entities/"),
            heading: heading(place.rsplit('/').nth(1).unwrap_or("")),
        };
        let category = fields.category.as_deref().unwrap_or("");
        let main_category = category.split_once('/').map_or(category, |(main, _)| main);
        let categories = sections.entry(section).or_default();
        let lines = categories.entry(heading(main_category)).or_default();
        lines.push(list_line(id, fields));
    }

    let mut list = String::new();
    for (section, categories) in sections {
        list += &format!("\n## {}\n", section.heading);
        for (category, mut lines) in categories {
            if !category.is_empty() {
                list += &format!("\n### {category}\n");
            }
            lines.sort();
            list.push('\n');
            list.extend(lines);
        }
    }
    list
}

fn list_line(id: &str, fields: &Fields) -> String {
    match &fields.description {
        Some(description) => {
            let description = text::shorten(description, DESCRIPTION_CHARACTERS);
            format!("- {}: {}\n", link(id), prose(&description))
        }
        None => format!("- {}\n", link(id)),
    }
}

/// "MCP servers" for `mcp-servers`.
fn heading(slug: &str) -> String {
    let mut characters = slug.chars();
    let Some(first) = characters.next() else {
        return String::new();
    };
    let capitalised = format!("{}{}", first.to_uppercase(), characters.as_str());
    capitalised.replace('-', " ").replace("Mcp", "MCP")
}

/// The target of a wikilink to this id, in the form that both kitroute and Obsidian resolve.
pub(super) fn link_target(id: &str) -> String {
    let place = wiki::place(id);
    place
        .trim_start_matches("entities/")
        .trim_end_matches(".md")
        .to_owned()
}

/// A wikilink to the page with this id.
pub fn link(id: &str) -> String {
    format!("[[{}]]", link_target(id))
}

/// Other people's words as one line in which nothing is Markdown.
pub fn prose(words: &str) -> String {
    let mut escaped = String::new();
    for character in text::one_line(&text::printable(words)).chars() {
        if "\\[]<>`*|".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
