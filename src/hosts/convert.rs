//! Writes a subagent or a server in a host's own format.

use serde_json::Value;

use super::adapter::agents::Agent;
use super::host::Host;
use crate::helper::launch::{Launch, is_unset};

/// Marks a copy, which is not a helper of its own.
pub const MARK: &str = "Converted by kitroute; edit the original instead.";

/// The name and the text of a subagent's file.
pub fn agent(
    host: Host,
    slug: &str,
    description: &str,
    instructions: &str,
    is_copy: bool,
) -> (String, String) {
    let comment = if is_copy {
        format!("# {MARK}\n")
    } else {
        String::new()
    };
    let file = host.adapter().agent_file(&Agent {
        slug,
        description,
        instructions,
        comment: &comment,
    });
    (file.name, file.text)
}

/// A server's entry, which names variables and holds no value. None if the host cannot reach such a
/// server.
pub fn server(host: Host, launch: &Launch) -> Option<Value> {
    let mut entry = host.adapter().server_entry(launch)?;
    entry
        .as_object_mut()?
        .retain(|key, value| key == "args" || !is_unset(value));
    Some(entry)
}
