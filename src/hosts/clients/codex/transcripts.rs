//! Codex's records, of both generations. It has no tool for skills, so a command that reads a `SKILL.md` stands for one.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Line, Mark, Sighting, Tell};
use crate::helper::Kind;

const READERS: [&str; 9] = [
    "cat",
    "sed",
    "head",
    "tail",
    "less",
    "bat",
    "nl",
    "type",
    "Get-Content",
];
const WANTED: [&str; 11] = [
    "\"session_meta\"",
    "\"user_message\"",
    "\"UserMessage\"",
    "\"function_call\"",
    "\"custom_tool_call\"",
    "\"local_shell_call\"",
    "\"mcp_tool_call_end\"",
    "\"McpToolCall\"",
    "\"CollabAgentToolCall\"",
    "\"sub_agent_activity\"",
    "\"CommandExecution\"",
];
/// A record says what it is within this many bytes, so its output, which may be long, is not searched.
const HEAD_BYTES: usize = 400;

#[derive(Deserialize)]
struct Record {
    timestamp: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    payload: Payload,
}

/// A payload, or the item within one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    #[serde(rename = "type")]
    kind: String,
    item: Option<Box<Payload>>,
    id: Option<String>,
    call_id: Option<String>,
    name: Option<String>,
    namespace: Option<String>,
    server: Option<String>,
    tool: Option<String>,
    agent_role: Option<String>,
    agent_type: Option<String>,
    parent_thread_id: Option<IgnoredAny>,
    thread_source: Value,
    message: Value,
    content: Value,
    arguments: Value,
    command: Value,
    action: Value,
    invocation: Value,
    receiver_agents: Value,
}

pub struct Reader {
    wanted: [Mark; 11],
    is_subagents: bool,
    /// Each call is recorded twice: once as the model made it, and once as it ended.
    counted: FxHashSet<u64>,
    /// The skills that were typed or read since the last prompt. A long one is read in several parts.
    in_this_turn: FxHashSet<String>,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            wanted: WANTED.map(Mark::new),
            is_subagents: false,
            counted: FxHashSet::default(),
            in_this_turn: FxHashSet::default(),
        }
    }

    fn is_new(&mut self, id: Option<&String>, what: impl Hash) -> bool {
        id.is_none_or(|id| self.counted.insert(FxBuildHasher.hash_one((id, what))))
    }

    pub fn read(&mut self, line: &[u8], tell: &mut Tell<'_>) -> Line {
        // A tool that has sorted the keys has put the type last.
        let searched = if line.starts_with(b"{\"timestamp\":\"") {
            &line[..line.len().min(HEAD_BYTES)]
        } else {
            line
        };
        if !self.wanted.iter().any(|mark| mark.is_in(searched)) {
            return if memchr::memmem::find(searched, b"\"response_item\"").is_some() {
                Line::Message
            } else {
                Line::Other
            };
        }
        let Ok(Record {
            timestamp,
            kind,
            payload,
        }) = serde_json::from_slice(line)
        else {
            return Line::Damaged;
        };
        let time = timestamp.and_then(|time| time.parse().ok());
        let item = payload.item.as_deref().unwrap_or(&payload);
        match (&*kind, &*item.kind) {
            ("session_meta", _) => {
                self.is_subagents =
                    payload.thread_source == "subagent" || payload.parent_thread_id.is_some()
            }
            ("event_msg", "user_message" | "UserMessage") => {
                self.prompt(item, &mut |sighting| tell(sighting, time))
            }
            ("event_msg" | "response_item", _) if payload.kind != "item_started" => {
                self.call(item, &mut |sighting| tell(sighting, time))
            }
            _ => return Line::Other,
        }
        Line::Message
    }

    fn prompt(&mut self, item: &Payload, tell: &mut dyn FnMut(Sighting<'_>)) {
        self.in_this_turn.clear();
        let parts = item
            .content
            .as_array()
            .into_iter()
            .flatten()
            .map(|part| &part["text"])
            .chain([&item.message]);
        let text = parts
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join("\n");
        if self.is_subagents || text.is_empty() {
            return;
        }
        tell(Sighting::Prompt(&text));
        let names = text.split('$').skip(1).filter_map(|rest| {
            rest.split(|c: char| !c.is_alphanumeric() && !"-_:".contains(c))
                .next()
        });
        names
            .take(20)
            .filter(|name| self.in_this_turn.insert((*name).to_owned()))
            .for_each(|name| tell(Sighting::Typed(name)));
    }

    fn call(&mut self, item: &Payload, tell: &mut dyn FnMut(Sighting<'_>)) {
        let (id, name) = (
            item.call_id.as_ref().or(item.id.as_ref()),
            item.name.as_deref().unwrap_or(""),
        );
        if item.kind != "sub_agent_activity" && self.is_new(id, "call") {
            tell(Sighting::Call);
        }
        let arguments = item
            .arguments
            .as_str()
            .filter(|written| name == "spawn_agent" || written.contains("SKILL.md"));
        let arguments: Value = arguments
            .and_then(|written| serde_json::from_str(written).ok())
            .unwrap_or_default();
        let of_tool = [item.namespace.as_deref().unwrap_or(""), name]
            .into_iter()
            .find_map(|name| name.strip_prefix("mcp__")?.split("__").next());
        let server = item
            .server
            .as_deref()
            .or(item.invocation["server"].as_str())
            .or(of_tool);
        let spawned = item.receiver_agents[0]["agent_role"]
            .as_str()
            .filter(|_| item.tool.as_deref() == Some("spawn_agent"));
        let agent = spawned
            .or(arguments["agent_type"].as_str())
            .or(item.agent_role.as_deref())
            .or(item.agent_type.as_deref());
        for (kind, name) in [(Kind::Mcp, server), (Kind::Agent, agent)] {
            name.filter(|_| self.is_new(id, kind))
                .into_iter()
                .for_each(|name| tell(Sighting::Chosen(kind, name)));
        }

        let commands = [
            &arguments["cmd"],
            &arguments["command"],
            &item.command,
            &item.action["command"],
        ];
        let scripts = commands
            .into_iter()
            .map(|command| match command.as_array() {
                Some(words) => words
                    .iter()
                    .filter_map(Value::as_str)
                    .collect::<Vec<_>>()
                    .join(" "),
                None => command.as_str().unwrap_or("").to_owned(),
            });
        for script in scripts.filter(|script| script.contains("SKILL.md")) {
            skills_read(&script)
                .filter(|skill| self.in_this_turn.insert((*skill).to_owned()))
                .for_each(|skill| tell(Sighting::Chosen(Kind::Skill, skill)));
        }
    }
}

/// The folders of the `SKILL.md` files that a shell script prints.
fn skills_read(script: &str) -> impl Iterator<Item = &str> {
    let is_read = |command: &&str| {
        command
            .split_whitespace()
            .any(|word| READERS.contains(&word))
            && !command.contains(" -i")
            && !command.contains(" > ")
    };
    let paths = script
        .split(['\n', ';', '|', '&'])
        .filter(is_read)
        .flat_map(|command| command.split([' ', '"', '\'']));
    paths.filter_map(|path| {
        path.strip_suffix("SKILL.md")?
            .strip_suffix(['/', '\\'])?
            .rsplit(['/', '\\'])
            .next()
    })
}
