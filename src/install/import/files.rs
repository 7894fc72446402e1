//! The two files of an import in the user's wiki: the pack with its helpers' pages, and a page that
//! says where they came from.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::Value;

use crate::catalog::curate::{WikiLayer, in_wiki};
use crate::catalog::wiki::pack;
use crate::context::Context;
use crate::install::collection::Collection;
use crate::records::addresses;
use crate::source::origin::{Origin, Via};
use crate::support::disk::CheckedPath;
use crate::support::error::Hinted;
use crate::support::transaction::Transaction;
use crate::support::tree::Node;
use crate::support::{disk, frontmatter, text};

/// The wiki's folder for the pages of imports.
const PAGES_FOLDER: &str = "external-catalogs/";

pub struct ImportFiles {
    /// The import's name, as a slug.
    pub name: String,
    /// The user may add notes to it, which a refresh keeps.
    pub page: CheckedPath,
    pub pack: CheckedPath,
}

impl ImportFiles {
    /// `name` is the import's name, or the id of its page.
    pub fn named(context: &Context, name: &str) -> Result<Self> {
        let wiki = in_wiki(context, WikiLayer::User, "")?;
        let name = text::slug(name.trim_start_matches(PAGES_FOLDER));
        ensure!(
            !name.is_empty(),
            Hinted::new("the catalog needs a name", "give one with --name")
        );
        Ok(Self {
            page: disk::trusted(wiki.join(format!("{PAGES_FOLDER}{name}.md"))),
            pack: disk::trusted(pack::path(&wiki, &name)),
            name,
        })
    }
}

/// Where an earlier import came from.
pub fn origin_of(context: &Context, name: &str) -> Result<Origin> {
    let page = ImportFiles::named(context, name)?.page;
    if !page.exists() {
        bail!(unknown_import(name, page.parent().unwrap_or(&page)));
    }
    let contents = page
        .read_text()
        .with_context(|| format!("{}: not read", page.display()))?;
    let keys = frontmatter::parse(&contents).keys;
    let source = non_empty(keys.get("source_url"))
        .with_context(|| format!("{}: it has no `source_url`", page.display()))?;
    let source = addresses::recall(&context.env, source)?;
    // A folder that is gone no longer parses, and yet its import must be possible to drop.
    let origin = Origin::parse(source.expose(), &context.env, &context.repo).unwrap_or(Origin {
        via: Via::Folder,
        source,
        ..Origin::default()
    });
    origin.narrowed(non_empty(keys.get("path")), non_empty(keys.get("ref")))
}

fn non_empty(node: &Node) -> Option<&str> {
    node.text().filter(|value| !value.is_empty())
}

fn unknown_import(name: &str, pages_folder: &Path) -> Hinted {
    let pages = disk::files_in(pages_folder, "md");
    let names = pages.iter().filter_map(|page| page.file_stem()?.to_str());
    let known = text::series(names, "and");
    let hint = if known.is_empty() {
        "nothing has been imported".to_owned()
    } else {
        format!("there is {known}")
    };
    Hinted::new(format!("nothing was imported as `{name}`"), hint)
}

/// What an import's page says about it.
pub struct ImportPage<'a> {
    pub name: &'a str,
    pub origin: &'a Origin,
    pub collection: &'a Collection,
    /// How many helpers the pack holds.
    pub helpers: usize,
    /// Today's date.
    pub updated: String,
}

impl ImportPage<'_> {
    /// Makes the page at `path`, or brings its keys up to date.
    pub fn stage(&self, path: &CheckedPath, transaction: &mut Transaction) -> Result<()> {
        let name = self.name;
        let blank = format!(
            "---\n---\n\n# {name}\n\n`kitroute wiki import --refresh {name}` fetches these helpers \
             again, and `--drop {name}` takes them out.\n"
        );
        transaction.amend(path, &blank, |before| {
            let mut keys = self.keys();
            // A title is given only to a new page, since the user may have changed it.
            if before == blank {
                keys.insert(0, ("title", name.into()));
            }
            set_keys(before, &keys)
        })
    }

    fn keys(&self) -> Vec<(&'static str, Value)> {
        vec![
            ("type", "external-catalog".into()),
            ("source_url", self.origin.source.for_page().into()),
            ("path", self.origin.path.as_str().into()),
            ("ref", self.origin.reference.as_deref().into()),
            ("commit", self.collection.commit.as_deref().into()),
            ("layout", text::label(&self.collection.layout).into()),
            ("helpers", self.helpers.into()),
            ("updated", self.updated.as_str().into()),
        ]
    }
}

/// `page` with `keys` set. An empty value is written only where it must replace an earlier one.
fn set_keys(page: &str, keys: &[(&str, Value)]) -> String {
    let earlier = frontmatter::parse(page).keys;
    let mut page = page.to_owned();
    for (key, value) in keys {
        let is_empty = value.is_null() || value == "";
        if !is_empty || !earlier.get(key).is_null() {
            page = frontmatter::with_key(&page, key, &frontmatter::line(key, value));
        }
    }
    page
}
