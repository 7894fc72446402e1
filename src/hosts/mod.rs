//! The coding agents that load helpers: where each keeps them, and the formats that it speaks.
//!
//! The rest of kitroute holds a [`Host`] and never asks which one it is. What differs between hosts
//! is in two places: plain data in `catalog/hosts.toml`, and logic in one file under `clients/`.
//! `clients/mod.rs` says how to add a host.

mod adapter;
mod clients;
pub mod convert;
pub mod effect;
mod host;
pub mod instruction_lines;
pub mod listed_folders;
pub mod listing;
mod paths;
pub mod plugins;
pub mod program;
mod prompts;
mod references;
pub mod server_entry;
mod server_rules;
pub mod servers;
pub mod setup;
pub mod startup;
pub mod switches;
mod table;
pub mod tool_names;
pub mod transcripts;
pub mod user_switches;

pub use self::host::{Host, found};
pub use self::paths::{is_user_place, link_target, locate};
pub use self::prompts::typed_words;
pub use self::references::referenced_names;
pub use self::table::{ManualMark, Precedence, automatic_lines, manual_marks};

#[cfg(test)]
mod tests;
