//! The names of kitroute's own tools, as each host's model has them.

use super::adapter::calls::{LOAD_SKILLS, REPORT_OUTCOME};
use super::host::Host;

/// The usual name of the tool that opens a skill. Every text for a model is written with it.
pub const ACTIVATE_SKILL: &str = "activate_skill";

/// What `init` lets a model call without a question. None of them installs or deletes anything.
const ALLOWED: [&str; 5] = [
    LOAD_SKILLS,
    ACTIVATE_SKILL,
    "list_skills",
    "recommend",
    REPORT_OUTCOME,
];

/// `text`, with each tool under the name that it has in `host`.
pub fn localise(host: Option<Host>, text: &str) -> String {
    match host {
        Some(host) => text.replace(ACTIVATE_SKILL, &host.table().opening_tool),
        None => text.to_owned(),
    }
}

/// The usual name of the tool that any host's model calls `name`.
pub fn usual(name: &str) -> &str {
    if Host::all().any(|host| host.table().opening_tool == name) {
        ACTIVATE_SKILL
    } else {
        name
    }
}

/// The tools that `init` allows, as `host` names them.
pub(super) fn allowed(host: Host) -> Vec<String> {
    ALLOWED.map(|tool| localise(Some(host), tool)).into()
}
