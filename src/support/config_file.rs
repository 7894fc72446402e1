//! Reads another program's JSON or TOML settings.

use std::path::Path;

use super::finding::Finding;
use super::tree::{self, Node};
use super::{disk, text};

/// Far above the limit for other files, because a host may keep its history in its config.
pub(super) const MAX_CONFIG_BYTES: u64 = 64 << 20;

/// A JSON config that is larger than this is mostly history, and is parsed only where it is read.
const DEFER_FROM_BYTES: usize = 256 << 10;

/// Parses a host's settings as the host reads them, wherever their links lead.
pub fn read_config(path: &Path) -> Result<Node, Finding> {
    parse_config(&disk::followed(path))
}

/// Parses a JSON or TOML file. A file that does not exist gives null.
pub fn parse_config(path: &disk::ReadablePath) -> Result<Node, Finding> {
    let source = match path.read_bytes(MAX_CONFIG_BYTES) {
        Ok(bytes) => text::decode(bytes),
        Err(error) if disk::is_absent(&error) => return Ok(Node::default()),
        Err(error) => return Err(Finding::unreadable(path, &error)),
    };
    let parsed = if is_toml(path) {
        tree::toml(&source)
    } else if source.len() > DEFER_FROM_BYTES {
        tree::deferred_json(source)
    } else {
        tree::json(&source)
    };
    parsed.map_err(|error| error.finding(path, "what it lists was left out"))
}

/// As `read_config`, but a file that cannot be read gives null too, and a finding.
pub fn read_config_or_report(path: &Path, findings: &mut Vec<Finding>) -> Node {
    read_config(path).unwrap_or_else(|finding| {
        findings.push(finding);
        Node::default()
    })
}

/// A config file with any other extension is taken to be JSON.
pub(super) fn is_toml(path: &Path) -> bool {
    path.extension() == Some("toml".as_ref())
}
