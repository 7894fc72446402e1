//! Finds the rules' file patterns that a path matches.
//!
//! Compiling every pattern would take longer than a whole scan. So each is filed under a literal
//! part of its file name, and is parsed only when a path with that part comes along.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::paths::{extension, file_name};
use crate::support::wildcard::Wildcard;
use crate::technology::Rule;

/// What a matching file means to a rule.
#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Proof,
    Hint,
    /// It is proof if it holds this text.
    Marker(&'a str),
}

/// A file's name or the end of its path, in which `*` matches within one name.
pub struct FilePattern<'a> {
    pub rule: &'a Rule,
    pub text: &'a str,
    pub meaning: Meaning<'a>,
    /// The names between the slashes, last first.
    parts: OnceLock<Vec<Wildcard>>,
}

impl FilePattern<'_> {
    fn matches(&self, path: &str) -> bool {
        let parts = self.parts.get_or_init(|| {
            let text = self.text.trim_start_matches("**/");
            text.rsplit('/').map(Wildcard::new).collect()
        });
        let mut names = path.rsplit('/');
        for part in parts {
            if !names.next().is_some_and(|name| part.matches(name)) {
                return false;
            }
        }
        true
    }
}

type Buckets<'a> = FxHashMap<&'a str, Vec<FilePattern<'a>>>;

/// Each pattern is in the first of these four that its file name allows.
#[derive(Default)]
pub struct FilePatterns<'a> {
    by_name: Buckets<'a>,
    by_stem: Buckets<'a>,
    by_extension: Buckets<'a>,
    others: Vec<FilePattern<'a>>,
}

impl<'a> FilePatterns<'a> {
    pub fn new(rules: &'a [Rule]) -> Self {
        let mut patterns = Self::default();
        for rule in rules {
            for text in &rule.files {
                patterns.add(rule, text, Meaning::Proof);
            }
            for text in &rule.hints {
                patterns.add(rule, text, Meaning::Hint);
            }
            for marker in &rule.markers {
                patterns.add(rule, &marker.file, Meaning::Marker(&marker.text));
            }
        }
        patterns
    }

    fn add(&mut self, rule: &'a Rule, text: &'a str, meaning: Meaning<'a>) {
        let name = file_name(text);
        let bucket = if !name.contains('*') {
            self.by_name.entry(name).or_default()
        } else if !stem(name).contains('*') {
            self.by_stem.entry(stem(name)).or_default()
        } else if let Some(extension) = extension(name)
            && !extension.contains('*')
        {
            self.by_extension.entry(extension).or_default()
        } else {
            &mut self.others
        };
        bucket.push(FilePattern {
            rule,
            text,
            meaning,
            parts: OnceLock::new(),
        });
    }

    pub fn matching(&self, path: &str) -> impl Iterator<Item = &FilePattern<'a>> {
        let name = file_name(path);
        let by_extension = match extension(name) {
            Some(extension) => bucket(&self.by_extension, extension),
            None => &[],
        };
        bucket(&self.by_name, name)
            .iter()
            .chain(bucket(&self.by_stem, stem(name)))
            .chain(by_extension)
            .chain(&self.others)
            .filter(move |pattern| pattern.matches(path))
    }
}

fn bucket<'b, 'a>(buckets: &'b Buckets<'a>, key: &str) -> &'b [FilePattern<'a>] {
    buckets.get(key).map_or(&[], Vec::as_slice)
}

/// The name up to its first dot, not counting a leading one.
fn stem(name: &str) -> &str {
    name.match_indices('.')
        .find(|(dot, _)| *dot > 0)
        .map_or(name, |(dot, _)| &name[..dot])
}
