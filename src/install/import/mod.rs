//! Brings someone's collection into the catalog: deduplicate, vet, validate, and then swap its pack in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::json;

use super::collection::{Collection, Draft, Importer};
use crate::catalog::curate::index_page::index_where;
use crate::catalog::curate::{WikiLayer, in_wiki, log};
use crate::catalog::index::Label;
use crate::catalog::wiki::pack::{self, Packed};
use crate::catalog::wiki::{self, Layer, Page};
use crate::catalog::{Wikis, library};
use crate::context::Context;
use crate::source::origin::{Origin, Via};
use crate::support::error::Hinted;
use crate::support::{disk, frontmatter, text};

#[derive(Serialize)]
pub struct Imported {
    pub name: String,
    pub page: PathBuf,
    pub imported: usize,
    /// How many the catalog had already, or the source had twice.
    pub duplicates: usize,
    #[serde(flatten)]
    pub collection: Collection,
    pub done: bool,
}

/// The page and the pack of one import.
fn catalog_files(context: &Context, name: &str) -> Result<(PathBuf, PathBuf)> {
    let wiki = in_wiki(context, WikiLayer::User, "")?;
    let name = text::slug(name.trim_start_matches("external-catalogs/"));
    ensure!(
        !name.is_empty(),
        Hinted::new("the catalog needs a name", "give one with --name")
    );
    Ok((
        wiki.join(format!("external-catalogs/{name}.md")),
        pack::path(&wiki, &name),
    ))
}

/// Where an earlier import came from.
pub fn catalog_origin(context: &Context, name: &str) -> Result<Origin> {
    let (page, _) = catalog_files(context, name)?;
    let Ok(text) = disk::read_text(&page) else {
        let known = disk::files_in(page.parent().unwrap_or(&page), "md");
        let known = text::series(
            known.iter().filter_map(|page| page.file_stem()?.to_str()),
            "and",
        );
        bail!(Hinted::new(
            format!("nothing was imported as `{name}`"),
            if known.is_empty() {
                "nothing has been imported".into()
            } else {
                format!("there is {known}")
            }
        ));
    };
    let keys = frontmatter::parse(&text).keys;
    let field = |key: &str| keys.get(key).text().filter(|value| !value.is_empty());
    let source = field("source_url")
        .with_context(|| format!("{}: it has no `source_url`", page.display()))?;
    let unreachable = |_| Origin {
        via: Via::Folder,
        source: source.to_owned(),
        ..Origin::default()
    };
    Origin::parse(source, &context.env, &context.repo)
        .unwrap_or_else(unreachable)
        .narrowed(field("path"), field("ref"))
}

pub fn locate(
    context: &Context,
    source: &str,
    path: Option<&str>,
    reference: Option<&str>,
) -> Result<Origin> {
    Origin::parse(source, &context.env, context.env.cwd())?.narrowed(path, reference)
}

pub fn import(
    context: &Context,
    origin: &Origin,
    name: Option<&str>,
    is_dry_run: bool,
) -> Result<Imported> {
    let name = text::slug(&name.map_or_else(|| default_name(origin), str::to_owned));
    let (page, pack) = catalog_files(context, &name)?;
    let is_taken = page.exists() && !catalog_origin(context, &name)?.is_same(origin);
    ensure!(
        !is_taken,
        Hinted::new(
            format!("`{name}` is the name of another import"),
            "choose one with --name, or --drop that one"
        )
    );
    let importer = Importer {
        fetcher: context.fetcher(),
        technologies: &context.settings.technologies,
        cache: &context.cache,
    };
    let mut collection = importer.read(origin)?;

    let _lock = context.record_file()?.lock()?;
    let had_helpers = |source: &&String| {
        pack::read(&pack).is_ok_and(|pages| pages.flatten().any(|page| page.text.contains(*source)))
    };
    if let Some(source) = collection.unreachable.iter().find(had_helpers) {
        bail!(Hinted::new(
            format!(
                "{source} was not fetched, and its helpers would be lost, so nothing was changed"
            ),
            format!("try again; or --drop {name}, and import it anew")
        ));
    }
    let (pages, duplicates) = admit_drafts(context, &name, &pack, &mut collection);
    if pages.is_empty() && duplicates == 0 {
        let example = collection
            .skipped
            .iter()
            .next()
            .map(|(place, reason)| format!(" ({place}: {reason})"))
            .unwrap_or_default();
        bail!("{origin}: no helper was found{example}, so nothing was changed");
    }
    let imported = pages.len();
    if !is_dry_run {
        let keys = json!({
            "title": name, "type": "external-catalog", "source_url": origin.source, "path": origin.path, "ref": origin.reference,
            "commit": collection.commit, "layout": collection.layout, "helpers": imported, "updated": context.today(),
        });
        let blank = format!(
            "---\n---\n\n# {name}\n\n`kitroute wiki import --refresh {name}` fetches these helpers again, and `--drop {name}` takes them out.\n"
        );
        let set_keys = |text: &str| {
            let keys = keys
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| *key != "title" || text == blank);
            let is_worth_a_line = |key: &str, value: &serde_json::Value| {
                !(value.is_null() || value == "")
                    || !frontmatter::parse(text).keys.get(key).is_null()
            };
            keys.filter(|(key, value)| is_worth_a_line(key, value))
                .fold(text.to_owned(), |text, (key, value)| {
                    frontmatter::with_key(&text, key, &frontmatter::line(key, value))
                })
        };
        pack::write(&pack, pages)?;
        disk::amend(&page, &blank, set_keys)
            .with_context(|| format!("{}: not written", page.display()))?;
        for (id, key) in &collection.overrides {
            let own = in_wiki(context, WikiLayer::User, &wiki::place(id))?;
            if !own.exists() {
                disk::publish(&own, format!("---\n{key}: true\n---\n").as_bytes())?;
            }
        }
        log(
            context,
            "import",
            &format!("{} from {origin}", text::count(imported, "helper")),
        );
        // Now, so that the next session's start does not have to.
        crate::catalog::index::Packs::open(
            &Wikis::open(context).pack_files(),
            &context.cache,
            &context.settings.technologies,
        )?;
    }
    Ok(Imported {
        name,
        page,
        imported,
        duplicates,
        collection,
        done: !is_dry_run,
    })
}

