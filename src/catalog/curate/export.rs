//! Writes the merged wiki as one folder, to read in Obsidian or to fork.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde_json::json;

use super::{index_page, log_to};
use crate::catalog::inventory::Item;
use crate::catalog::library::{Helper, Library};
use crate::catalog::wiki::{self, Entity, Layer, Page, Wiki};
use crate::catalog::{self, Wikis};
use crate::context::Context;
use crate::support::error::Hinted;
use crate::support::{frontmatter, text};

/// Gives the number of pages.
pub fn export_wiki(context: &Context, folder: &Path) -> Result<usize> {
    let folder = context.env.resolve(context.env.cwd(), folder);
    let is_free =
        fs::read_dir(&folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
    ensure!(
        is_free,
        Hinted::new(
            format!(
                "{}: it is not an empty folder, and what it holds stays",
                folder.display()
            ),
            "name a new one"
        )
    );

    let items: Vec<Item> = catalog::installed(context);
    let mut pages = Wikis::open(context).loose_pages();
    let shipped = pages.partition_point(|page| page.layer == Layer::Shipped);
    pages.splice(shipped..shipped, Wikis::open(context).packed_pages());
    let entries = Wiki::new(pages, &mut Vec::new()).entries;
    let mut texts: BTreeMap<String, String> = entries
        .iter()
        .map(|(id, pages)| (id.clone(), merge(pages)))
        .collect();
    let mut fields: BTreeMap<String, _> = entries
        .iter()
        .map(|(id, pages)| (id.clone(), Entity::merge(pages.iter().cloned()).fields))
        .collect();
    let by_hand = |id: &str| {
        entries
            .get(id)
            .into_iter()
            .flatten()
            .filter(|page| page.layer.is_by_hand())
            .cloned()
            .collect::<Vec<_>>()
    };
    let library = Library::new(
        items,
        Wiki {
            entries: entries.clone(),
        },
        Default::default(),
    );
    for helper in library
        .helpers
        .iter()
        .filter(|helper| helper.installation.is_some())
    {
        // A helper that only shares a name with the catalog's takes that page's place.
        let id = if helper.is_proven {
            helper.page().id.clone()
        } else {
            helper.id.replace(':', "-")
        };
        let base = if helper.is_proven {
            texts.get(&id).cloned().unwrap_or_default()
        } else {
            merge(&by_hand(&id))
        };
        texts.insert(id.clone(), as_installed(base, helper));
        fields.insert(
            id,
            wiki::Fields {
                description: Some(helper.description.clone()),
                ..helper.page().fields.clone()
            },
        );
    }

    let write = |within: &str, text: &str| {
        let path = folder.join(within);
        fs::create_dir_all(path.parent().unwrap_or(&folder))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("{}: not written", path.display()))
    };
    let exists = |id: &String| texts.contains_key(id);
    let count = context.cache.counter("writing", texts.len());
    for (id, text) in &texts {
        count();
        write(&wiki::place(id), &relink(text, exists))?;
    }
    for name in ["SCHEMA.md", "purpose.md"] {
        write(
            name,
            &relink(
                &wiki::text_of(Layer::Shipped, &format!("{}{name}", wiki::SHIPPED_PREFIX))
                    .unwrap_or_default(),
                exists,
            ),
        )?;
    }
    write(
        "index.md",
        &index_page::with_list(
            "# Index\n",
            fields.iter().map(|(id, fields)| (id.as_str(), fields)),
        ),
    )?;
    log_to(
        context,
        &folder.join("log.md"),
        "export",
        &text::count(texts.len(), "page"),
    );
    Ok(texts.len())
}

/// The first page as it was written, with each later one's keys and prose laid over it.
fn merge(pages: &[Page]) -> String {
    let mut texts = pages.iter().map(|page| {
        (
            page,
            wiki::text_of(page.layer, &page.path).unwrap_or_default(),
        )
    });
    let mut merged = texts.next().map(|(_, text)| text).unwrap_or_default();
    for (page, text) in texts {
        // A key that the page was not allowed, or that could not be understood, is not among its fields.
        let counted = page.fields.to_keys();
        for (key, lines) in frontmatter::written_keys(&text)
            .into_iter()
            .filter(|(key, _)| counted.contains_key(*key) || !wiki::Fields::KEYS.contains(key))
        {
            merged = frontmatter::with_key(&merged, key, lines);
        }
        let body = frontmatter::parse(&text).body.trim();
        merged += &if body.is_empty() {
            String::new()
        } else {
            format!("\n{body}\n")
        };
    }
    let is_blocked = pages.len() > 1
        && pages
            .iter()
            .any(|page| page.fields.never_load == Some(true));
    if is_blocked {
        frontmatter::with_key(&merged, "never_load", "never_load: true")
    } else {
        merged
    }
}

fn as_installed(page: String, helper: &Helper) -> String {
    let needed = |group: usize| {
        helper.needs.groups.get(group).map(|group| {
            group
                .any_of
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
        })
    };
    let own = [
        ("title", json!(helper.name)),
        ("type", json!(helper.kind.prefix())),
        ("description", json!(helper.description)),
        (
            "x-inferred-needs",
            json!(needed(0).filter(|_| helper.page().fields.requires.is_none())),
        ),
        ("status", json!("installed")),
        ("x-installed-at", json!(helper.path())),
    ];
    let heading = format!(
        "\n# {}\n\n{}\n",
        index_page::prose(&helper.name),
        index_page::prose(&helper.description)
    );
    let page = if frontmatter::parse(&page).body.trim().is_empty() {
        page + &heading
    } else {
        page
    };
    own.iter().fold(page, |page, (key, value)| {
        match frontmatter::parse(&page).keys.get(key).is_null() && !value.is_null() {
            true => frontmatter::with_key(&page, key, &frontmatter::line(key, value)),
            false => page,
        }
    })
}

/// Spells each wikilink as Obsidian resolves it, and makes plain text of one that leads nowhere.
fn relink(text: &str, exists: impl Fn(&String) -> bool) -> String {
    let (mut relinked, mut copied) = (String::new(), 0);
    let body_at = text.len() - frontmatter::parse(text).body.len();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_WIKILINKS).into_offset_iter() {
        let Event::Start(Tag::Link {
            link_type: LinkType::WikiLink { .. },
            dest_url,
            ..
        }) = event
        else {
            continue;
        };
        if range.start < body_at.max(copied)
            || dest_url.starts_with('#')
            || ["index", "log", "purpose", "SCHEMA"].contains(&&*dest_url)
        {
            continue;
        }
        let end = range.end
            + usize::from(
                !text[range.clone()].ends_with("]]") && text[range.end..].starts_with(']'),
            );
        let label = text[range.start..end]
            .trim_matches(['[', ']'])
            .split_once('|')
            .map(|(_, label)| label);
        let target = wiki::targets(dest_url.trim_end_matches('\\'))
            .into_iter()
            .map(|id| id.replace(':', "-"))
            .find(&exists);
        relinked += &text[copied..range.start];
        relinked += &match (target, label) {
            (Some(id), Some(label)) => index_page::link(&id).replace(
                "]]",
                &format!(
                    "{}|{label}]]",
                    if dest_url.ends_with('\\') { "\\" } else { "" }
                ),
            ),
            (Some(id), None) => index_page::link(&id),
            (None, label) => label.unwrap_or(&dest_url).to_owned(),
        };
        copied = end;
    }
    relinked + &text[copied..]
}
