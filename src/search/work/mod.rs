//! The work at hand: which files a task is about, and how the repository looks from there.

mod changes;
mod locate;
mod words;

use std::collections::BTreeSet;
use std::path::Path;

pub use self::words::languages_of_named_files;
use crate::context::Context;
use crate::scan::{self, Profile, Rest};
use crate::support::finding::{Code, Finding};
use crate::support::text;

/// Only this many paths are taken from a caller. Work on more is hardly on one part.
const MAX_GIVEN: usize = 50;
/// A note names at most this many of the ignored paths, and this much of each.
const MAX_NOTED: usize = 5;
const SHOWN_PATH_CHARACTERS: usize = 120;

/// What a caller knows of the work, apart from the task's text. The default knows nothing.
#[derive(Default)]
pub struct Work {
    /// The given files and folders, as paths within the repository.
    given: Vec<String>,
    /// The given paths that name nothing in the repository, as they are shown.
    ignored: Vec<String>,
    has_too_many: bool,
    reads_changes: bool,
}

impl Work {
    /// Work on `paths`, which are absolute or relative to `base`. Those that are ignored are
    /// reported to the context.
    pub fn on(context: &Context, base: &Path, paths: &[String]) -> Self {
        let mut work = Self::default();
        for path in paths.iter().take(MAX_GIVEN) {
            match locate::given(context, base, path) {
                Some(found) => work.given.push(found),
                None => {
                    let shown = text::shorten(path, SHOWN_PATH_CHARACTERS).into_owned();
                    // One message serves both causes, so that it tells nothing of what is outside.
                    let message = "ignored: it is missing or outside the repository";
                    context.report([Finding::new(Code::BadValue, &shown, message)]);
                    work.ignored.push(shown);
                }
            }
        }
        // The root is the whole repository, and so no part of it.
        work.given.retain(|path| !path.is_empty());
        if let Some(first_unread) = paths.get(MAX_GIVEN) {
            work.has_too_many = true;
            let shown = text::shorten(first_unread, SHOWN_PATH_CHARACTERS);
            let message = format!("ignored, with all after it: only {MAX_GIVEN} paths are read");
            context.report([Finding::new(Code::Truncated, &*shown, message)]);
        }
        work
    }

    /// Lets the files changed in the work tree speak when nothing else does. That runs git.
    pub fn or_changed_files(mut self) -> Self {
        self.reads_changes = true;
        self
    }

    /// `message` for a model, followed by a note on the paths that were ignored.
    pub fn add_note(&self, message: Option<&str>) -> Option<String> {
        let mut sentences = Vec::new();
        sentences.extend(message.map(str::to_owned));
        if !self.ignored.is_empty() {
            let mut shown: Vec<String> = self.ignored.iter().take(MAX_NOTED).cloned().collect();
            if self.ignored.len() > MAX_NOTED {
                shown.push(format!("{} more", self.ignored.len() - MAX_NOTED));
            }
            sentences.push(format!(
                "Ignored in `files`, as missing or outside the repository: {}.",
                text::series(shown, "and")
            ));
        }
        if self.has_too_many {
            sentences.push(format!("Only the first {MAX_GIVEN} of `files` were read."));
        }
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// The files that were given, and then those that the task's text names, each once.
    pub(super) fn files(&self, context: &Context, profile: &Profile, task: &str) -> Vec<String> {
        let mut files = self.given.clone();
        files.extend(locate::named(context, profile, task));
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(file.clone()));
        files
    }

    /// The profile as it looks from the given files alone, for a request with no task.
    pub fn given_profile(&self, context: &Context, profile: &Profile) -> Option<Profile> {
        let rest = Rest::AbsentExcept(&BTreeSet::new());
        scan::narrow(profile, &self.given, rest, &context.settings.technologies)
    }

    /// The profile as it looks from the strongest source that says anything, or None if none does.
    /// `files` is from [`Self::files`], and `named` has the technologies that the task names.
    pub(super) fn profile(
        &self,
        context: &Context,
        whole: &Profile,
        files: &[String],
        named: &BTreeSet<&str>,
    ) -> Option<Profile> {
        let technologies = &context.settings.technologies;
        if let Some(part) = scan::narrow(whole, files, Rest::AbsentExcept(named), technologies) {
            // Where the task names other files than the given ones, the given ones lead.
            let led = scan::narrow(&part, &self.given, Rest::Secondary, technologies);
            return Some(led.unwrap_or(part));
        }
        let folder = std::slice::from_ref(&context.focus);
        if let Some(part) = scan::narrow(whole, folder, Rest::Secondary, technologies) {
            return Some(part);
        }
        if !self.reads_changes || !files.is_empty() || !whole.has_several_parts(technologies) {
            return None;
        }
        let changed = changes::changed_paths(context);
        scan::narrow(whole, &changed, Rest::Secondary, technologies)
    }
}

/// The files and folders of the repository that `text` names by their paths. It needs no profile,
/// so it is cheap enough for every prompt, but it finds no file by its bare name.
pub fn files_named_by_path(context: &Context, text: &str) -> Vec<String> {
    let mut files = Vec::new();
    for word in words::path_words(text) {
        files.extend(locate::near_at_hand(context, &word));
    }
    files.retain(|path| !path.is_empty());
    files
}
