//! Turns someone's collection of helpers into pages that point at them. Their instructions are not copied.

mod ctx;
mod layout;
mod registry;

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};

pub use self::layout::helpers;
use crate::catalog::inventory::Card;
use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::source::Fetcher;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::source::vet::{self, Level};
use crate::support::cache::Cache;
use crate::support::ids::HelperId;
use crate::support::{frontmatter, text};
use crate::technology::Technologies;
use crate::technology::needs::{Breadth, Requirement};

/// A page for one helper, before it has its id.
pub struct Draft {
    pub kind: Kind,
    pub slug: String,
    pub description: String,
    /// Where it lies in the collection.
    pub place: String,
    /// The hash of its text, or its launch identity.
    pub proof: Option<String>,
    pub page: String,
}

#[derive(Default, Serialize)]
pub struct Collection {
    /// What sort of source it was.
    pub layout: &'static str,
    pub commit: Option<String>,
    #[serde(skip)]
    pub drafts: Vec<Draft>,
    /// Why each was left out, by its place.
    pub skipped: BTreeMap<String, String>,
    /// The sources of a marketplace's plugins that could not be fetched.
    #[serde(skip)]
    pub unreachable: Vec<String>,
    /// The keys by which the user had pinned or blocked a helper in another tool, by the helper's id.
    #[serde(skip)]
    pub overrides: BTreeMap<HelperId, &'static str>,
}

#[derive(Clone, Copy)]
pub struct Importer<'a> {
    pub fetcher: Fetcher<'a>,
    pub technologies: &'a Technologies,
    pub cache: &'a Cache,
}

type Drafted = Result<Draft, String>;

impl Importer<'_> {
    pub fn read(&self, origin: &Origin) -> Result<Collection> {
        if registry::is_named_by(origin) {
            return self.read_registry(origin);
        }
        let (snapshot, folder) = self.fetcher.open(origin)?;
        let mut collection = Collection {
            commit: snapshot.commit.clone(),
            ..Collection::default()
        };
        if snapshot
            .paths(&within(&folder, "entities"))
            .next()
            .is_some()
        {
            self.read_wiki(&snapshot, &folder, origin, &mut collection)?;
        } else {
            self.read_tree(&snapshot, &folder, origin, &mut collection)?;
        }
        Ok(collection)
    }
}

impl Collection {
    fn add(&mut self, place: &str, drafted: Drafted) {
        match drafted {
            Ok(draft) => self.drafts.push(Draft {
                place: place.to_owned(),
                ..draft
            }),
            Err(reason) => drop(self.skipped.insert(place.to_owned(), reason)),
        }
    }
}

fn within(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() {
        format!("{folder}{path}")
    } else {
        format!("{folder}/{path}")
    }
}

/// The keys that say where a helper is. `path` is within the snapshot of `origin`.
fn source_keys(origin: &Origin, commit: Option<&str>, path: &str) -> Value {
    match origin.via {
        Via::Git => {
            json!({"source": "github", "source_url": origin.source, "path": path, "commit": commit})
        }
        Via::Url => json!({"source": "curated", "source_url": origin.source}),
        Via::Folder | Via::Written => {
            json!({"source": "local", "path": within(&within(&origin.source, &origin.path), path)})
        }
    }
}

/// Vets `package`, and writes its page. `own` has the keys that the card does not give, or that overrule it.
fn draft(kind: Kind, card: Card, package: &Package, own: Value, body: &str) -> Drafted {
    let concerns = vet::inspect(package);
    if let Some(concern) = concerns
        .first()
        .filter(|concern| concern.level == Level::Block)
    {
        return Err(format!("blocked: {concern}"));
    }
    let description = vet::redact(&text::shorten(&text::printable(&card.description), 400));
    let needed = |group: usize| {
        card.needs.groups.get(group).map(|group| {
            group
                .any_of
                .iter()
                .map(Requirement::to_string)
                .collect::<Vec<_>>()
        })
    };
    let is_general = card.needs.breadth == Breadth::Stack
        && card.needs.doubt.is_none()
        && card.needs.groups.len() <= 2;
    let inferred = json!({
        "name": card.name, "type": kind.prefix(), "description": description, "tags": card.tags,
        "requires": needed(0), "also_requires": needed(1), "scope": if is_general { "stack" } else { "task" },
        "publisher": "bulk", "sha256": card.sha256, "findings": vet::rules_of(&concerns),
    });
    let mut keys = Map::new();
    keys.extend(
        [inferred, own]
            .into_iter()
            .filter_map(|keys| keys.as_object().cloned())
            .flatten(),
    );
    keys.retain(|_, value| ![Value::Null, json!(""), json!([])].contains(value));
    let launch = keys
        .get("launch")
        .and_then(|launch| serde_json::from_value::<Launch>(launch.clone()).ok());
    let proof = launch.and_then(|launch| launch.identity()).or(keys
        .get("sha256")
        .and_then(Value::as_str)
        .map(str::to_owned));
    let page = format!("{}{body}", frontmatter::render(&keys));
    Ok(Draft {
        kind,
        slug: card.slug,
        description,
        place: String::new(),
        proof,
        page,
    })
}

impl Importer<'_> {
    fn draft_server(
        &self,
        name: &str,
        description: &str,
        launch: &Launch,
        mut own: Value,
    ) -> Drafted {
        let package = Package::of_text("launch", format!("{}\n{description}\n", launch.describe()));
        if vet::inspect(&package)
            .iter()
            .any(|concern| concern.rule == "embedded-secret")
        {
            return Err("its command or address holds a secret".to_owned());
        }
        own["launch"] = launch.to_keys();
        draft(
            Kind::Mcp,
            Card::described(name, description, self.technologies),
            &package,
            own,
            "",
        )
    }
}
