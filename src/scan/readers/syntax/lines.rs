//! Helpers for formats that are read line by line.

use super::strings::before_str;
use crate::support::text;
use crate::support::tree::SyntaxError;

/// Fails if `source` holds a merge conflict. A format without a grammar has no syntax for the
/// markers to break, so its reader would report the dependencies of both sides.
pub fn refuse_conflict(source: &str) -> Result<(), SyntaxError> {
    match SyntaxError::conflict(source) {
        Some(conflict) => Err(conflict),
        None => Ok(()),
    }
}

/// Each line with its offset, cut off at `comment_sign` and without trailing white space.
pub fn uncommented_lines<'a>(
    source: &'a str,
    comment_sign: &'a str,
) -> impl Iterator<Item = (usize, &'a str)> {
    text::lines_with_offsets(source)
        .map(move |(at, line)| (at, before_str(line, comment_sign).trim_end()))
}
