//! Writes the merged wiki as one folder, to read in Obsidian or to fork.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;
use serde_json::Value;

use super::index_page::{self, prose};
use super::log::log_to;
use super::relink::relink;
use crate::catalog::library::{Helper, Library};
use crate::catalog::wiki::{self, Entity, Fields, Layer, Page, Wiki};
use crate::catalog::{self, Wikis};
use crate::context::Context;
use crate::source::address::Address;
use crate::source::secrets;
use crate::support::disk::{self, Access, CheckedPath};
use crate::support::error::Hinted;
use crate::support::{frontmatter, text};

/// The shipped files that explain a wiki, and go with every export.
const GUIDES: [&str; 2] = ["SCHEMA.md", "purpose.md"];

#[derive(Serialize)]
pub struct Exported {
    /// The folder, as the user gave it.
    pub path: PathBuf,
    pub pages: usize,
}

/// One page to write.
struct MergedPage {
    text: String,
    /// What the index says of it.
    fields: Fields,
}

/// Writes a page for each id in the catalog and for each installed helper, with an index and a log.
/// The folder has to be new or empty.
pub fn export_wiki(context: &Context, given_folder: &Path) -> Result<Exported> {
    let folder = context.env.resolve(context.env.cwd(), given_folder);
    let folder = disk::checked(&context.repo, folder)?;
    ensure!(
        is_new_or_empty(&folder),
        Hinted::new(
            format!(
                "{}: it is not an empty folder, and what it holds stays",
                folder.display()
            ),
            "name a new one"
        )
    );

    let pages = merged_pages(context);
    let count_one = context.cache.counter("writing", pages.len());
    for (id, page) in &pages {
        count_one();
        let text = relink(&page.text, |id| pages.contains_key(id));
        write(&folder, &wiki::place(id), &text)?;
    }
    for place in GUIDES {
        let guide = wiki::shipped_text(place).unwrap_or_default();
        write(&folder, place, &relink(guide, |id| pages.contains_key(id)))?;
    }
    let list = index_page::list(pages.iter().map(|(id, page)| (id.as_str(), &page.fields)));
    write(
        &folder,
        "index.md",
        &index_page::with_list(index_page::OPENING, &list),
    )?;
    let subject = text::count(pages.len(), "page");
    log_to(context, &folder.entry("log.md"), "export", &subject);
    Ok(Exported {
        path: given_folder.to_owned(),
        pages: pages.len(),
    })
}

fn is_new_or_empty(folder: &Path) -> bool {
    match fs::read_dir(folder) {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => !folder.exists(),
    }
}

fn write(folder: &CheckedPath, place: &str, text: &str) -> Result<()> {
    let path = folder.entry(place);
    path.write(text.as_bytes(), Access::Unsynced)
        .with_context(|| format!("{}: not written", path.display()))
}

/// The pages to write, by their ids.
fn merged_pages(context: &Context) -> BTreeMap<String, MergedPage> {
    let items = catalog::installed(context);
    let wiki = whole_wiki(context);
    let mut merged = BTreeMap::new();
    for (id, pages) in &wiki.entries {
        let page = MergedPage {
            text: merge_texts(pages),
            fields: Entity::merge(pages.iter().cloned()).fields,
        };
        merged.insert(id.clone(), page);
    }

    let library = Library::new(items, wiki.clone(), BTreeSet::new());
    for helper in &library.helpers {
        if helper.installation.is_none() {
            continue;
        }
        let (id, text) = if helper.is_proven {
            let id = helper.page().id.clone();
            let text = merged.get(&id).map_or("", |page| &page.text).to_owned();
            (id, text)
        } else {
            // A helper that only shares a name with the catalog's takes that page's place.
            let id = helper.id.replace(':', "-");
            let text = merge_texts(&pages_by_hand(&wiki, &id));
            (id, text)
        };
        merged.insert(id, as_installed(text, helper));
    }
    merged
}

