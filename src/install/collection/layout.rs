//! Finds the helpers in a repository, a folder or a plugin marketplace, however it is laid out.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Collection, Importer, draft, source_keys, within};
use crate::catalog::inventory::Card;
use crate::helper::{Kind, MAIN_FILE};
use crate::hosts::servers;
use crate::source::origin::{Origin, Via};
use crate::source::snapshot::Snapshot;
use crate::support::tree::{self, Node};
use crate::support::{frontmatter, text};

const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
/// Folders in which a `SKILL.md` is test data or a blank form.
const SAMPLES: [&str; 9] = [
    "fixtures",
    "__fixtures__",
    "testdata",
    "test",
    "tests",
    "__tests__",
    "template",
    "templates",
    "evals",
];

/// The skills' folders and the subagents' files below `folder`, the likeliest originals first.
pub fn helpers<'s>(snapshot: &'s Snapshot<'_>, folder: &str) -> Vec<(Kind, &'s str)> {
    let has_skill = |folder: &str| snapshot.has(&within(folder, MAIN_FILE));
    let classify = |path: &'s str| {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut folders = parent.get(folder.len()..).unwrap_or("").split('/');
        if folders.clone().any(|part| SAMPLES.contains(&part)) {
            return None;
        }
        if name == MAIN_FILE {
            return Some((Kind::Skill, parent));
        }
        let holds_agents = name.ends_with(".agent.md")
            || folders.any(|part| ["agents", "subagents", "categories"].contains(&part));
        let is_bundled = || {
            path.match_indices('/')
                .any(|(end, _)| has_skill(&path[..end]))
        };
        (holds_agents
            && name.ends_with(".md")
            && !name.eq_ignore_ascii_case("readme.md")
            && !is_bundled())
        .then_some((Kind::Agent, path))
    };
    let mut found: Vec<(Kind, &str)> = snapshot.paths(folder).filter_map(classify).collect();
    found.sort_by_key(|&(_, path)| (is_copy(path), path.matches('/').count(), path));
    found
}

/// Publishers keep a copy for each host in hidden folders, and translations among their docs.
fn is_copy(path: &str) -> bool {
    path.split('/')
        .next()
        .is_some_and(|top| top.starts_with('.'))
        || path
            .split('/')
            .any(|part| ["docs", "i18n", "locales", "translations"].contains(&part))
}

/// The repository of a plugin that a marketplace only lists.
fn elsewhere(source: &Node) -> Result<Origin> {
    let field = |keys: [&str; 2]| keys.into_iter().find_map(|key| source.get(key).text());
    let origin = field(["repo", "url"])
        .and_then(Origin::remote)
        .filter(|origin| origin.via == Via::Git);
    origin
        .ok_or_else(|| anyhow::anyhow!("its source is not a remote git repository"))?
        .narrowed(source.get("path").text(), field(["sha", "ref"]))
}

impl Importer<'_> {
    pub(super) fn read_tree(
        &self,
        snapshot: &Snapshot<'_>,
        folder: &str,
        origin: &Origin,
        collection: &mut Collection,
    ) -> Result<()> {
        self.read_helpers(snapshot, folder, origin, collection)?;
        collection.layout = "collection";
        let listing = within(folder, MARKETPLACE);
        if !snapshot.has(&listing) {
            return Ok(());
        }
        collection.layout = "marketplace";
        let plugins = tree::json(&snapshot.text(&listing)?).map_err(|error| {
            anyhow::anyhow!("{}", error.finding(&listing, "nothing was imported"))
        })?;
        // A plugin that lies in the marketplace's own tree has been read with it.
        for plugin in plugins
            .get("plugins")
            .items()
            .iter()
            .filter(|plugin| plugin.get("source").is_map())
        {
            let read = elsewhere(plugin.get("source")).and_then(|origin| {
                let (snapshot, folder) = self
                    .fetcher
                    .open(&origin)
                    .inspect_err(|_| collection.unreachable.push(origin.source.clone()))?;
                self.read_helpers(&snapshot, &folder, &origin, collection)
            });
            if let Err(error) = read {
                collection.add(
                    &format!("plugin {}", plugin.get("name").text().unwrap_or("")),
                    Err(text::one_line(&format!("{error:#}"))),
                );
            }
        }
        Ok(())
    }

    fn read_helpers(
        &self,
        snapshot: &Snapshot<'_>,
        folder: &str,
        origin: &Origin,
        collection: &mut Collection,
    ) -> Result<()> {
        let found = helpers(snapshot, folder);
        let paths: Vec<&str> = found.iter().map(|(_, path)| *path).collect();
        let drafted = snapshot.each_package(
            &paths,
            self.cache.counter("reading", paths.len()),
            |at, package| {
                let (kind, path) = found[at];
                package
                    .faults
                    .iter()
                    .try_for_each(|fault| Err(format!("blocked: {fault}")))?;
                let source = package.text();
                if frontmatter::parse(&source)
                    .keys
                    .get("description")
                    .is_null()
                {
                    return Err("it has no description".to_owned());
                }
                let file = Path::new(&origin.source).join(if kind == Kind::Skill {
                    within(path, MAIN_FILE)
                } else {
                    path.to_owned()
                });
                let card = Card::of_text(&file, &source, kind, self.technologies)
                    .map_err(|finding| finding.message)?;
                draft(
                    kind,
                    card,
                    &package,
                    source_keys(origin, snapshot.commit.as_deref(), path),
                    "",
                )
            },
        )?;
        let mut originals = rustc_hash::FxHashSet::default();
        for (path, drafted) in paths.into_iter().zip(drafted) {
            let unless_copy = |draft: crate::install::collection::Draft| match originals
                .insert((draft.kind, draft.slug.clone()))
            {
                false if is_copy(path) => Err("a copy or a translation".to_owned()),
                _ => Ok(draft),
            };
            collection.add(path, drafted.and_then(unless_copy));
        }

        let is_config = |path: &&str| {
            path.rsplit('/').next() == Some(".mcp.json")
                && path.split('/').all(|part| !SAMPLES.contains(&part))
        };
        for path in snapshot.paths(folder).filter(is_config) {
            let Ok(config) = tree::json(&snapshot.text(path)?) else {
                collection.add(path, Err("it is not valid JSON".to_owned()));
                continue;
            };
            for (name, entry) in servers::table(&config, "mcpServers").entries() {
                let launch = servers::published(entry);
                let drafted = match launch.identity() {
                    Some(_) if !launch.describe().contains("PLUGIN_ROOT") => self.draft_server(
                        name,
                        entry.get("description").text().unwrap_or(""),
                        &launch,
                        json!({"source": "curated"}),
                    ),
                    _ => Err("it cannot be started outside its plugin".to_owned()),
                };
                collection.add(&format!("{path} {name}"), drafted);
            }
        }
        Ok(())
    }
}
