//! Reads the records of Claude Code's transcripts.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value;

use crate::helper::Kind;
use crate::hosts::adapter::transcripts::{
    Counted, Keyword, Line, LineReader, Observer, Sighting, server_part, tool_part,
};

/// A user's message that starts with one of these was written by the client, not by the user.
const INJECTED_PREFIXES: [&str; 8] = [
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

impl Record<'_> {
    /// Whether a person wrote it, and not the client, a parent agent or a summary.
    fn is_from_user(&self) -> bool {
        let is_generated = [self.is_meta, self.is_sidechain, self.is_compact_summary];
        self.kind == "user" && !is_generated.contains(&Some(true))
    }
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow, default, deserialize_with = "blocks")]
    content: Vec<Block<'a>>,
}

/// A message's content is a list of blocks, or the text of one. An untagged enum would copy every
/// tool's whole input.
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
    /// The key for `skill` in older transcripts.
    command: Value,
    subagent_type: Value,
}

pub struct Reader<'a> {
    counted: &'a Counted,
    tool_result: Keyword,
    tool_use: Keyword,
    user: Keyword,
    assistant: Keyword,
}

impl<'a> Reader<'a> {
    pub fn new(counted: &'a Counted) -> Self {
        // Within a JSON string the quotes would be escaped, so these are found only as keys and as
        // whole values.
        Self {
            counted,
            tool_result: Keyword::new("\"tool_result\""),
            tool_use: Keyword::new("\"tool_use\""),
            user: Keyword::new("\"user\""),
            assistant: Keyword::new("\"assistant\""),
        }
    }

    /// What the line is, if its keywords show that it holds no prompt and no call.
    fn skim(&self, line: &[u8]) -> Option<Line> {
        if self.tool_result.is_in(line) {
            Some(Line::Message)
        } else if self.tool_use.is_in(line) || self.user.is_in(line) {
            None
        } else if self.assistant.is_in(line) {
            Some(Line::Message)
        } else {
            Some(Line::Other)
        }
    }
}

impl LineReader for Reader<'_> {
    fn read(&mut self, line: &[u8], observer: &mut Observer<'_>) -> Line {
        if let Some(outcome) = self.skim(line) {
            return outcome;
        }
        let Ok(record) = serde_json::from_slice::<Record<'_>>(line) else {
            return Line::Damaged;
        };
        let ("user" | "assistant", Some(message)) = (record.kind, &record.message) else {
            return Line::Other;
        };
        if record.kind == "user" && !record.is_from_user() {
            return Line::Message;
        }
        if record.uuid.is_some_and(|id| !self.counted.insert(id)) {
            return Line::Message;
        }
        // A record with an unreadable time still counts, but not towards the period.
        let time = record.timestamp.and_then(|time| time.parse().ok());
        let mut observe = |sighting: Sighting<'_>| observer(sighting, time);
        if record.kind == "user" {
            read_prompt(&user_text(&message.content), &mut observe);
        } else {
            read_calls(&message.content, &mut observe);
        }
        Line::Message
    }
}

fn user_text(blocks: &[Block<'_>]) -> String {
    let texts: Vec<&str> = blocks
        .iter()
        .map(|block| block.text.trim_start())
        .filter(|text| !text.is_empty() && !is_injected(text))
        .collect();
    texts.join("\n")
}

fn is_injected(text: &str) -> bool {
    INJECTED_PREFIXES
        .iter()
        .any(|prefix| text.starts_with(prefix))
}

/// A command that the user typed is recorded as tags, with its arguments as the prompt.
fn read_prompt(text: &str, observe: &mut impl FnMut(Sighting<'_>)) {
    if text.starts_with("<command-")
        && let Some(name) = text_after_tag(text, "<command-name>")
    {
        observe(Sighting::Typed(name.trim().trim_start_matches('/')));
        if let Some(arguments) = text_after_tag(text, "<command-args>")
            && !arguments.trim().is_empty()
        {
            observe(Sighting::Prompt(arguments));
        }
    } else if !text.is_empty() {
        observe(Sighting::Prompt(text));
    }
}

/// The text between `tag` and the next tag.
fn text_after_tag<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(tag)?;
    rest.split('<').next()
}

fn read_calls(blocks: &[Block<'_>], observe: &mut impl FnMut(Sighting<'_>)) {
    for call in blocks.iter().filter(|block| block.kind == "tool_use") {
        observe(Sighting::Call);
        if let Some((kind, name)) = called_helper(call) {
            observe(Sighting::Chosen(kind, name.trim_start_matches('/')));
        }
        if let Some(server) = server_part(&call.name)
            && let Some(tool) = tool_part(&call.name)
        {
            observe(Sighting::Tool { server, tool });
        }
    }
}

fn called_helper<'a>(call: &'a Block<'_>) -> Option<(Kind, &'a str)> {
    let input = &call.input;
    match &*call.name {
        "Skill" => Some((
            Kind::Skill,
            input.skill.as_str().or(input.command.as_str())?,
        )),
        "Agent" | "Task" => Some((Kind::Agent, input.subagent_type.as_str()?)),
        tool => Some((Kind::Mcp, server_part(tool)?)),
    }
}
