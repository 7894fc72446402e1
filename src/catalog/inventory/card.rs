//! What is kept of a helper's file: enough to list and score it without opening it again.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::activation::Activation;
use super::file::{name_on_disk, split};
use super::infer::{Account, infer};
use super::root::Holds;
use crate::helper::{Kind, learned};
use crate::hosts::convert;
use crate::hosts::plugins::Plugin;
use crate::hosts::servers::Server;
use crate::hosts::setup::SERVER_NAME;
use crate::support::finding::{Code, Finding};
use crate::support::tree::{Node, SyntaxError};
use crate::support::version::Range;
use crate::support::{disk, text};
use crate::technology::Technologies;
use crate::technology::needs::Needs;

/// These two are twice what the specification allows, so that only an abuse is cut.
const MAX_NAME_CHARACTERS: usize = 128;
const MAX_DESCRIPTION_CHARACTERS: usize = 2048;

/// Every card is cached and indexed, so its tags are bounded too.
const MAX_TAGS: usize = 64;
const MAX_TAG_CHARACTERS: usize = 80;

/// A file that kitroute converted for another host says so within this many bytes.
const CONVERTED_MARK_BYTES: usize = 100;
/// A file with a NUL within this many bytes is not text.
const BINARY_CHECK_BYTES: usize = 64;

/// The launch identity of kitroute's own MCP server.
const OWN_LAUNCH_IDENTITY: &str = "kitroute serve";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Card {
    pub name: String,
    pub slug: String,
    pub description: String,
    /// Declared tags, triggers and keywords.
    pub tags: Vec<String>,
    pub activation: Activation,
    pub tokens: u32,
    /// The hash of the text, whatever its encoding and line ends. Empty for a server.
    pub sha256: String,
    /// The repository that its installer noted, or a server's launch identity. Never shown.
    pub origin: Option<String>,
    /// The version of a library that it says it is for.
    pub library_version: Option<String>,
    pub needs: Needs,
    /// It is a server that is reached at an address.
    pub is_remote: bool,
}

impl Card {
    /// The card of a skill or a subagent that is not installed. `path` names it if it does not name
    /// itself.
    pub fn of_text(
        path: &Path,
        source: &str,
        kind: Kind,
        technologies: &Technologies,
    ) -> Result<Self, Finding> {
        let holds = if kind == Kind::Agent {
            Holds::Agents
        } else {
            Holds::Skills
        };
        // A fault that leaves the helper usable is reported once the helper is installed.
        let (card, _finding) = parse(path, source, &holds, technologies)?;
        Ok(card)
    }

    /// The card of a helper of which only the name and the description are known.
    pub fn described(name: &str, description: &str, technologies: &Technologies) -> Self {
        let account = Account {
            name,
            description,
            ..Account::default()
        };
        Self {
            name: name.to_owned(),
            slug: slug_of(name),
            description: description.to_owned(),
            needs: infer(&account, technologies),
            ..Self::default()
        }
    }

    pub(super) fn of_server(server: &Server, technologies: &Technologies) -> Self {
        Self {
            origin: server.identity.clone(),
            is_remote: server.is_remote,
            ..Self::described(&server.name, "", technologies)
        }
    }

    /// A plugin needs nothing by itself. Its parts do.
    pub(super) fn of_plugin(plugin: &Plugin) -> Self {
        let description = &plugin.contents.description;
        Self {
            name: text::shorten(&plugin.name, MAX_NAME_CHARACTERS).into_owned(),
            slug: slug_of(&plugin.name),
            description: text::shorten(description, MAX_DESCRIPTION_CHARACTERS).into_owned(),
            ..Self::default()
        }
    }

    /// Whether it is kitroute's own MCP server, by its command or by its name.
    pub fn is_own_server(&self) -> bool {
        self.origin.as_deref() == Some(OWN_LAUNCH_IDENTITY)
            || (self.sha256.is_empty() && self.name == SERVER_NAME)
    }
}

/// What one file gave. A usable helper can have a finding too. Both parts are boxed, since ten
/// thousand of these are moved about.
#[derive(Default, Serialize, Deserialize)]
pub struct Reading {
    pub card: Option<Box<Card>>,
    pub finding: Option<Box<Finding>>,
}

/// Reads a helper's file. One that kitroute converted from another helper gives nothing.
pub fn read(path: &Path, holds: &Holds, technologies: &Technologies) -> io::Result<Reading> {
    let source = disk::followed(path).read_text()?;
    if text::prefix(&source, CONVERTED_MARK_BYTES).contains(convert::MARK) {
        return Ok(Reading::default());
    }
    Ok(match parse(path, &source, holds, technologies) {
        Ok((card, finding)) => Reading {
            card: Some(Box::new(card)),
            finding: finding.map(Box::new),
        },
        Err(finding) => Reading {
            card: None,
            finding: Some(Box::new(finding)),
        },
    })
}

