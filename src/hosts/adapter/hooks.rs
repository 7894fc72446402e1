//! Registering kitroute's hooks with a host, and speaking its hook format.

use serde_json::{Value, json};

use super::project::{Project, Scope};
use crate::support::edit::Edit;

/// How long a host is told to wait: somewhat more than the hooks' own deadlines.
pub const TIMEOUT_SECONDS: u32 = 15;

/// When a hook runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// When a session starts.
    Start,
    /// On each prompt.
    Prompt,
    /// When a subagent starts, which gets nothing of what the session was told.
    Subagent,
}

pub trait Hooks {
    /// The edits that make the host run kitroute's hooks.
    fn register(&self, project: &Project<'_>, scope: Scope) -> Vec<Edit>;

    /// What a hook prints to give the model `text`. None if the host takes none at that moment.
    fn reply(&self, moment: Moment, text: &str) -> Option<Value>;

    /// What the hook of kitroute's plugin prints to let `tool` run, if that is the plugin's full
    /// name for one of `allowed`. None if the host's plugins cannot allow a tool.
    fn approve_tool(&self, tool: &str, allowed: &[String]) -> Option<Value>;
}

/// The command line that the host is to run.
pub fn command(project: &Project<'_>, scope: Scope, moment: Moment) -> String {
    let moment = match moment {
        Moment::Start => "start",
        Moment::Prompt => "prompt",
        Moment::Subagent => "subagent",
    };
    let flag = scope.pick("", " --user");
    format!("kitroute hook {moment} --host {}{flag}", project.host_name)
}

/// A JSON file of hooks that is wholly kitroute's. There is no edit if `place` cannot be located.
pub fn whole_file(project: &Project<'_>, place: &str, contents: &Value) -> Vec<Edit> {
    match project.locate(place) {
        Some(file) => vec![Edit::file(file, format!("{contents:#}\n"))],
        None => Vec::new(),
    }
}

/// The hook format that several hosts share, each with its own names for the events.
pub struct EventFormat {
    pub start_event: &'static str,
    pub prompt_event: &'static str,
    /// None if kitroute has no hook for the host's subagents.
    pub subagent_event: Option<&'static str>,
    /// In the unit that the host expects.
    pub timeout: u32,
}

impl EventFormat {
    pub const USUAL: Self = Self {
        start_event: "SessionStart",
        prompt_event: "UserPromptSubmit",
        subagent_event: None,
        timeout: TIMEOUT_SECONDS,
    };

    /// Adds each hook to its list under `hooks`, in the file at `place`.
    pub fn register(&self, project: &Project<'_>, scope: Scope, place: &str) -> Vec<Edit> {
        let Some(file) = project.locate(place) else {
            return Vec::new();
        };
        let mut edits = Vec::new();
        for moment in [Moment::Start, Moment::Prompt, Moment::Subagent] {
            let Some(event) = self.event(moment) else {
                continue;
            };
            let hook = json!({
                "type": "command",
                "command": command(project, scope, moment),
                "timeout": self.timeout,
            });
            edits.push(Edit::add(
                &file,
                &["hooks", event],
                json!({"hooks": [hook]}),
            ));
        }
        edits
    }

    /// The reply has no other field, because Codex fails a hook for any extra one.
    pub fn reply(&self, moment: Moment, text: &str) -> Option<Value> {
        let event = self.event(moment)?;
        Some(json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}))
    }

    fn event(&self, moment: Moment) -> Option<&'static str> {
        match moment {
            Moment::Start => Some(self.start_event),
            Moment::Prompt => Some(self.prompt_event),
            Moment::Subagent => self.subagent_event,
        }
    }
}
