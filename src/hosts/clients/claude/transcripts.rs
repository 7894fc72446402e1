//! Claude Code's records.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value;

use super::{Counted, Line, Mark, Sighting, Tell};
use crate::helper::Kind;

/// How the texts start that the client puts in the user's mouth.
const INJECTED: [&str; 8] = [
    "<local-command-",
    "<system-reminder>",
    "<bash-",
    "<ide_",
    "<task-notification>",
    "<user-prompt-submit-hook>",
    "[Request interrupted",
    "Caveat: ",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    uuid: Option<&'a str>,
    timestamp: Option<&'a str>,
    is_meta: Option<bool>,
    is_sidechain: Option<bool>,
    is_compact_summary: Option<bool>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow, default, deserialize_with = "blocks")]
    content: Vec<Block<'a>>,
}

/// A content is a list of blocks, or the text of one. An untagged enum would copy every tool's whole input.
fn blocks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Block<'de>>, D::Error> {
    struct Content;
    impl<'de> Visitor<'de> for Content {
        type Value = Vec<Block<'de>>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("text or blocks")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![Block {
                text: text.to_owned().into(),
                ..Block::default()
            }])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(list))
        }
    }
    deserializer.deserialize_any(Content)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(borrow)]
    text: Cow<'a, str>,
    #[serde(borrow)]
    name: Cow<'a, str>,
    input: Input,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    skill: Value,
    /// What `skill` was once called.
    command: Value,
    subagent_type: Value,
}

pub struct Reader<'a> {
    counted: &'a Counted,
    marks: [Mark; 4],
}

impl<'a> Reader<'a> {
    pub fn new(counted: &'a Counted) -> Self {
        // Within a JSON string the quotes would be escaped, so these are found only as keys and whole values.
        Self {
            counted,
            marks: [
                "\"tool_result\"",
                "\"tool_use\"",
                "\"user\"",
                "\"assistant\"",
            ]
            .map(Mark::new),
        }
    }

    pub fn read(&self, line: &[u8], tell: &mut Tell<'_>) -> Line {
        let [result, call, user, assistant] = &self.marks;
        if result.is_in(line) {
            return Line::Message;
        } else if !call.is_in(line) && !user.is_in(line) {
            return if assistant.is_in(line) {
                Line::Message
            } else {
                Line::Other
            };
        }
        let Ok(record) = serde_json::from_slice::<Record<'_>>(line) else {
            return Line::Damaged;
        };
        let Some(Message { content: blocks }) = record
            .message
            .filter(|_| ["user", "assistant"].contains(&record.kind))
        else {
            return Line::Other;
        };
        let is_users = record.kind == "user"
            && ![
                record.is_meta,
                record.is_sidechain,
                record.is_compact_summary,
            ]
            .contains(&Some(true));
        if !(is_users || record.kind == "assistant")
            || record.uuid.is_some_and(|id| !self.counted.is_new(id))
        {
            return Line::Message;
        }
        let time = record.timestamp.and_then(|time| time.parse().ok());
        let mut tell = |sighting: Sighting<'_>| tell(sighting, time);
        if is_users {
            let texts = blocks
                .iter()
                .map(|block| block.text.trim_start())
                .filter(|text| {
                    !text.is_empty() && !INJECTED.iter().any(|start| text.starts_with(start))
                });
            prompt(&texts.collect::<Vec<_>>().join("\n"), &mut tell);
        } else {
            blocks
                .iter()
                .filter(|block| block.kind == "tool_use")
                .for_each(|block| tool_call(block, &mut tell));
        }
        Line::Message
    }
}

fn prompt(text: &str, tell: &mut impl FnMut(Sighting<'_>)) {
    let tagged = |tag: &str| text.split_once(&format!("<{tag}>"))?.1.split('<').next();
    match text
        .starts_with("<command-")
        .then(|| tagged("command-name"))
        .flatten()
    {
        Some(name) => {
            tell(Sighting::Typed(name.trim().trim_start_matches('/')));
            tagged("command-args")
                .filter(|words| !words.trim().is_empty())
                .into_iter()
                .for_each(|words| tell(Sighting::Prompt(words)));
        }
        None if text.is_empty() => {}
        None => tell(Sighting::Prompt(text)),
    }
}

fn tool_call(block: &Block<'_>, tell: &mut impl FnMut(Sighting<'_>)) {
    tell(Sighting::Call);
    let chosen = match &*block.name {
        "Skill" => block
            .input
            .skill
            .as_str()
            .or(block.input.command.as_str())
            .map(|name| (Kind::Skill, name)),
        "Agent" | "Task" => block
            .input
            .subagent_type
            .as_str()
            .map(|name| (Kind::Agent, name)),
        name => name
            .strip_prefix("mcp__")
            .and_then(|rest| rest.split("__").next())
            .map(|server| (Kind::Mcp, server)),
    };
    chosen
        .into_iter()
        .for_each(|(kind, name)| tell(Sighting::Chosen(kind, name.trim_start_matches('/'))));
}
