//! The file of a skill or a subagent: its keys, its instructions and its name.

use std::io;
use std::path::Path;

use crate::support::tree::{self, Node, SyntaxError};
use crate::support::{disk, frontmatter};

/// A helper's keys and instructions, from Markdown or from a Codex agent's TOML.
pub fn split(path: &Path, source: &str) -> Result<(Node, String), SyntaxError> {
    if path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        let keys = tree::toml(source)?;
        let body = keys
            .get("developer_instructions")
            .text()
            .unwrap_or("")
            .to_owned();
        return Ok((keys, body));
    }
    let document = frontmatter::parse(source);
    Ok((document.keys, document.body.to_owned()))
}

/// The text of a helper's file, without its keys.
pub fn instructions(path: &Path) -> io::Result<String> {
    let source = disk::followed(path).read_text()?;
    let (_, body) = split(path, &source).map_err(|error| io::Error::other(error.cause))?;
    Ok(body)
}

/// Whether a file says that it is a helper, as an arbitrary file behind a link would not. One that
/// cannot be read or parsed says nothing.
pub fn declares_itself(path: &Path) -> bool {
    let Ok(source) = disk::followed(path).read_text() else {
        return false;
    };
    split(path, &source).is_ok_and(|(keys, _)| keys.get("description").text().is_some())
}

/// The name of a skill's folder, or of any other helper's file without its endings.
pub fn name_on_disk(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    let name = if stem.eq_ignore_ascii_case("skill") {
        path.parent().and_then(Path::file_name).unwrap_or(stem)
    } else {
        stem
    };
    name.to_string_lossy().trim_end_matches(".agent").to_owned()
}
