//! Imports a collection, or drops an earlier import.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::admit::admit;
use super::files::{ImportFiles, ImportPage, origin_of};
use crate::catalog::Wikis;
use crate::catalog::curate::index_page::index_where;
use crate::catalog::curate::{WikiLayer, in_wiki, log};
use crate::catalog::index::Packs;
use crate::catalog::wiki::pack::{self, Packed};
use crate::catalog::wiki::{self, Layer};
use crate::context::Context;
use crate::install::collection::{Collection, Importer, is_registry};
use crate::records::addresses;
use crate::source::origin::{Origin, Via};
use crate::support::error::Hinted;
use crate::support::transaction::Transaction;
use crate::support::{disk, text};

pub struct Request<'a> {
    pub origin: Origin,
    /// What to call the import. Without a name, it is called after its source.
    pub name: Option<&'a str>,
    pub is_dry_run: bool,
}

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

/// The origin that the user means by a source, a folder within it and a ref.
pub fn locate(
    context: &Context,
    source: &str,
    path: Option<&str>,
    reference: Option<&str>,
) -> Result<Origin> {
    let mut origin = Origin::parse(source, &context.env, context.env.cwd())?;
    if !is_registry(&origin) {
        origin = context.fetcher().locate(source, context.env.cwd())?;
    }
    origin.narrowed(path, reference)
}

/// Adds a collection to the catalog, in place of an earlier import of it under that name.
pub fn import(context: &Context, request: &Request<'_>) -> Result<Imported> {
    let origin = &request.origin;
    let name = match request.name {
        Some(name) => text::slug(name),
        None => default_name(origin),
    };
    let files = ImportFiles::named(context, &name)?;
    ensure!(
        !files.page.exists() || origin_of(context, &name)?.is_same(origin),
        Hinted::new(
            format!("`{name}` is the name of another import"),
            "choose one with --name, or --drop that one"
        )
    );
    let mut collection = Importer::new(context).read(origin)?;

    let mut transaction = context.transaction()?;
    ensure_nothing_is_lost(&name, &files.pack, &collection)?;
    let mut sources = vec![origin.source.clone()];
    sources.extend(collection.addresses().cloned());
    let admitted = admit(context, &name, &files.pack, &mut collection);
    if admitted.pages.is_empty() && admitted.duplicates == 0 {
        bail!(nothing_found(origin, &collection));
    }
    let imported = Imported {
        name,
        page: files.page.to_path_buf(),
        imported: admitted.pages.len(),
        duplicates: admitted.duplicates,
        collection,
        done: !request.is_dry_run,
    };
    if !request.is_dry_run {
        addresses::stage(
            &context.data_folder()?,
            &files.name,
            &sources,
            &mut transaction,
        )?;
        save(
            context,
            origin,
            &imported,
            &files,
            admitted.pages,
            transaction,
        )?;
    }
    Ok(imported)
}

/// Fails if the earlier pack has helpers from a source that could not be fetched this time.
fn ensure_nothing_is_lost(name: &str, pack: &Path, collection: &Collection) -> Result<()> {
    for source in &collection.unreachable {
        // A pack that is missing or unreadable has no helpers to lose.
        let had_helpers = pack::read(pack).is_ok_and(|pages| {
            pages
                .map_while(Result::ok)
                .flatten()
                .any(|page| page.text.contains(source))
        });
        ensure!(
            !had_helpers,
            Hinted::new(
                format!(
                    "{source} was not fetched, and its helpers would be lost, so nothing was \
                     changed"
                ),
                format!("try again; or --drop {name}, and import it anew")
            )
        );
    }
    Ok(())
}

fn nothing_found(origin: &Origin, collection: &Collection) -> String {
    let example = match collection.skipped.first_key_value() {
        Some((place, reason)) => format!(" ({place}: {reason})"),
        None => String::new(),
    };
    format!("{origin}: no helper was found{example}, so nothing was changed")
}

