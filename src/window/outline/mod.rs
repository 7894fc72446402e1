//! A file's imports, types and signatures, with the line range of each body that is left out.
//!
//! An outline of code is the source with cuts made in it. It therefore still parses, and whatever
//! the grammar does not understand stays. An outline of Markdown is its headings.

mod code;
mod comments;
mod cut;
mod grammar;
mod markdown;
mod pieces;
mod python;

use std::path::Path;

use self::grammar::Grammar;

/// An outline of more than this share of its file's bytes saves too little.
const MAX_SHARE: f64 = 0.85;

/// The outline of `source`, in the language that the extension of `file` names. None if that
/// language is not known, or if the outline would save little.
pub fn outline(file: &Path, source: &str) -> Option<String> {
    let extension = file.extension()?.to_str()?.to_ascii_lowercase();
    let outline = match extension.as_str() {
        "md" | "markdown" | "mdx" => markdown::outline(source),
        other => code::outline(source, &Grammar::for_extension(other)?)?,
    };
    if outline.trim().is_empty() || outline.len() as f64 > source.len() as f64 * MAX_SHARE {
        return None;
    }
    Some(outline)
}
