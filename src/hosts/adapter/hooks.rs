//! Registering kitroute's hooks with a host, and speaking its hook format.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::project::Project;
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
}

pub trait Hooks {
    /// The edits that make the host run kitroute's hooks.
    fn register(&self, project: &Project<'_>) -> Vec<Edit>;

    /// What a hook prints to give the model `text`. None if the host takes none at that moment.
    fn reply(&self, moment: Moment, text: &str) -> Option<Value>;
}

/// The command line that the host is to run.
pub fn command(project: &Project<'_>, moment: Moment) -> String {
    let moment = match moment {
        Moment::Start => "start",
        Moment::Prompt => "prompt",
    };
    format!("kitroute hook {moment} --host {}", project.host_name)
}

/// A JSON file of hooks that is wholly kitroute's.
pub fn whole_file(path: PathBuf, contents: &Value) -> Edit {
    Edit::file(path, format!("{contents:#}\n"))
}

/// The hook format that several hosts share, each with its own names for the events.
pub struct EventFormat {
    pub start_event: &'static str,
    pub prompt_event: &'static str,
    /// In the unit that the host expects.
    pub timeout: u32,
}

impl EventFormat {
    pub const USUAL: Self = Self {
        start_event: "SessionStart",
        prompt_event: "UserPromptSubmit",
        timeout: TIMEOUT_SECONDS,
    };

    /// Adds both hooks to the lists under `hooks` in `file`.
    pub fn register(&self, project: &Project<'_>, file: &Path) -> Vec<Edit> {
        let mut edits = Vec::new();
        for moment in [Moment::Start, Moment::Prompt] {
            let hook = json!({
                "type": "command",
                "command": command(project, moment),
                "timeout": self.timeout,
            });
            let keys = ["hooks", self.event(moment)];
            edits.push(Edit::add(file, &keys, json!({"hooks": [hook]})));
        }
        edits
    }

    /// The reply has no other field, because Codex fails a hook for any extra one.
    pub fn reply(&self, moment: Moment, text: &str) -> Value {
        json!({
            "hookSpecificOutput": {"hookEventName": self.event(moment), "additionalContext": text},
        })
    }

    fn event(&self, moment: Moment) -> &'static str {
        match moment {
            Moment::Start => self.start_event,
            Moment::Prompt => self.prompt_event,
        }
    }
}
