//! `index.md`: the pages of a wiki, by type and category.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use super::log_to;
use crate::catalog::Wikis;
use crate::catalog::wiki::{self, Entity, Fields};
use crate::context::Context;
use crate::support::error::Hinted;
use crate::support::{disk, text};

const START: &str = "<!-- `kitroute wiki index` rewrites what stands between these two lines -->";
const END: &str = "<!-- end of the list -->";

/// A wikilink that both kitroute and Obsidian resolve.
pub fn link(id: &str) -> String {
    format!(
        "[[{}]]",
        wiki::place(id)
            .trim_start_matches("entities/")
            .trim_end_matches(".md")
    )
}

/// Other people's words as one line in which nothing is Markdown.
pub fn prose(words: &str) -> String {
    let escape = |c: char| {
        if "\\[]<>`*|".contains(c) {
            format!("\\{c}")
        } else {
            c.to_string()
        }
    };
    text::one_line(&text::printable(words))
        .chars()
        .map(escape)
        .collect()
}

/// `index` with its list replaced. What a person wrote around the list stays.
pub fn with_list<'a>(index: &str, pages: impl Iterator<Item = (&'a str, &'a Fields)>) -> String {
    let title = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
            .replace('-', " ")
            .replace("Mcp", "MCP")
    };
    let mut sections: BTreeMap<(bool, String), BTreeMap<String, Vec<String>>> = BTreeMap::new();
    for (id, fields) in pages {
        let place = wiki::place(id);
        let folder = place.rsplit('/').nth(1).unwrap_or("");
        let category = fields
            .category
            .as_deref()
            .and_then(|category| category.split('/').next())
            .unwrap_or("");
        let about = fields
            .description
            .as_ref()
            .map(|about| format!(": {}", prose(&text::shorten(about, 200))))
            .unwrap_or_default();
        let section = sections
            .entry((!place.starts_with("entities/"), title(folder)))
            .or_default();
        section
            .entry(title(category))
            .or_default()
            .push(format!("- {}{about}\n", link(id)));
    }
    let mut list = String::new();
    for ((_, heading), categories) in sections {
        list += &format!("\n## {heading}\n");
        for (category, mut lines) in categories {
            lines.sort();
            list += &if category.is_empty() {
                format!("\n{}", lines.concat())
            } else {
                format!("\n### {category}\n\n{}", lines.concat())
            };
        }
    }
    let block = format!("{START}\n{list}\n{END}");
    let block = if index.contains("\r\n") {
        block.replace('\n', "\r\n")
    } else {
        block
    };
    match index
        .split_once(START)
        .and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)))
    {
        Some((before, after)) => format!("{before}{block}{after}"),
        None => format!("{index}\n{block}\n"),
    }
}

/// Rewrites the index of every wiki that has pages of its own.
pub fn index_wikis(context: &Context) -> Result<Vec<PathBuf>> {
    index_where(context, |source| source.layer.is_by_hand())
}

pub fn index_where(
    context: &Context,
    is_wanted: impl Fn(&wiki::Source) -> bool,
) -> Result<Vec<PathBuf>> {
    context.ensure_persists()?;
    let wikis = Wikis::open(context);
    let pages = wikis.loose_pages();
    let merged = wikis
        .merge(pages.clone(), &[], &[], &mut Vec::new())
        .entries;
    let mut written = Vec::new();
    for source in wikis.sources().iter().filter(|source| is_wanted(source)) {
        let own = pages.iter().filter(|page| page.source == source.position);
        // A page that the team reads must not show one user's words.
        let visible = |id: &String| {
            merged[id]
                .iter()
                .filter(|page| page.source == source.position || page.layer == wiki::Layer::Shipped)
                .cloned()
                .collect::<Vec<_>>()
        };
        let entities: Vec<Entity> = own.map(|page| Entity::merge(visible(&page.id))).collect();
        let (path, log) = (source.folder.join("index.md"), source.folder.join("log.md"));
        let is_outside = source
            .confine_to
            .as_ref()
            .is_some_and(|repo| disk::leads_out(repo, &path) || disk::leads_out(repo, &log));
        ensure!(
            !is_outside,
            Hinted::new(
                format!("{}: it links out of the repository", path.display()),
                "remove the link"
            )
        );
        let before = disk::read_text(&path).ok();
        let list = |index: &str| {
            with_list(
                index,
                entities
                    .iter()
                    .map(|entity| (entity.id.as_str(), &entity.fields)),
            )
        };
        disk::amend(&path, "# Index\n", list)
            .with_context(|| format!("{}: not written", path.display()))?;
        if disk::read_text(&path).ok() != before {
            log_to(context, &log, "index", &text::count(entities.len(), "page"));
        }
        written.push(path);
    }
    Ok(written)
}