/// The wiki with every imported page, where other commands load only those that they need.
fn whole_wiki(context: &Context) -> Wiki {
    let wikis = Wikis::open(context);
    let mut pages = wikis.loose_pages();
    let after_shipped = pages.partition_point(|page| page.layer == Layer::Shipped);
    pages.splice(after_shipped..after_shipped, wikis.packed_pages());
    let mut findings = Vec::new();
    let wiki = Wiki::new(pages, &mut findings);
    context.report(findings);
    wiki
}

fn pages_by_hand(wiki: &Wiki, id: &str) -> Vec<Page> {
    let Some(pages) = wiki.entries.get(id) else {
        return Vec::new();
    };
    pages
        .iter()
        .filter(|page| page.layer.is_by_hand())
        .cloned()
        .collect()
}

/// The first page as it was written, with each later one's keys and prose laid over it.
fn merge_texts(pages: &[Page]) -> String {
    let Some((first, later)) = pages.split_first() else {
        return String::new();
    };
    let mut merged = text_of(first);
    for page in later {
        merged = overlay_text(merged, page);
    }
    // No later page lifts a block.
    if !later.is_empty() && pages.iter().any(|page| page.fields.is_blocked()) {
        merged = frontmatter::with_key(&merged, "never_load", "never_load: true");
    }
    without_secrets(merged, &Entity::merge(pages.iter().cloned()).fields)
}

/// An export is for sharing, and a person may have written a key into an address on their page.
fn without_secrets(mut page: String, fields: &Fields) -> String {
    let mut replaced = Vec::new();
    if let Some(address) = fields.source_url.as_deref().map(Address::new)
        && address.has_private_part()
    {
        replaced.push(("source_url", address.for_page().into()));
    }
    if let Some(launch) = &fields.launch
        && secrets::is_in_address(launch)
    {
        replaced.push(("launch", secrets::hide_in(launch).to_keys()));
    }
    for (key, value) in replaced {
        page = frontmatter::with_key(&page, key, &frontmatter::line(key, &value));
    }
    page
}

fn overlay_text(mut merged: String, page: &Page) -> String {
    let text = text_of(page);
    // A known key that the page was not allowed, or that could not be understood, is left out.
    let accepted = page.fields.to_keys();
    for (key, lines) in frontmatter::written_keys(&text) {
        if accepted.contains_key(key) || !Fields::KEYS.contains(&key) {
            merged = frontmatter::with_key(&merged, key, lines);
        }
    }
    let body = frontmatter::parse(&text).body.trim();
    if !body.is_empty() {
        merged += &format!("\n{body}\n");
    }
    merged
}

/// The page was read a moment ago. If it has been removed since, it is taken as empty.
fn text_of(page: &Page) -> String {
    wiki::text_of(page.layer, &page.path).unwrap_or_default()
}

/// The page of an installed helper: `text`, with what it lacks filled in from the helper itself.
fn as_installed(mut text: String, helper: &Helper) -> MergedPage {
    if frontmatter::parse(&text).body.trim().is_empty() {
        text += &format!(
            "\n# {}\n\n{}\n",
            prose(&helper.name),
            prose(&helper.description)
        );
    }
    let mut fields = helper.page().fields.clone();
    add_key(&mut text, "title", helper.name.as_str());
    add_key(&mut text, "type", helper.kind.prefix());
    add_key(&mut text, "description", helper.description.as_str());
    if fields.requires.is_none()
        && let Some(first_group) = helper.written_needs().into_iter().next()
    {
        add_key(&mut text, "x-inferred-needs", first_group);
    }
    add_key(&mut text, "status", "installed");
    if let Some(path) = helper.path() {
        add_key(&mut text, "x-installed-at", path);
    }
    fields.description = Some(helper.description.clone());
    MergedPage { text, fields }
}

/// Sets a key of the page's frontmatter, unless it has a value already.
fn add_key(page: &mut String, key: &str, value: impl Into<Value>) {
    if frontmatter::parse(page).keys.get(key).is_null() {
        *page = frontmatter::with_key(page, key, &frontmatter::line(key, &value.into()));
    }
}
