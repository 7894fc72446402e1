//! Reads a ctx wiki, in any of its dialects, or another kitroute wiki.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{Collection, Importer, draft, within};
use crate::catalog::inventory::Card;
use crate::helper::Kind;
use crate::source::origin::{Origin, Via};
use crate::source::snapshot::Snapshot;
use crate::support::{frontmatter, text};

/// The keys that mean the same here. `status: installed` does not: it is about another machine.
const CARRIED: [&str; 14] = [
    "requires",
    "also_requires",
    "scope",
    "stack_only",
    "conflicts",
    "quality_score",
    "publisher",
    "license",
    "source_url",
    "commit",
    "sha256",
    "git_tree",
    "launch",
    "install",
];

impl Importer<'_> {
    pub(super) fn read_wiki(
        &self,
        snapshot: &Snapshot<'_>,
        folder: &str,
        origin: &Origin,
        collection: &mut Collection,
    ) -> Result<()> {
        collection.layout = "wiki";
        let is_users = origin.via == Via::Folder;
        for kind in Kind::ALL {
            let below = within(folder, &format!("entities/{}", kind.folder()));
            let paths: Vec<&str> = snapshot
                .paths(&below)
                .filter(|path| path.ends_with(".md"))
                .collect();
            let drafted = snapshot.each_package(
                &paths,
                self.cache.counter("reading", paths.len()),
                |at, package| {
                    let source = package.text();
                    let frontmatter::Document { keys, body, .. } = frontmatter::parse(&source);
                    let stem = Path::new(paths[at])
                        .file_stem()
                        .unwrap_or_default()
                        .to_string_lossy();
                    let section = body
                        .split_once("## Description")
                        .map_or(body, |(_, rest)| rest);
                    let description = keys
                        .get("description")
                        .text()
                        .map_or_else(|| text::first_paragraph(section), text::one_line);
                    let card = Card {
                        tags: keys.get("tags").words(),
                        ..Card::described(&stem, &description, self.technologies)
                    };

                    let mut own = json!({"title": keys.get("title").text(), "source": "curated"});
                    CARRIED
                        .iter()
                        .filter(|key| !keys.get(key).is_null())
                        .for_each(|&key| own[key] = keys.get(key).to_json());
                    own["status"] = json!(
                        keys.get("status")
                            .text()
                            .filter(|status| ["deprecated", "broken"].contains(status))
                    );
                    own["x-homepage"] = json!(
                        keys.get("github_url")
                            .text()
                            .or(keys.get("homepage_url").text())
                    );
                    if !is_users {
                        own["source_url"] = json!(
                            own["source_url"]
                                .as_str()
                                .and_then(Origin::remote)
                                .map(|origin| origin.source)
                        );
                    }
                    let path = ["path", "original_path", "source_path"]
                        .iter()
                        .find_map(|key| keys.get(key).text());
                    own["path"] = json!(path.filter(|_| is_users || own["source_url"].is_string()));
                    let decision = ["never_load", "always_load"]
                        .into_iter()
                        .find(|key| keys.get(key).flag() == Some(true));
                    (
                        decision
                            .filter(|_| is_users)
                            .map(|key| (kind.id(&card.slug), key)),
                        draft(kind, card, &package, own, &format!("\n{body}")),
                    )
                },
            )?;
            for (path, (decision, drafted)) in paths.into_iter().zip(drafted) {
                collection.overrides.extend(decision);
                collection.add(path, drafted);
            }
        }
        Ok(())
    }
}
