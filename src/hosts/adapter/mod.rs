//! What a host's file must implement, and the formats that several hosts share.
//!
//! No method has a default: a new host decides each point for itself.

pub mod agents;
pub mod calls;
pub mod hooks;
pub mod plugins;
mod project;
pub mod servers;
pub mod switches;
pub mod transcripts;

use serde_json::Value;

use self::agents::{Agent, AgentFile};
use self::calls::Calls;
use self::hooks::Hooks;
use self::plugins::Plugins;
pub use self::project::{Project, Scope, state_key};
use self::servers::ServerSetup;
use self::switches::Switches;
use self::transcripts::Transcripts;
use crate::helper::launch::Launch;
use crate::support::edit::Edit;

/// The logic of one host. Its plain data is in `catalog/hosts.toml`.
pub trait Adapter {
    /// A subagent, in the host's format.
    fn agent_file(&self, agent: &Agent<'_>) -> AgentFile;

    /// A server's entry in the host's config. None if the host cannot reach such a server. The
    /// caller drops empty lists and tables.
    fn server_entry(&self, launch: &Launch) -> Option<Value>;

    /// The edits that register kitroute's own server, the one that writes its entry first. Empty
    /// if the host cannot have it in that scope.
    fn register_server(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Vec<Edit>;

    /// When the host lets its model call that server.
    fn calls(&self) -> &dyn Calls;

    /// None if the host has no hooks.
    fn hooks(&self) -> Option<&dyn Hooks>;

    /// None if the host has no file in which a project can switch a helper off.
    fn switches(&self) -> Option<&dyn Switches>;

    /// None if kitroute does not look for the host's plugins.
    fn plugins(&self) -> Option<&dyn Plugins>;

    /// None if kitroute cannot read the host's transcripts.
    fn transcripts(&self) -> Option<&dyn Transcripts>;
}
