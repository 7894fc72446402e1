//! What is kept of a helper's file: enough to list and score it without opening it again.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::infer::infer;
use super::roots::Holds;
use crate::helper::{Kind, learned};
use crate::hosts::convert;
use crate::hosts::servers::Server;
use crate::hosts::setup::SERVER_NAME;
use crate::support::finding::{Code, Finding};
use crate::support::tree::{self, Node, SyntaxError};
use crate::support::{disk, frontmatter, text};
use crate::technology::Technologies;
use crate::technology::needs::Needs;

/// Twice what the specification allows, so that only an abuse is cut.
const MAX_NAME_CHARACTERS: usize = 128;
const MAX_DESCRIPTION_CHARACTERS: usize = 2048;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Card {
    pub name: String,
    pub slug: String,
    pub description: String,
    /// Declared tags and triggers.
    pub tags: Vec<String>,
    pub tokens: u32,
    /// Of the text, whatever its encoding and line ends.
    pub sha256: String,
    /// The repository that its installer noted, or a server's launch identity. Never shown.
    pub origin: Option<String>,
    pub needs: Needs,
    /// A server that is reached at an address.
    pub is_remote: bool,
}

impl Card {
    pub fn is_own_server(&self) -> bool {
        self.origin.as_deref() == Some("kitroute serve")
            || (self.sha256.is_empty() && self.name == SERVER_NAME)
    }

    /// Of a skill or a subagent that is not installed. `path` names it if it does not name itself.
    pub fn of_text(
        path: &Path,
        source: &str,
        kind: Kind,
        technologies: &Technologies,
    ) -> Result<Self, Finding> {
        match parse(
            path,
            source,
            if kind == Kind::Agent {
                &Holds::Agents
            } else {
                &Holds::Skills
            },
            technologies,
        ) {
            (Some(card), _) => Ok(card),
            (None, fault) => {
                Err(fault
                    .unwrap_or_else(|| Finding::new(Code::NotAHelper, path, "it is not a helper")))
            }
        }
    }

    pub fn described(name: &str, description: &str, technologies: &Technologies) -> Self {
        let needs = infer(name, description, "", technologies);
        Self {
            name: name.to_owned(),
            slug: slug_of(name),
            description: description.to_owned(),
            needs,
            ..Self::default()
        }
    }

    pub fn of_server(server: Server, technologies: &Technologies) -> Self {
        let needs = infer(&server.name, "", "", technologies);
        Self {
            slug: slug_of(&server.name),
            name: server.name,
            origin: server.identity,
            needs,
            is_remote: server.is_remote,
            ..Self::default()
        }
    }
}

/// A helper's keys and instructions, from Markdown or from a Codex agent's TOML.
pub fn split(path: &Path, source: &str) -> Result<(Node, String), SyntaxError> {
    if path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        let keys = tree::toml(source)?;
        let body = keys
            .get("developer_instructions")
            .text()
            .unwrap_or("")
            .to_owned();
        return Ok((keys, body));
    }
    let document = frontmatter::parse(source);
    Ok((document.keys, document.body.to_owned()))
}

/// The text of a helper's file, less its keys.
pub fn instructions(path: &Path) -> std::io::Result<String> {
    let (_, body) =
        split(path, &disk::read_text(path)?).map_err(|error| std::io::Error::other(error.cause))?;
    Ok(body)
}

/// Whether a file says that it is a helper, as an arbitrary file behind a link would not.
pub fn declares_itself(path: &Path) -> bool {
    let keys = disk::read_text(path)
        .ok()
        .and_then(|source| split(path, &source).ok());
    keys.is_some_and(|(keys, _)| keys.get("description").text().is_some())
}

/// The name of a skill's folder, or of an agent's file less its endings.
pub fn name_on_disk(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    let name = if stem.eq_ignore_ascii_case("skill") {
        path.parent().and_then(Path::file_name).unwrap_or(stem)
    } else {
        stem
    };
    name.to_string_lossy().trim_end_matches(".agent").to_owned()
}

