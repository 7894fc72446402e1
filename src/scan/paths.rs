//! Paths within a repository: relative to its root, with `/` on every platform.

pub use crate::support::text::join_path as join;

/// On texts as short as these, a plain loop beats `rsplit_once`, and a scan splits each path many times.
fn split_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes()
        .rposition(|byte| byte == separator)
        .map(|at| (&text[..at], &text[at + 1..]))
}

/// The folder of a relative path; empty for the root.
pub fn parent(path: &str) -> &str {
    split_last(path, b'/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    split_last(path, b'/').map_or(path, |(_, name)| name)
}

pub fn extension(path: &str) -> Option<&str> {
    split_last(file_name(path), b'.')
        .filter(|(stem, _)| !stem.is_empty())
        .map(|(_, extension)| extension)
}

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
