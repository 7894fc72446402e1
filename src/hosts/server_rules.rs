//! How a host starts an MCP server, and what it puts in every prompt about one.

use serde::Deserialize;

use super::references::Syntax;

/// The `server_start` of a host in `catalog/hosts.toml`, which explains each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StartRules {
    pub(super) references: Syntax,
    pub(super) passes_only: Option<Vec<String>>,
    pub(super) withholds_secrets: bool,
    pub(super) project_variable: Option<String>,
    pub(super) users_start_at_home: bool,
}

/// The `server_prompt` of a host in `catalog/hosts.toml`, which explains each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PromptRules {
    pub defers_schemas: bool,
    pub heeds_always_load: bool,
    pub longest_instructions: Option<usize>,
}
