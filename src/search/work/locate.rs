//! Finds the files and folders of the repository that a caller gives or a task names.

use std::path::{Component, Path, PathBuf};

use super::words::{path_words, reads_as_file, without_position};
use crate::context::Context;
use crate::scan::Profile;
use crate::scan::paths::{extension, file_name, is_within};
use crate::support::{disk, text};

/// A name that more files than this have, such as `index.ts`, points at none of them.
const MAX_NAMESAKES: usize = 12;

/// The path within the repository of what a caller gave. None if it is missing or outside.
pub fn given(context: &Context, base: &Path, path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    existing(context, base, &path).or_else(|| existing(context, base, without_position(&path)))
}

/// The paths within the repository that a task's text names.
pub fn named(context: &Context, profile: &Profile, task: &str) -> Vec<String> {
    let mut paths = Vec::new();
    // The repository of a shared server is not the caller's.
    if context.is_shared {
        return paths;
    }
    for word in path_words(task) {
        if let Some(path) = near_at_hand(context, &word) {
            paths.push(path);
            continue;
        }
        let namesakes = ending_with(profile, &word, &context.focus);
        if namesakes.is_empty() {
            paths.extend(new_file(context, profile, &word));
        } else if namesakes.len() <= MAX_NAMESAKES {
            paths.extend(namesakes.into_iter().cloned());
        }
    }
    paths.retain(|path| !path.is_empty());
    paths
}

/// Looks for `path` from the working folder, and then from the root.
pub fn near_at_hand(context: &Context, path: &str) -> Option<String> {
    existing(context, &context.repo.join(&context.focus), path)
        .or_else(|| existing(context, &context.repo, path))
}

fn existing(context: &Context, base: &Path, path: &str) -> Option<String> {
    // On Windows, looking at `//host/share` would call that host.
    if context.is_shared || path.starts_with("//") {
        return None;
    }
    let joined = without_climbs(&context.env.resolve(base, Path::new(path)));
    // Whatever keeps the path from resolving, it names nothing that can be worked on.
    disk::relative(&context.repo, &disk::canonical(joined).ok()?)
}

/// Resolves `..` in the text alone. On the disk, a path that leaves the repository and comes back
/// would show whether the folders on its way exist.
fn without_climbs(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// The files whose path ends with `tail`. If the working folder has any, only those.
fn ending_with<'a>(profile: &'a Profile, tail: &str, focus: &str) -> Vec<&'a String> {
    let tail = format!("/{}", tail.trim_start_matches("./"));
    let mut files: Vec<&String> = profile
        .files
        .iter()
        .filter(|file| file.ends_with(&tail))
        .collect();
    if files.iter().any(|file| is_within(file, focus)) {
        files.retain(|file| is_within(file, focus));
    }
    files
}

/// The path of a file that is about to be created in a folder that exists.
fn new_file(context: &Context, profile: &Profile, word: &str) -> Option<String> {
    let technologies = &context.settings.technologies;
    let extension = extension(word)?;
    if !reads_as_file(word, technologies) {
        return None;
    }
    let Some((folder, name)) = word.rsplit_once('/') else {
        // With no folder, only an extension of the stack tells a file from `order.total`.
        let mut rules = technologies.with_extension(extension);
        if !rules.any(|rule| rule.is_source_language() && profile.get(&rule.id).is_some()) {
            return None;
        }
        return text::join_path(&context.focus, file_name(word));
    };
    let folder = near_at_hand(context, &format!("{folder}/"))?;
    if !context.repo.join(&folder).is_dir() {
        return None;
    }
    text::join_path(&folder, name)
}