/// The valid pages that the catalog does not have yet, each under an id of its own, and how many it has.
fn admit_drafts(
    context: &Context,
    name: &str,
    pack: &Path,
    collection: &mut Collection,
) -> (Vec<Packed>, usize) {
    let wikis = Wikis::open(context);
    let shipped: Vec<Page> = wikis
        .loose_pages()
        .into_iter()
        .filter(|page| page.layer == Layer::Shipped)
        .collect();
    let has_others = wikis.pack_files().iter().any(|other| other != pack);
    let own_pages = format!("{}#", pack.display());
    let is_packed = |label: Label<'_>| {
        has_others
            && wikis.packs.as_ref().is_some_and(|packs| {
                packs
                    .find(&label, 2)
                    .iter()
                    .any(|page| !page.path.starts_with(&own_pages))
            })
    };
    let mut ids: FxHashMap<String, String> = shipped
        .iter()
        .map(|page| (page.id.clone(), String::new()))
        .collect();
    let mut proofs: FxHashSet<String> = shipped.iter().flat_map(library::proofs_of).collect();

    let drafts = std::mem::take(&mut collection.drafts);
    let parse = |draft: &Draft| {
        let (page, faults) = wiki::parse(
            &wiki::place(&draft.kind.id(&draft.slug)),
            "",
            &draft.page,
            &context.settings.technologies,
        );
        let fault = faults.into_iter().next().map(|fault| fault.message);
        fault.map_or(
            Ok(page.as_ref().map(library::proofs_of).unwrap_or_default()),
            Err,
        )
    };
    let parsed: Vec<_> = drafts.par_iter().map(parse).collect();
    let (mut pages, mut duplicates) = (BTreeMap::new(), 0);
    for (draft, own_proofs) in drafts.into_iter().zip(parsed) {
        let Ok(own_proofs) =
            own_proofs.map_err(|fault| collection.skipped.insert(draft.place.clone(), fault))
        else {
            continue;
        };
        let plain = draft.kind.id(&draft.slug).to_string();
        let is_known = own_proofs
            .iter()
            .any(|proof| proofs.contains(proof) || is_packed(Label::Proof(proof)));
        if is_known
            || ids.get(&plain).is_some_and(|description| {
                *description == draft.description && !description.is_empty()
            })
        {
            duplicates += 1;
            continue;
        }
        let mut choices = [plain.clone(), format!("{plain}-{name}")]
            .into_iter()
            .chain((2..).map(|number| format!("{plain}-{name}-{number}")));
        let id = choices
            .find(|id| !ids.contains_key(id) && !is_packed(Label::Id(id)))
            .unwrap_or(plain);
        proofs.extend(draft.proof);
        ids.insert(id.clone(), draft.description);
        pages.insert(wiki::place(&id), draft.page);
    }
    (
        pages
            .into_iter()
            .map(|(path, text)| Packed {
                path,
                text,
                offset: 0,
            })
            .collect(),
        duplicates,
    )
}

/// Takes an import out of the catalog. Its page, which may hold the user's notes, goes to a backup.
pub fn drop_catalog(context: &Context, name: &str) -> Result<PathBuf> {
    let ((page, pack), _lock) = (
        catalog_files(context, name)?,
        context.record_file()?.lock()?,
    );
    let backup = context.backup_place(name)?.with_extension("md");
    disk::keep(&backup, &fs::read(&page)?)?;
    for file in [pack, page].iter().filter(|file| file.exists()) {
        fs::remove_file(file).with_context(|| format!("{}: not removed", file.display()))?;
    }
    log(context, "drop", name);
    if in_wiki(context, WikiLayer::User, "index.md")?.exists() {
        index_where(context, |source| source.layer == Layer::User)?;
    }
    Ok(backup)
}

/// `owner-repo`, a folder's name, or `mcp-registry`.
fn default_name(origin: &Origin) -> String {
    let source = origin
        .source
        .split('?')
        .next()
        .unwrap_or("")
        .trim_end_matches(".git")
        .trim_end_matches(".json");
    let mut parts = source
        .rsplit(['/', '\\', ':'])
        .filter(|part| !part.is_empty());
    let name = match (parts.next().unwrap_or(""), parts.next()) {
        ("servers", Some(version)) if version.starts_with("v0") => "mcp-registry".to_owned(),
        (name, Some(owner)) if origin.via == Via::Git || name == "skills" => {
            format!("{owner}-{name}")
        }
        (name, _) => name.to_owned(),
    };
    format!("{name} {}", origin.path)
}
