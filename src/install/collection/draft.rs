//! Vets one helper of a collection, and writes its page.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::catalog::inventory::Card;
use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::source::address::Address;
use crate::source::package::Package;
use crate::source::secrets;
use crate::source::vet::{self, Concern, Level, SECRET_RULE};
use crate::support::ids::HelperId;
use crate::support::{frontmatter, text};
use crate::technology::Technologies;
use crate::technology::needs::Breadth;

/// A longer description is cut, since a pack may hold 100,000 of them.
const DESCRIPTION_CHARACTERS: usize = 400;
/// A page has two keys for what a helper needs: `requires` and `also_requires`.
const REQUIREMENT_KEYS: usize = 2;

/// A page for one helper, before it has its id in the catalog.
pub struct Draft {
    pub kind: Kind,
    pub slug: String,
    pub description: String,
    /// Where it lies in the collection.
    pub place: String,
    /// The hash of its text, or its launch identity.
    pub proof: Option<String>,
    /// Where it is fetched from. The page has only a stand-in for any private part of that.
    pub address: Option<Address>,
    pub page: String,
}

impl Draft {
    /// The id that it gets unless another helper has that one.
    pub fn id(&self) -> HelperId {
        self.kind.id(&self.slug)
    }
}

/// A draft, or the reason why the helper is left out.
pub type Drafted = Result<Draft, String>;

/// Keys of a page's frontmatter, in order. One with an empty value is not written.
pub type Keys = Vec<(&'static str, Value)>;

/// `given` has the keys that the card does not give, or that overrule it.
pub fn draft(kind: Kind, card: Card, package: &Package, given: Keys, body: &str) -> Drafted {
    let concerns = vet::inspect(package);
    if let Some(gravest) = concerns.first()
        && gravest.level == Level::Block
    {
        return Err(format!("blocked: {gravest}"));
    }
    let description = text::printable(&card.description);
    let description = vet::redact(&text::shorten(&description, DESCRIPTION_CHARACTERS));

    let mut keys = Map::new();
    let inferred = inferred_keys(kind, &card, &description, &concerns);
    for (key, value) in inferred.into_iter().chain(given) {
        keys.insert(key.to_owned(), value);
    }
    keys.retain(|_, value| !is_empty(value));
    let address = keys
        .get("source_url")
        .and_then(Value::as_str)
        .map(Address::new);
    if let Some(address) = &address {
        keys.insert("source_url".to_owned(), address.for_page().into());
    }
    Ok(Draft {
        kind,
        slug: card.slug,
        description,
        place: String::new(),
        proof: proof_in(&keys),
        address,
        page: format!("{}{body}", frontmatter::render(&keys)),
    })
}

/// Drafts a server, which has a command and a description but no files.
pub fn draft_server(
    name: &str,
    description: &str,
    launch: &Launch,
    mut given: Keys,
    technologies: &Technologies,
) -> Drafted {
    let package = Package::of_text("launch", format!("{}\n{description}\n", launch.describe()));
    let concerns = vet::inspect(&package);
    let has_known_secret = concerns.iter().any(|concern| concern.rule == SECRET_RULE);
    if has_known_secret || secrets::is_in_address(launch) {
        return Err("its command or address holds a secret".to_owned());
    }
    given.push(("launch", launch.to_keys()));
    let card = Card::described(name, description, technologies);
    draft(Kind::Mcp, card, &package, given, "")
}

fn inferred_keys(kind: Kind, card: &Card, description: &str, concerns: &[Concern]) -> Keys {
    // It is suggested for a stack only if its needs are certain, and the page can say all of them.
    let is_for_stack = card.needs.breadth == Breadth::Stack
        && card.needs.doubt.is_none()
        && card.needs.groups.len() <= REQUIREMENT_KEYS;
    let scope = if is_for_stack { "stack" } else { "task" };
    vec![
        ("name", card.name.clone().into()),
        ("type", kind.prefix().into()),
        ("description", description.into()),
        ("tags", card.tags.clone().into()),
        ("requires", requirements(card, 0)),
        ("also_requires", requirements(card, 1)),
        ("scope", scope.into()),
        ("publisher", "bulk".into()),
        ("sha256", card.sha256.clone().into()),
        ("findings", vet::rules_of(concerns).into()),
    ]
}

/// The alternatives in one group of the helper's needs.
fn requirements(card: &Card, group: usize) -> Value {
    match card.needs.groups.get(group) {
        Some(group) => group.any_of.iter().map(ToString::to_string).collect(),
        None => Value::Null,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        _ => false,
    }
}

/// A server's launch identity, or else the hash of the helper's text.
fn proof_in(keys: &Map<String, Value>) -> Option<String> {
    // A `launch` that does not parse is reported when the page is validated.
    if let Some(Ok(launch)) = keys.get("launch").map(Launch::deserialize)
        && let Some(identity) = launch.identity()
    {
        return Some(identity);
    }
    Some(keys.get("sha256")?.as_str()?.to_owned())
}
