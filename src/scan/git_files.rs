//! What `.gitmodules` and `.gitattributes` say is not the project's own code.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::folders::Folders;
use super::paths::{file_name, join, parent};
use crate::config::role::Role;
use crate::support::finding::Finding;
use crate::support::tree::SyntaxError;
use crate::support::{disk, text};

const MODULES: &str = ".gitmodules";
const ATTRIBUTES: &str = ".gitattributes";

/// How many marked patterns of one file are heeded, since every path is matched against them.
const MAX_PATTERNS: usize = 200;

/// The attributes of GitHub's Linguist, and the role that each gives.
const MARKS: [(&str, Role); 3] = [
    ("linguist-vendored", Role::Vendored),
    ("linguist-generated", Role::Generated),
    ("linguist-documentation", Role::Docs),
];

/// Reads the files at the root. This comes before the walk, which then need not enter a submodule.
pub fn read_root(folders: &mut Folders<'_>, findings: &mut Vec<Finding>) {
    for line in read(folders, MODULES, findings).lines() {
        if let Some((key, path)) = line.split_once('=')
            && key.trim().eq_ignore_ascii_case("path")
            && let Some(folder) = join("", path.trim().trim_matches('"'))
            && !folder.is_empty()
        {
            folders.declare(&folder, Role::Vendored);
        }
    }
    read_attributes(ATTRIBUTES, folders, findings);
}

/// Reads the attributes of the folders below the root, which only the walk finds.
pub fn read_nested(files: &[String], folders: &mut Folders<'_>, findings: &mut Vec<Finding>) {
    for file in files {
        if file.ends_with("/.gitattributes") && folders.is_product(file) {
            read_attributes(file, folders, findings);
        }
    }
}

/// The text of a file, which is empty if there is no such file or it is at fault.
fn read(folders: &Folders<'_>, path: &str, findings: &mut Vec<Finding>) -> String {
    match folders.root.read_text(path) {
        Ok(source) => match SyntaxError::conflict(&source) {
            Some(conflict) => findings.push(conflict.finding(path, "the file was skipped")),
            None => return source,
        },
        Err(error) if disk::is_absent(&error) => {}
        Err(error) => findings.push(Finding::unreadable(path, &error)),
    }
    String::new()
}

/// `static/lib/** linguist-vendored`. A later line can take back the mark of a folder that is
/// spelled out, but not that of a file or of a pattern of folders.
fn read_attributes(path: &str, folders: &mut Folders<'_>, findings: &mut Vec<Finding>) {
    let source = read(folders, path, findings);
    let mut marked_folders: BTreeMap<Role, Vec<String>> = BTreeMap::new();
    let mut marked_files = Vec::new();
    for (pattern, role, is_set) in source.lines().filter_map(mark).take(MAX_PATTERNS) {
        let Some(full) = join(parent(path), pattern.trim_start_matches('/')) else {
            continue;
        };
        match whole_folder(pattern, &full, folders) {
            Some(folder) if !folder.contains('*') => mark_folder(folder, role, is_set, folders),
            Some(wildcard) if is_set => marked_folders
                .entry(role)
                .or_default()
                .push(wildcard.to_owned()),
            None if is_set && names_a_place(pattern) => {
                if pattern.contains('/') {
                    marked_files.push(full);
                } else {
                    // To git, a name with no slash in it means any file of that name below.
                    marked_files.extend(join(parent(path), &format!("**/{pattern}")));
                }
            }
            _ => {}
        }
    }
    for (role, patterns) in marked_folders {
        if let Some(globs) = compile(&patterns) {
            folders.declare_matching(globs, role);
        }
    }
    if let Some(globs) = compile(&marked_files) {
        folders.declare_foreign_files(globs);
    }
}

/// A line's pattern, the role that its attribute stands for, and whether it is set or unset.
fn mark(line: &str) -> Option<(&str, Role, bool)> {
    let line = line.trim_start();
    let (pattern, attributes) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None if line.starts_with('#') => return None,
        None => line.split_once(char::is_whitespace)?,
    };
    attributes.split_whitespace().find_map(|attribute| {
        let (name, value) = attribute.split_once('=').unwrap_or((attribute, "true"));
        let bare = name.trim_start_matches(['-', '!']);
        let &(_, role) = MARKS.iter().find(|(mark, _)| *mark == bare)?;
        Some((pattern, role, bare == name && text::boolean(value)?))
    })
}

/// `lib` of `lib/**`, and of `lib/*`, `lib/**/*`, `lib/` and `lib`, by which people mean the same.
/// `full` is `pattern` as seen from the root.
fn whole_folder<'a>(pattern: &str, full: &'a str, folders: &Folders<'_>) -> Option<&'a str> {
    let mut folder = full;
    while matches!(file_name(folder), "*" | "**") {
        folder = parent(folder);
    }
    let is_folder =
        folder.len() < full.len() || folders.root.has_folder(full) || pattern.ends_with('/');
    (is_folder && !folder.is_empty()).then_some(folder)
}

/// Whether a pattern of files names one, or the folder that they are in. A bare `*.js` is written
/// to change the languages that GitHub shows, and does not say whose the code is.
fn names_a_place(pattern: &str) -> bool {
    let pattern = pattern.trim_start_matches('/').trim_start_matches("**/");
    !pattern.starts_with('*')
}

fn mark_folder(folder: &str, role: Role, is_set: bool, folders: &mut Folders<'_>) {
    let current = folders.place(folder).role;
    // Tests and documentation are marked too, only to keep them out of GitHub's figures.
    if is_set && current <= Role::Tooling {
        folders.declare(folder, role);
    } else if !is_set && current == role {
        folders.declare(folder, Role::Product);
    }
}

/// None if there is nothing to match. Like git, it passes over a pattern that is malformed.
fn compile(patterns: &[String]) -> Option<GlobSet> {
    if patterns.is_empty() {
        return None;
    }
    let mut globs = GlobSetBuilder::new();
    for pattern in patterns {
        if let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() {
            globs.add(glob);
        }
    }
    globs.build().ok()
}