pub fn read(
    path: &Path,
    holds: &Holds,
    technologies: &Technologies,
) -> (Option<Card>, Option<Finding>) {
    match disk::read_text(path) {
        Ok(source) if text::prefix(&source, 100).contains(convert::MARK) => (None, None),
        Ok(source) => parse(path, &source, holds, technologies),
        Err(error) => (None, Some(Finding::unreadable(path, &error))),
    }
}

fn parse(
    path: &Path,
    source: &str,
    holds: &Holds,
    technologies: &Technologies,
) -> (Option<Card>, Option<Finding>) {
    if source.trim().is_empty() || text::prefix(source, 64).contains('\0') {
        let cause = if source.trim().is_empty() {
            "the file is empty"
        } else {
            "the file is not text"
        };
        return (None, Some(Finding::new(Code::NotAHelper, path, cause)));
    }
    // What was learned about a helper does not make it another one.
    let source = learned::without(source);
    let (keys, body) = match split(path, &source) {
        Ok(parts) => parts,
        Err(error) => return (None, Some(error.finding(path, "the subagent was left out"))),
    };
    if *holds == Holds::Agents && keys.is_null() {
        return (
            None,
            Some(
                Finding::new(
                    Code::NotAHelper,
                    path,
                    "not a subagent: it has no frontmatter",
                )
                .at(1),
            ),
        );
    }
    // People capitalise keys, and write a list where a string is due.
    let field = |name: &str| {
        keys.entries()
            .rfind(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, node)| prose(node))
    };
    let declared = |name: &str| field(name).filter(|value| !value.is_empty());
    let name = declared("name").unwrap_or_else(|| name_on_disk(path));
    let description = declared("description");
    let fault = match (
        &description,
        SyntaxError::conflict(source.strip_suffix(body.as_str()).unwrap_or("")),
    ) {
        (_, Some(conflict)) => {
            Some(conflict.finding(path, "its last name and description were taken"))
        }
        (None, _) if *holds != Holds::Commands => {
            let message = "it has no `description`, so its first paragraph stands in; most hosts skip it until you add one";
            Some(Finding::new(Code::NoDescription, path, message).at(1))
        }
        _ => None,
    };
    let description = [
        Some(description.unwrap_or_else(|| text::first_paragraph(&body))),
        declared("when_to_use"),
    ];
    let description = description
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ");
    let holders = [&keys, keys.get("metadata")];
    let lists = holders
        .iter()
        .flat_map(|holder| ["tags", "triggers", "keywords"].map(|key| holder.get(key)));
    let name = text::shorten(&name, MAX_NAME_CHARACTERS).into_owned();
    let description = text::shorten(&description, MAX_DESCRIPTION_CHARACTERS).into_owned();
    let card = Card {
        needs: infer(&name, &description, &body, technologies),
        slug: slug_of(&name),
        name,
        description,
        tags: lists
            .flat_map(Node::words)
            .take(64)
            .map(|tag| text::shorten(&tag, 80).into_owned())
            .collect(),
        tokens: text::tokens(&body),
        sha256: text::sha256(source.as_bytes()),
        origin: keys.path("metadata.github-repo").text().map(str::to_owned),
        is_remote: false,
    };
    (Some(card), fault)
}

fn slug_of(name: &str) -> String {
    Some(text::slug(name))
        .filter(|slug| !slug.is_empty())
        .unwrap_or_else(|| "unnamed".to_owned())
}

/// A value as one line of text. `Use when: asked` on a line of its own is a map to YAML.
fn prose(node: &Node) -> String {
    let pairs = node
        .entries()
        .map(|(key, value)| format!("{key}: {}", prose(value)));
    let items = node
        .items()
        .iter()
        .map(|item| item.text().map_or_else(|| prose(item), str::to_owned));
    text::one_line(&pairs.chain(items).collect::<Vec<_>>().join(" "))
}