/// Writes the import's pack and its page, and indexes the pack.
fn save(
    context: &Context,
    origin: &Origin,
    imported: &Imported,
    files: &ImportFiles,
    pages: Vec<Packed>,
    mut transaction: Transaction,
) -> Result<()> {
    pack::stage(&files.pack, pages, &mut transaction)?;
    let page = ImportPage {
        name: &imported.name,
        origin,
        collection: &imported.collection,
        helpers: imported.imported,
        updated: context.today(),
    };
    page.stage(&files.page, &mut transaction)?;
    stage_overrides(context, &imported.collection, &mut transaction)?;
    transaction.commit()?;
    let helpers = text::count(imported.imported, "helper");
    log(context, "import", &format!("{helpers} from {origin}"));

    // The index is built now, so that the start of the next session does not wait for it.
    let packs = Wikis::open(context).pack_files();
    Packs::open(&packs, &context.cache, &context.settings.technologies)?;
    Ok(())
}

/// Pins or blocks what the user had pinned or blocked in another tool, unless they have a page of
/// their own for that helper.
fn stage_overrides(
    context: &Context,
    collection: &Collection,
    transaction: &mut Transaction,
) -> Result<()> {
    for (id, choice) in &collection.overrides {
        let page = in_wiki(context, WikiLayer::User, &wiki::place(id))?;
        if !page.exists() {
            let contents = format!("---\n{}: true\n---\n", choice.key());
            transaction.write(&page, contents, disk::Access::Shared)?;
        }
    }
    Ok(())
}

/// Takes an import out of the catalog. Its page may hold the user's notes, so it goes to a backup,
/// whose path is returned.
pub fn drop_import(context: &Context, name: &str) -> Result<PathBuf> {
    let files = ImportFiles::named(context, name)?;
    let mut transaction = context.transaction()?;
    let backup = context.backup_place(name)?.with_extension("md");
    transaction.copy(&files.page, &disk::trusted(&backup))?;
    transaction.remove(&files.pack)?;
    transaction.remove(&files.page)?;
    addresses::stage(&context.data_folder()?, &files.name, &[], &mut transaction)?;
    transaction.commit()?;
    log(context, "drop", name);
    if in_wiki(context, WikiLayer::User, "index.md")?.exists() {
        index_where(context, |source| source.layer == Layer::User)?;
    }
    Ok(backup)
}

/// `owner-repo`, a folder's name or `mcp-registry`, followed by the path within the source.
///
/// The source may be a local path or `user@host:owner/repo`, so it is not parsed as a URL.
fn default_name(origin: &Origin) -> String {
    let source = origin.source.to_string();
    if origin.via == Via::Site {
        let site = source.split("/.well-known/").next().unwrap_or(&source);
        let site = site.split_once("://").map_or(site, |(_, rest)| rest);
        return text::slug(&format!("{site} {}", origin.path));
    }
    let source = source.trim_end_matches(".git").trim_end_matches(".json");
    let mut parts = source
        .rsplit(['/', '\\', ':'])
        .filter(|part| !part.is_empty());
    let last = parts.next().unwrap_or("");
    let name = match parts.next() {
        Some(version) if last == "servers" && version.starts_with("v0") => {
            "mcp-registry".to_owned()
        }
        Some(owner) if origin.via == Via::Git || last == "skills" => format!("{owner}-{last}"),
        _ => last.to_owned(),
    };
    text::slug(&format!("{name} {}", origin.path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::address::Address;

    #[test]
    fn an_import_is_named_after_its_source() {
        let cases = [
            (Via::Git, "https://host.invalid/o/r.git", "", "o-r"),
            (Via::Git, "git@host.invalid:o/r", "a/b", "o-r-a-b"),
            (
                Via::Git,
                "https://host.invalid/v0.1/servers?q=x",
                "",
                "mcp-registry",
            ),
            (Via::Folder, "/home/me/helpers", "", "helpers"),
            (Via::Folder, "/home/team/skills", "", "team-skills"),
            (Via::Folder, "/home/me/reply.json", "", "reply"),
        ];
        for (via, source, path, expected) in cases {
            let origin = Origin {
                via,
                source: Address::new(source),
                path: path.to_owned(),
                ..Origin::default()
            };
            assert_eq!(default_name(&origin), expected);
        }
    }
}
