//! Reads another program's JSON or TOML settings.

use std::path::Path;

use super::finding::Finding;
use super::tree::{self, Node};
use super::{disk, text};

/// Claude Code keeps its history in the same file as its servers.
const MAX_CONFIG_BYTES: u64 = 64 << 20;

/// A host's JSON or TOML file; null if there is none.
pub fn read_config(path: &Path) -> Result<Node, Finding> {
    let source = match disk::read_bytes(path, MAX_CONFIG_BYTES) {
        Ok(bytes) => text::decode(bytes),
        Err(error) if disk::is_absent(&error) => return Ok(Node::default()),
        Err(error) => return Err(Finding::unreadable(path, &error)),
    };
    let parse = if path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        tree::toml
    } else {
        tree::json
    };
    parse(&source).map_err(|error| error.finding(path, "what it lists was left out"))
}
