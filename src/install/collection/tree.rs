//! Reads a repository or a folder of helpers, which may be a plugin marketplace.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use rustc_hash::FxHashSet;

use super::Importer;
use super::contents::{Collection, SourceKind};
use super::draft::{Drafted, Keys, draft, draft_server};
use super::layout::{FetchedTree, helpers, is_likely_copy, is_sample, join};
use crate::catalog::inventory::Card;
use crate::helper::{Kind, MAIN_FILE};
use crate::hosts::servers;
use crate::install::products::PRODUCTS;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::support::tree::{self, Node};
use crate::support::{frontmatter, text};

/// The file in which publishers list their servers, and the key of that list.
const SERVERS_FILE: &str = ".mcp.json";
const SERVERS_KEY: &str = "mcpServers";
/// How the name of the variable ends through which a command refers to its plugin's own files.
const PLUGIN_ROOT_VARIABLE: &str = "PLUGIN_ROOT";

impl Importer<'_> {
    pub(super) fn read_tree(&self, fetched: &FetchedTree<'_>) -> Result<Collection> {
        let mut collection =
            Collection::new(SourceKind::Collection, fetched.snapshot.commit.clone());
        self.read_helpers(fetched, &mut collection)?;
        let listing = join(&fetched.folder, &PRODUCTS.marketplace_file);
        if !fetched.snapshot.has(&listing) {
            return Ok(collection);
        }

        collection.layout = SourceKind::Marketplace;
        let marketplace = tree::json(&fetched.snapshot.text(&listing)?)
            .map_err(|error| anyhow!("{}", error.finding(&listing, "nothing was imported")))?;
        for plugin in marketplace.get("plugins").items() {
            // Any other source is a path in the marketplace's own tree, which has been read.
            let source = plugin.get("source");
            if source.is_map()
                && let Err(error) = self.read_remote_plugin(source, &mut collection)
            {
                let place = format!("plugin {}", plugin.get("name").text().unwrap_or(""));
                collection.skip(&place, text::one_line(&format!("{error:#}")));
            }
        }
        Ok(collection)
    }

    /// Reads a plugin that a marketplace only lists.
    fn read_remote_plugin(&self, source: &Node, collection: &mut Collection) -> Result<()> {
        let origin = plugin_origin(source)?;
        match FetchedTree::open(self.fetcher, &origin) {
            Ok(fetched) => self.read_helpers(&fetched, collection),
            Err(error) => {
                collection.unreachable.push(origin.source.to_string());
                Err(error)
            }
        }
    }

    fn read_helpers(&self, fetched: &FetchedTree<'_>, collection: &mut Collection) -> Result<()> {
        self.read_skills_and_agents(fetched, collection)?;
        self.read_servers(fetched, collection)
    }

    fn read_skills_and_agents(
        &self,
        fetched: &FetchedTree<'_>,
        collection: &mut Collection,
    ) -> Result<()> {
        let snapshot = &fetched.snapshot;
        let (kinds, paths): (Vec<Kind>, Vec<&str>) =
            helpers(snapshot, &fetched.folder).into_iter().unzip();
        let listing = join(&fetched.folder, &PRODUCTS.marketplace_file);
        let mut needed = paths.clone();
        needed.extend(server_files(fetched).chain([listing.as_str()]));
        snapshot.prefetch(&needed)?;

        let progress = self.cache.counter("reading", paths.len());
        let drafts = snapshot.each_package(&paths, progress, |index, package| {
            self.draft_package(fetched, kinds[index], paths[index], &package)
        })?;

        // The likeliest originals come first, so a copy finds its name taken.
        let mut names = FxHashSet::default();
        for (path, drafted) in paths.into_iter().zip(drafts) {
            if let Ok(draft) = &drafted {
                let is_repeated = !names.insert((draft.kind, draft.slug.clone()));
                if is_repeated && is_likely_copy(path) {
                    collection.skip(path, "a copy or a translation");
                    continue;
                }
            }
            collection.add(path, drafted);
        }
        Ok(())
    }

    /// Drafts the skill or the subagent at `path`.
    fn draft_package(
        &self,
        fetched: &FetchedTree<'_>,
        kind: Kind,
        path: &str,
        package: &Package,
    ) -> Drafted {
        if let Some(fault) = package.faults.first() {
            return Err(format!("blocked: {fault}"));
        }
        let source = package.text();
        let keys = frontmatter::parse(&source).keys;
        if keys.get("description").is_null() {
            return Err("it has no description".to_owned());
        }
        let main_file = match kind {
            Kind::Skill => join(path, MAIN_FILE),
            _ => path.to_owned(),
        };
        let mut file_at_source = PathBuf::from(fetched.origin.source.to_string());
        if fetched.origin.via != Via::Url {
            file_at_source.push(main_file);
        }
        let card = Card::of_text(&file_at_source, &source, kind, self.technologies)
            .map_err(|finding| finding.message)?;
        draft(kind, card, package, source_keys(fetched, path), "")
    }

    fn read_servers(&self, fetched: &FetchedTree<'_>, collection: &mut Collection) -> Result<()> {
        for path in server_files(fetched) {
            let Ok(config) = tree::json(&fetched.snapshot.text(path)?) else {
                collection.skip(path, "it is not valid JSON");
                continue;
            };
            for (name, entry) in servers::table(&config, SERVERS_KEY).entries() {
                collection.add(&format!("{path} {name}"), self.draft_entry(name, entry));
            }
        }
        Ok(())
    }

    /// Drafts the server that an entry of a config describes.
    fn draft_entry(&self, name: &str, entry: &Node) -> Drafted {
        let launch = servers::published(name, entry);
        if launch.identity().is_none() || launch.describe().contains(PLUGIN_ROOT_VARIABLE) {
            return Err("it cannot be started outside its plugin".to_owned());
        }
        let description = entry.get("description").text().unwrap_or("");
        let keys = vec![("source", "curated".into())];
        draft_server(name, description, &launch, keys, self.technologies)
    }
}

fn server_files<'f>(fetched: &'f FetchedTree<'_>) -> impl Iterator<Item = &'f str> {
    let paths = fetched.snapshot.paths(&fetched.folder);
    paths.filter(|path| path.rsplit('/').next() == Some(SERVERS_FILE) && !is_sample(path))
}

/// The repository that the `source` of a marketplace's plugin names.
fn plugin_origin(source: &Node) -> Result<Origin> {
    let address = source.get("repo").text().or(source.get("url").text());
    let reference = source.get("sha").text().or(source.get("ref").text());
    match address.and_then(Origin::remote) {
        Some(origin) if origin.via == Via::Git => {
            origin.narrowed(source.get("path").text(), reference)
        }
        _ => bail!("its source is not a remote git repository"),
    }
}

/// The keys that say where the helper at `path` in the snapshot can be fetched.
fn source_keys(fetched: &FetchedTree<'_>, path: &str) -> Keys {
    let origin = fetched.origin;
    match origin.via {
        Via::Git => vec![
            ("source", "github".into()),
            ("source_url", origin.source.expose().into()),
            ("path", path.into()),
            ("commit", fetched.snapshot.commit.as_deref().into()),
        ],
        Via::Url => vec![
            ("source", "curated".into()),
            ("source_url", origin.source.expose().into()),
        ],
        Via::Archive | Via::Site => vec![
            ("source", "curated".into()),
            ("source_url", origin.source.expose().into()),
            ("path", path.into()),
        ],
        Via::Folder | Via::Written => {
            let folder = join(origin.source.expose(), &origin.path);
            vec![
                ("source", "local".into()),
                ("path", join(&folder, path).into()),
            ]
        }
    }
}
