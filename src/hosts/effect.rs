//! What an edit of a host's files does.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::support::text;

/// The spellings are stored in records and shown in plans, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// A link to a skill that lies elsewhere.
    Linked,
    /// A copy of a subagent, in the host's format.
    Converted,
    /// An MCP server is registered.
    Server,
    Hook,
    /// The model may call a tool without a question.
    Allowed,
    /// kitroute's own config file.
    Config,
    /// The folder for the project's skills.
    Folder,
    #[serde(rename = "ignored by git")]
    IgnoredByGit,
    Off,
    /// The model sees the name of a skill, and not its description.
    NameOnly,
    /// The model does not see a skill, but the user can still type it.
    UserInvocableOnly,
    #[serde(rename = "plugin off")]
    PluginOff,
    /// The host lists no skill at all.
    Unlisted,
    /// The skills are off when the user starts the host with that profile.
    #[serde(rename = "off in a profile")]
    OffInProfile,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::label(self))
    }
}
