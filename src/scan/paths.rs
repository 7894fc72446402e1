//! Paths within a repository: relative to its root, with `/` on every platform.

use std::borrow::Borrow;
use std::collections::BTreeSet;

pub use crate::support::text::join_path as join;

/// The folder that holds `path`. The root is the empty string.
pub fn parent(path: &str) -> &str {
    split_last(path, b'/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    split_last(path, b'/').map_or(path, |(_, name)| name)
}

/// What follows the last dot of the file's name. A name such as `.env` has no extension.
pub fn extension(path: &str) -> Option<&str> {
    let (stem, extension) = split_last(file_name(path), b'.')?;
    (!stem.is_empty()).then_some(extension)
}

/// How many folders lie between the root and `path`: 0 for `a.txt`, 1 for `src/a.txt`.
pub fn depth(path: &str) -> usize {
    path.bytes().filter(|&byte| byte == b'/').count()
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path
            .strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// `rsplit_once` for an ASCII separator. A scan splits each path many times, and on texts as short
/// as these a plain loop is faster.
fn split_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

/// The nearest of `packages` at or above `path`, but for the root.
pub fn enclosing_package<'a, P: Borrow<str> + Ord>(
    packages: &'a BTreeSet<P>,
    mut path: &str,
) -> Option<&'a P> {
    while !path.is_empty() {
        if let Some(package) = packages.get(path) {
            return Some(package);
        }
        path = parent(path);
    }
    None
}
