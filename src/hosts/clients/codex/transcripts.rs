//! Reads the records of Codex's transcripts, of both generations.
//!
//! Codex has no tool for skills, so a command that reads a `SKILL.md` stands for the use of one.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::helper::Kind;
use crate::hosts::adapter::transcripts::{
    Keyword, Line, LineReader, Observer, Sighting, server_part, tool_part,
};

/// The programs that print a file.
const PRINTERS: [&str; 9] = [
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

/// The types of record that may hold a prompt or a call. No other is parsed.
const WANTED_TYPES: [&str; 12] = [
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
    "\"FileChange\"",
];

/// The types of record that hold a call as the model made it.
const MODEL_CALLS: [&str; 3] = ["function_call", "custom_tool_call", "local_shell_call"];

/// The tool that runs a model's JavaScript, from which it calls the other tools.
const SCRIPT_TOOL: &str = "exec";

/// A record gives its type within this many bytes, so its output, which may be long, is not
/// searched.
const HEAD_BYTES: usize = 400;

/// Of the `$name` words in one prompt, only this many are taken for skills.
const MAX_TYPED_NAMES: usize = 20;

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

impl Payload {
    /// The text of a user's message.
    fn text(&self) -> String {
        let mut texts = Vec::new();
        if let Some(parts) = self.content.as_array() {
            texts.extend(parts.iter().filter_map(|part| part["text"].as_str()));
        }
        if let Some(message) = self.message.as_str() {
            texts.push(message);
        }
        texts.join("\n")
    }

    /// A call's arguments, which are JSON within a string. They are parsed only where they can name
    /// a helper, and are null if they do not parse.
    fn parse_arguments(&self) -> Value {
        let Some(json) = self.arguments.as_str() else {
            return Value::Null;
        };
        if self.name.as_deref() != Some("spawn_agent") && !json.contains("SKILL.md") {
            return Value::Null;
        }
        serde_json::from_str(json).unwrap_or_default()
    }

    fn called_server(&self) -> Option<&str> {
        self.server
            .as_deref()
            .or(self.invocation["server"].as_str())
            .or(self.namespace.as_deref().and_then(server_part))
            .or(self.name.as_deref().and_then(server_part))
    }

    fn called_tool(&self) -> Option<&str> {
        let name = self.name.as_deref();
        self.tool
            .as_deref()
            .or(self.invocation["tool"].as_str())
            .or(name.and_then(tool_part))
            .or(name)
    }

    fn is_script(&self) -> bool {
        self.kind == "custom_tool_call" && self.name.as_deref() == Some(SCRIPT_TOOL)
    }

    fn called_agent<'a>(&'a self, arguments: &'a Value) -> Option<&'a str> {
        if self.tool.as_deref() == Some("spawn_agent")
            && let Some(role) = self.receiver_agents[0]["agent_role"].as_str()
        {
            return Some(role);
        }
        arguments["agent_type"]
            .as_str()
            .or(self.agent_role.as_deref())
            .or(self.agent_type.as_deref())
    }
}

pub struct Reader {
    wanted_types: [Keyword; WANTED_TYPES.len()],
    /// The transcript is a subagent's, so no person wrote its prompts.
    is_subagent: bool,
    /// Each call is recorded twice: once as the model made it, and once as it ended.
    counted: FxHashSet<u64>,
    /// The last script has been counted as a call, and none of its own calls has been seen yet.
    is_script_pending: bool,
    /// The skills that were typed or read since the last prompt. A long one is read in parts.
    skills_in_turn: FxHashSet<String>,
}

impl LineReader for Reader {
    fn read(&mut self, line: &[u8], observer: &mut Observer<'_>) -> Line {
        if let Some(outcome) = self.skim(line) {
            return outcome;
        }
        let Ok(record) = serde_json::from_slice::<Record>(line) else {
            return Line::Damaged;
        };
        // A record with an unreadable time still counts, but not towards the period.
        let time = record.timestamp.and_then(|time| time.parse().ok());
        let mut observe = |sighting: Sighting<'_>| observer(sighting, time);
        let payload = &record.payload;
        let item = payload.item.as_deref().unwrap_or(payload);
        match (record.kind.as_str(), item.kind.as_str()) {
            ("session_meta", _) => {
                self.is_subagent =
                    payload.thread_source == "subagent" || payload.parent_thread_id.is_some();
            }
            ("event_msg", "user_message" | "UserMessage") => self.read_prompt(item, &mut observe),
            ("event_msg" | "response_item", _) if payload.kind != "item_started" => {
                self.read_call(item, &mut observe);
            }
            _ => return Line::Other,
        }
        Line::Message
    }
}

impl Reader {
    pub fn new() -> Self {
        Self {
            wanted_types: WANTED_TYPES.map(Keyword::new),
            is_subagent: false,
            counted: FxHashSet::default(),
            is_script_pending: false,
            skills_in_turn: FxHashSet::default(),
        }
    }

    /// What the line is, if its keywords show that it holds no prompt and no call.
    fn skim(&self, line: &[u8]) -> Option<Line> {
        // A tool that has sorted the keys has put the type last, and then all must be searched.
        let searched = if line.starts_with(b"{\"timestamp\":\"") {
            &line[..line.len().min(HEAD_BYTES)]
        } else {
            line
        };
        if self.wanted_types.iter().any(|word| word.is_in(searched)) {
            None
        } else if memchr::memmem::find(searched, b"\"response_item\"").is_some() {
            Some(Line::Message)
        } else {
            Some(Line::Other)
        }
    }

    fn read_prompt(&mut self, item: &Payload, observe: &mut impl FnMut(Sighting<'_>)) {
        self.skills_in_turn.clear();
        self.is_script_pending = false;
        let text = item.text();
        if self.is_subagent || text.is_empty() {
            return;
        }
        observe(Sighting::Prompt(&text));
        for name in typed_names(&text).take(MAX_TYPED_NAMES) {
            if self.skills_in_turn.insert(name.to_owned()) {
                observe(Sighting::Typed(name));
            }
        }
    }

    fn read_call(&mut self, item: &Payload, observe: &mut impl FnMut(Sighting<'_>)) {
        if item.kind != "sub_agent_activity" && self.count_once(item, "call") {
            self.count_call(item, observe);
        }
        if let Some(server) = item.called_server()
            && self.count_once(item, Kind::Mcp)
        {
            observe(Sighting::Chosen(Kind::Mcp, server));
            if let Some(tool) = item.called_tool() {
                observe(Sighting::Tool { server, tool });
            }
        }
        let arguments = item.parse_arguments();
        if let Some(agent) = item.called_agent(&arguments)
            && self.count_once(item, Kind::Agent)
        {
            observe(Sighting::Chosen(Kind::Agent, agent));
        }
        for command in [
            &arguments["cmd"],
            &arguments["command"],
            &item.command,
            &item.action["command"],
        ] {
            self.read_script(&script_of(command), observe);
        }
    }

    /// A script counts as the calls that it makes, or as one if it makes none. Those calls are
    /// recorded only as they end, so the first of them takes the script's place.
    fn count_call(&mut self, item: &Payload, observe: &mut impl FnMut(Sighting<'_>)) {
        let is_from_model = MODEL_CALLS.contains(&item.kind.as_str());
        if self.is_script_pending && !is_from_model {
            self.is_script_pending = false;
        } else {
            observe(Sighting::Call);
            self.is_script_pending |= item.is_script();
        }
    }

    fn read_script(&mut self, script: &str, observe: &mut impl FnMut(Sighting<'_>)) {
        if !script.contains("SKILL.md") {
            return;
        }
        for skill in printed_skills(script) {
            if self.skills_in_turn.insert(skill.to_owned()) {
                observe(Sighting::Chosen(Kind::Skill, skill));
            }
        }
    }

    /// Notes one `aspect` of a call, and says whether it is new. A call with no id always is.
    fn count_once(&mut self, call: &Payload, aspect: impl Hash) -> bool {
        match call.call_id.as_ref().or(call.id.as_ref()) {
            Some(id) => self.counted.insert(FxBuildHasher.hash_one((id, aspect))),
            None => true,
        }
    }
}

/// The word after each `$`, which is how a user calls a skill.
fn typed_names(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.split('$').skip(1).filter_map(|rest| {
        rest.split(|c: char| !c.is_alphanumeric() && !"-_:".contains(c))
            .next()
    })
}

/// A command is recorded as one string, or as a list of words.
fn script_of(command: &Value) -> String {
    match command {
        Value::String(script) => script.clone(),
        Value::Array(words) => {
            let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
            words.join(" ")
        }
        _ => String::new(),
    }
}

/// The folders of the `SKILL.md` files that a script prints. The script may be PowerShell's, or be
/// nested in another's quotes, so it is cut at separators and not parsed as POSIX shell.
fn printed_skills(script: &str) -> impl Iterator<Item = &str> {
    script
        .split(['\n', ';', '|', '&'])
        .filter(|command| only_prints(command))
        .flat_map(|command| command.split([' ', '"', '\'']))
        .filter_map(skill_folder)
}

/// Whether a command prints a file, and neither edits one in place nor writes one.
fn only_prints(command: &str) -> bool {
    let mut words = command.split_whitespace();
    words.any(|word| PRINTERS.contains(&word))
        && !command.contains(" -i")
        && !command.contains(" > ")
}

/// `name`, for a path that ends in `name/SKILL.md`.
fn skill_folder(path: &str) -> Option<&str> {
    let folder = path.strip_suffix("SKILL.md")?.strip_suffix(['/', '\\'])?;
    folder.rsplit(['/', '\\']).next()
}
