//! The hashes by which other installers know a skill's folder.

use sha1::{Digest, Sha1};

use crate::source::package::File;
use crate::support::text;

/// How the `skills` CLI sorts ASCII punctuation: JavaScript's `localeCompare`.
const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
/// Added to the code of any other character, so that it sorts after all punctuation.
const AFTER_PUNCTUATION: u32 = 100;

/// A file, with its path within the folder that is being hashed.
pub type NamedFile<'a> = (&'a str, &'a File);

/// The hash of a sorted list, with one `name:hash` line for each file.
pub fn autoskills_hash(files: &[NamedFile<'_>]) -> String {
    let mut lines: Vec<String> = files
        .iter()
        .map(|(name, file)| format!("{name}:{}", text::sha256(&file.bytes)))
        .collect();
    lines.sort();
    text::sha256(lines.join("\n").as_bytes())
}

/// The hash of each file's name and bytes, in the order that JavaScript gives the names.
pub fn skills_cli_hash(mut files: Vec<NamedFile<'_>>) -> String {
    files.sort_by_cached_key(|(name, _)| collation_key(name));
    let mut bytes = Vec::new();
    for (name, file) in files {
        bytes.extend_from_slice(name.as_bytes());
        bytes.extend_from_slice(&file.bytes);
    }
    text::sha256(&bytes)
}

/// Sorts as `localeCompare` does: case only breaks ties, and lowercase comes first.
fn collation_key(name: &str) -> (Vec<u32>, Vec<bool>) {
    (
        name.chars().map(collation_weight).collect(),
        name.chars().map(char::is_uppercase).collect(),
    )
}

fn collation_weight(character: char) -> u32 {
    match PUNCTUATION.find(character) {
        Some(place) => place as u32,
        None => AFTER_PUNCTUATION + u32::from(character.to_ascii_lowercase()),
    }
}

/// git's id for a folder. `files` are in the order of their paths, which is git's order too.
pub fn git_tree_id(files: &[NamedFile<'_>]) -> Vec<u8> {
    let mut tree = Vec::new();
    // Each group is one entry of the tree: a file, or all the files of a folder.
    for group in files.chunk_by(|a, b| first_part(a.0) == first_part(b.0)) {
        let (path, file) = group[0];
        let nested: Vec<NamedFile<'_>> = group
            .iter()
            .filter_map(|(path, file)| Some((path.split_once('/')?.1, *file)))
            .collect();
        let (mode, id) = if !nested.is_empty() {
            ("40000", git_tree_id(&nested))
        } else if file.is_executable {
            ("100755", git_object_id("blob", &file.bytes))
        } else {
            ("100644", git_object_id("blob", &file.bytes))
        };
        tree.extend_from_slice(format!("{mode} {}\0", first_part(path)).as_bytes());
        tree.extend(id);
    }
    git_object_id("tree", &tree)
}

fn first_part(path: &str) -> &str {
    path.split_once('/').map_or(path, |(first, _)| first)
}

fn git_object_id(kind: &str, bytes: &[u8]) -> Vec<u8> {
    Sha1::new()
        .chain_update(format!("{kind} {}\0", bytes.len()))
        .chain_update(bytes)
        .finalize()
        .to_vec()
}
