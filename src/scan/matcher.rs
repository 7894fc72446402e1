//! Looks names up in the rules. Compiling them all to globs would take longer than a whole scan.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::facts::{ENV, KEY};
use super::{extension, file_name};
use crate::support::text::wildcard;
use crate::technology::{Category, ECOSYSTEMS, IMPORT_LANGUAGES, Rule, Technologies, words};

/// What a file's name means to a rule.
#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Proof,
    Hint,
    /// Proof, if the file holds this text.
    Marker(&'a str),
}

#[derive(Clone, Copy)]
pub struct FilePattern<'a> {
    pub rule: &'a Rule,
    pub pattern: &'a str,
    pub meaning: Meaning<'a>,
}

type Buckets<'a, T> = FxHashMap<&'a str, Vec<T>>;

pub struct Matcher<'a> {
    technologies: &'a Technologies,
    /// Each file pattern is in one of these four, the first that its last part allows.
    by_name: Buckets<'a, FilePattern<'a>>,
    by_stem: Buckets<'a, FilePattern<'a>>,
    by_extension: Buckets<'a, FilePattern<'a>>,
    other_patterns: Vec<FilePattern<'a>>,
    extensions: Buckets<'a, &'a Rule>,
    /// Built on first use: a repository meets few ecosystems.
    spaces: FxHashMap<String, OnceLock<Names<'a>>>,
}

#[derive(Default)]
struct Names<'a> {
    whole: FxHashMap<String, Vec<&'a Rule>>,
    prefixes: Vec<(String, &'a Rule)>,
}

impl<'a> Matcher<'a> {
    pub fn new(technologies: &'a Technologies) -> Self {
        let imports = IMPORT_LANGUAGES
            .iter()
            .map(|language| format!("import:{language}"));
        let spaces = ECOSYSTEMS
            .iter()
            .chain(&[KEY, ENV])
            .map(|&space| space.to_owned())
            .chain(imports);
        let mut matcher = Self {
            technologies,
            by_name: Buckets::default(),
            by_stem: Buckets::default(),
            by_extension: Buckets::default(),
            other_patterns: Vec::new(),
            extensions: Buckets::default(),
            spaces: spaces.map(|space| (space, OnceLock::new())).collect(),
        };
        for rule in technologies.all() {
            let proofs = rule.files.iter().map(|pattern| (pattern, Meaning::Proof));
            let hints = rule.hints.iter().map(|pattern| (pattern, Meaning::Hint));
            let markers = rule
                .markers
                .iter()
                .map(|marker| (&marker.file, Meaning::Marker(&marker.text)));
            for (pattern, meaning) in proofs.chain(hints).chain(markers) {
                matcher.bucket(file_name(pattern)).push(FilePattern {
                    rule,
                    pattern,
                    meaning,
                });
            }
            rule.extensions
                .iter()
                .for_each(|extension| matcher.extensions.entry(extension).or_default().push(rule));
        }
        matcher
    }

    fn bucket(&mut self, name: &'a str) -> &mut Vec<FilePattern<'a>> {
        match (name, stem(name), extension(name)) {
            (name, ..) if !name.contains('*') => self.by_name.entry(name).or_default(),
            (_, stem, _) if !stem.contains('*') => self.by_stem.entry(stem).or_default(),
            (.., Some(extension)) if !extension.contains('*') => {
                self.by_extension.entry(extension).or_default()
            }
            _ => &mut self.other_patterns,
        }
    }

    pub fn file(&self, path: &str) -> impl Iterator<Item = FilePattern<'a>> {
        let name = file_name(path);
        let buckets = [
            self.by_name.get(name),
            self.by_stem.get(stem(name)),
            extension(name).and_then(|extension| self.by_extension.get(extension)),
            Some(&self.other_patterns),
        ];
        buckets
            .into_iter()
            .flatten()
            .flatten()
            .copied()
            .filter(move |candidate| {
                let mut parts = path.rsplit('/');
                candidate
                    .pattern
                    .trim_start_matches("**/")
                    .rsplit('/')
                    .all(|wanted| parts.next().is_some_and(|part| wildcard(wanted, part)))
            })
    }

