//! Writes a subagent in another host's format.
//!
//! Only the name, the description and the instructions carry over. Tool lists and models do not mean the
//! same elsewhere, and one foreign key makes Gemini refuse the agent and OpenCode its whole configuration.

use serde_json::json;

use crate::model::Host;

/// Marks a copy, which is not a helper of its own.
pub const MARK: &str = "Converted by `kitroute apply`; edit the original instead.";

/// The file's name and text.
pub fn agent(host: Host, slug: &str, description: &str, instructions: &str) -> (String, String) {
    if host == Host::Codex {
        let keys = [("name", slug), ("description", description), ("developer_instructions", instructions)];
        let lines = keys.map(|(key, value)| format!("{key} = {}\n", toml::Value::from(value)));
        return (format!("{slug}.toml"), format!("# {MARK}\n{}", lines.concat()));
    }
    // A JSON string is a YAML one too.
    let identity = if host == Host::Opencode { "mode: subagent".to_owned() } else { format!("name: {}", json!(slug)) };
    (
        format!("{slug}.md"),
        format!("---\n# {MARK}\n{identity}\ndescription: {}\n---\n\n{instructions}", json!(description)),
    )
}