/// The card, with any fault that leaves the helper usable.
fn parse(
    path: &Path,
    source: &str,
    holds: &Holds,
    technologies: &Technologies,
) -> Result<(Card, Option<Finding>), Finding> {
    ensure_text(path, source)?;
    // What was learned about a helper must not change its hash or its needs.
    let source = learned::without_entries(source);
    let (keys, body) =
        split(path, &source).map_err(|error| error.finding(path, "the subagent was left out"))?;
    if *holds == Holds::Agents && keys.is_null() {
        let message = "not a subagent: it has no frontmatter";
        return Err(Finding::new(Code::NotAHelper, path, message).at(1));
    }

    let declared_description = declared(&keys, "description");
    let head = source.strip_suffix(body.as_str()).unwrap_or("");
    let finding = if let Some(conflict) = SyntaxError::conflict(head) {
        Some(conflict.finding(path, "its last name and description were taken"))
    } else if declared_description.is_none() && *holds != Holds::Commands {
        Some(no_description(path))
    } else {
        None
    };

    let name = declared(&keys, "name").unwrap_or_else(|| name_on_disk(path));
    let name = text::shorten(&name, MAX_NAME_CHARACTERS).into_owned();
    let description = full_description(declared_description, &keys, &body);
    let tags = tags(&keys);
    let activation = Activation::read(&keys, &body);
    // Some authors list their globs among the triggers, where no host reads them.
    let globs = [
        activation.paths.clone(),
        keys.path("metadata.triggers.files").words(),
    ]
    .concat();
    let account = Account {
        name: &name,
        description: &description,
        body: &body,
        tags: &tags,
        globs: &globs,
    };
    let card = Card {
        needs: infer(&account, technologies),
        slug: slug_of(&name),
        name,
        description,
        tags,
        activation,
        tokens: text::tokens(&body),
        sha256: text::sha256(source.as_bytes()),
        origin: keys.path("metadata.github-repo").text().map(str::to_owned),
        library_version: library_version(&keys),
        is_remote: false,
    };
    Ok((card, finding))
}

fn ensure_text(path: &Path, source: &str) -> Result<(), Finding> {
    if source.trim().is_empty() {
        return Err(Finding::new(Code::NotAHelper, path, "the file is empty"));
    }
    if text::prefix(source, BINARY_CHECK_BYTES).contains('\0') {
        return Err(Finding::new(Code::NotAHelper, path, "the file is not text"));
    }
    Ok(())
}

fn no_description(path: &Path) -> Finding {
    let message = "it has no `description`, so its first paragraph stands in; \
                   most hosts skip it until you add one";
    Finding::new(Code::NoDescription, path, message).at(1)
}

/// The declared description or else the first paragraph, followed by any `when_to_use`.
fn full_description(declared_description: Option<String>, keys: &Node, body: &str) -> String {
    let mut description = declared_description.unwrap_or_else(|| text::first_paragraph(body));
    let occasion =
        declared(keys, "when_to_use").or_else(|| declared(keys.get("metadata"), "when_to_use"));
    if let Some(occasion) = occasion {
        description.push(' ');
        description.push_str(&occasion);
    }
    text::shorten(&description, MAX_DESCRIPTION_CHARACTERS).into_owned()
}

/// The last value of a key, unless it is empty. People capitalise keys, so case is ignored.
fn declared(keys: &Node, name: &str) -> Option<String> {
    let (_, node) = keys
        .entries()
        .rfind(|(key, _)| key.eq_ignore_ascii_case(name))?;
    let value = as_line(node);
    if value.is_empty() { None } else { Some(value) }
}

/// Any value as one line of text. People write a list where a string is due, and `Use when: asked`
/// on a line of its own is a map to YAML.
fn as_line(node: &Node) -> String {
    let mut parts = Vec::new();
    for (key, value) in node.entries() {
        parts.push(format!("{key}: {}", as_line(value)));
    }
    for item in node.items() {
        parts.push(item.text().map_or_else(|| as_line(item), str::to_owned));
    }
    text::one_line(&parts.join(" "))
}

fn library_version(keys: &Node) -> Option<String> {
    let key = "library_version";
    let version = declared(keys, key).or_else(|| declared(keys.get("metadata"), key))?;
    Range::parse(&version).is_some().then_some(version)
}

fn tags(keys: &Node) -> Vec<String> {
    let mut tags = Vec::new();
    for map in [keys, keys.get("metadata")] {
        for key in ["tags", "labels", "keywords", "triggers"] {
            tags.extend(map.get(key).words());
        }
    }
    tags.iter()
        .take(MAX_TAGS)
        .map(|tag| text::shorten(tag, MAX_TAG_CHARACTERS).into_owned())
        .collect()
}

fn slug_of(name: &str) -> String {
    let slug = text::slug(name);
    if slug.is_empty() {
        return "unnamed".to_owned();
    }
    slug
}