    pub fn extension(&self, path: &str) -> &[&'a Rule] {
        extension(path)
            .and_then(|extension| self.extensions.get(extension))
            .map_or(&[], Vec::as_slice)
    }

    pub fn language(&self, path: &str) -> Option<&'a Rule> {
        self.extension(path)
            .iter()
            .copied()
            .find(|rule| rule.category == Category::Language)
    }

    pub fn is_source(&self, path: &str) -> bool {
        self.language(path).is_some()
    }

    pub fn interpreter(&self, program: &str) -> Option<&'a Rule> {
        self.technologies
            .all()
            .iter()
            .find(|rule| rule.shebangs.iter().any(|shebang| shebang == program))
    }

    /// The technologies that a package's or a file's name mentions, as `sqlite3-fork` does SQLite.
    pub fn named_in(&self, name: &str) -> Vec<&'a Rule> {
        let found = self.technologies.mentions(&words(name));
        found
            .into_iter()
            .filter(|found| !found.is_ambiguous)
            .map(|found| found.rule)
            .collect()
    }

    /// The rules that a package of this ecosystem could prove.
    pub fn listed_in(&self, space: &str) -> impl Iterator<Item = &'a Rule> {
        self.technologies
            .all()
            .iter()
            .filter(move |rule| rule.packages.contains_key(space))
    }

    /// The rules that list `name` in `space`.
    pub fn name(&self, space: &str, name: &str) -> Vec<&'a Rule> {
        let Some(names) = self.spaces.get(space) else {
            return Vec::new();
        };
        let names = names.get_or_init(|| self.names_in(space));
        let name = name.to_lowercase();
        let mut found: Vec<&Rule> = Vec::new();
        for name in spellings(space, &name) {
            let by_prefix = names
                .prefixes
                .iter()
                .filter(|(prefix, _)| name.starts_with(prefix))
                .map(|(_, rule)| rule);
            found.extend(names.whole.get(name).into_iter().flatten().chain(by_prefix));
        }
        found.sort_by_key(|rule| &rule.id);
        found.dedup_by_key(|rule| &rule.id);
        found
    }

    fn names_in(&self, space: &str) -> Names<'a> {
        let mut names = Names::default();
        for rule in self.technologies.all() {
            let listed = match (space, space.strip_prefix("import:")) {
                (KEY, _) => Some(&rule.keys),
                (ENV, _) => Some(&rule.env),
                (_, Some(language)) => rule.imports.get(language),
                (ecosystem, None) => rule.packages.get(ecosystem),
            };
            let versioned = rule.versioned.iter().filter(|_| space == "runtime");
            let runtimes = versioned.filter_map(|package| package.strip_prefix("runtime:"));
            for name in listed
                .into_iter()
                .flatten()
                .map(String::as_str)
                .chain(runtimes)
                .map(str::to_lowercase)
            {
                let name = if matches!(space, "pypi" | "cargo") {
                    name.replace(['_', '.'], "-")
                } else {
                    name
                };
                match name.strip_suffix('*') {
                    Some(prefix) => names.prefixes.push((prefix.to_owned(), rule)),
                    None => names.whole.entry(name).or_default().push(rule),
                }
            }
        }
        names
    }
}

/// Whether the version of `name` is the technology's own.
pub fn is_versioned(rule: &Rule, space: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    let own = rule
        .versioned
        .iter()
        .filter_map(|package| package.strip_prefix(space)?.strip_prefix(':'));
    own.map(str::to_lowercase).any(|pattern| {
        spellings(space, &name)
            .iter()
            .any(|name| wildcard(&pattern, name))
    })
}

/// An image also goes by its last parts, and a Python module by the packages that hold it.
fn spellings<'n>(space: &str, name: &'n str) -> Vec<&'n str> {
    let mut spellings = vec![name];
    match space {
        "image" => spellings.extend(name.match_indices('/').map(|(slash, _)| &name[slash + 1..])),
        "import:python" => spellings.extend(name.match_indices('.').map(|(dot, _)| &name[..dot])),
        _ => {}
    }
    spellings
}

/// The name up to its first dot, not counting a leading one.
fn stem(name: &str) -> &str {
    name.match_indices('.')
        .find(|(dot, _)| *dot > 0)
        .map_or(name, |(dot, _)| &name[..dot])
}
