//! Matches file names and facts against the rules, and asks each folder's role whether to believe them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::facts::{ENV, Fact, KEY};
use super::folders::Folders;
use super::matcher::{self, FilePattern, Matcher, Meaning};
use super::profile::{Evidence, EvidenceKind};
use super::reading::Reading;
use super::{depth, file_name, parent};
use crate::config::role::Role;
use crate::support::disk;
use crate::technology::{Category, Rule};

/// How many files of one marker's pattern are read.
const MARKED_FILES: usize = 20;

/// How far below a folder of tests its own manifests lie. Anything deeper is test input.
const TEST_PROJECT_DEPTH: usize = 2;

/// How deep a file may lie for its name to be a trace.
const NAMED_DEPTH: usize = 2;

pub struct Sighting<'a> {
    pub rule: &'a Rule,
    pub evidence: Evidence,
    /// The technology's own declared range.
    pub version: Option<String>,
    pub is_dev: bool,
    /// Why it claims nothing, if it does not.
    pub doubt: Option<String>,
}

impl<'a> Sighting<'a> {
    pub fn new(
        rule: &'a Rule,
        kind: EvidenceKind,
        path: &str,
        line: Option<u32>,
        detail: &str,
    ) -> Self {
        let evidence = Evidence {
            kind,
            path: path.to_owned(),
            line,
            detail: detail.to_owned(),
        };
        Self {
            rule,
            evidence,
            version: None,
            is_dev: false,
            doubt: None,
        }
    }
}

pub fn gather<'a>(
    files: &[String],
    reading: &Reading<'_>,
    matcher: &Matcher<'a>,
    folders: &mut Folders<'_>,
) -> Vec<Sighting<'a>> {
    for file in files {
        if let Some(role) = folders.given_away_by(file) {
            folders.prove(parent(file), role);
        }
    }
    let (mut sightings, facts) =
        rayon::join(|| of_files(files, matcher, folders), || reading.facts());
    let own_modules = own_modules(files);
    let is_own = |fact: &Fact| {
        fact.space == "import:python"
            && own_modules.contains(fact.name.split('.').next().unwrap_or(""))
    };
    let facts = facts.par_iter().filter(|(_, fact)| !is_own(fact));
    sightings.par_extend(facts.flat_map_iter(|(path, fact)| of_fact(path, fact, matcher)));
    for sighting in sightings
        .iter()
        .filter(|sighting| sighting.rule.category == Category::Docs)
    {
        if sighting.evidence.kind < EvidenceKind::Import {
            folders.note_generator(&sighting.rule.id, &sighting.evidence.path);
        }
    }
    for (space, file) in reading.blind_spots(folders) {
        let doubt = Some(format!("{file} could not be read"));
        let hidden = matcher
            .listed_in(space)
            .map(|rule| Sighting::new(rule, EvidenceKind::Hint, file, None, "not read"));
        sightings.extend(hidden.map(|sighting| Sighting {
            doubt: doubt.clone(),
            ..sighting
        }));
    }
    sightings
        .into_iter()
        .filter_map(|sighting| judge(sighting, folders))
        .collect()
}

/// What `import x` finds in the repository itself, before any package of that name.
fn own_modules(files: &[String]) -> FxHashSet<&str> {
    let modules = files.iter().filter_map(|file| {
        file.strip_suffix("/__init__.py")
            .or(file.strip_suffix(".py"))
    });
    modules
        .filter(|module| matches!(file_name(parent(module)), "" | "src"))
        .map(file_name)
        .collect()
}

/// A fork, a plugin or a folder that is named after a technology proves nothing, but its helpers should stay.
fn of_name<'a>(
    name: &str,
    path: &str,
    line: Option<u32>,
    matcher: &Matcher<'a>,
) -> Vec<Sighting<'a>> {
    let sight = |rule: &'a Rule| {
        let doubt = Some(format!("only a name in {path} suggests it"));
        Sighting {
            doubt,
            ..Sighting::new(rule, EvidenceKind::Hint, path, line, &rule.id)
        }
    };
    matcher.named_in(name).into_iter().map(sight).collect()
}

fn of_files<'a>(
    files: &[String],
    matcher: &Matcher<'a>,
    folders: &Folders<'_>,
) -> Vec<Sighting<'a>> {
    let matched: Vec<(&String, FilePattern<'a>)> = files
        .par_iter()
        .flat_map_iter(|file| matcher.file(file).map(move |pattern| (file, pattern)))
        .collect();
    let mut sightings = Vec::new();
    let mut marked: BTreeMap<(&str, &str, &str), (&Rule, Vec<&String>)> = BTreeMap::new();
    for (
        file,
        FilePattern {
            rule,
            pattern,
            meaning,
        },
    ) in matched
    {
        let named = |kind| Sighting::new(rule, kind, file, None, file_name(file));
        match meaning {
            Meaning::Proof => sightings.push(named(EvidenceKind::File)),
            Meaning::Hint => sightings.push(named(EvidenceKind::Hint)),
            Meaning::Marker(text) => marked
                .entry((&rule.id, pattern, text))
                .or_insert((rule, Vec::new()))
                .1
                .push(file),
        }
    }
    for file in files {
        if depth(file) <= NAMED_DEPTH && !file.ends_with(".md") && !matcher.is_source(file) {
            sightings.extend(of_name(file, file, None, matcher));
        }
        let others = matcher
            .extension(file)
            .iter()
            .filter(|rule| rule.category != Category::Language);
        sightings.extend(
            others.map(|rule| {
                Sighting::new(rule, EvidenceKind::Extension, file, None, file_name(file))
            }),
        );
    }

    let mut sought: BTreeMap<&String, Vec<(&Rule, &str)>> = BTreeMap::new();
    for ((.., text), (rule, mut files)) in marked {
        files.sort_by_key(|file| depth(file));
        files
            .into_iter()
            .take(MARKED_FILES)
            .for_each(|file| sought.entry(file).or_default().push((rule, text)));
    }
    sightings.par_extend(sought.into_par_iter().flat_map_iter(|(file, markers)| {
        let source = disk::read_text(&folders.root.join(file)).unwrap_or_default();
        markers.into_iter().filter_map(move |(rule, text)| {
            Some(Sighting::new(
                rule,
                EvidenceKind::ConfigKey,
                file,
                Some(find_marker(&source, text)?),
                text,
            ))
        })
    }));
    sightings
}

/// The first line that holds `text` and is no comment. A marker that is itself a comment's text says so by starting like one.
fn find_marker(source: &str, text: &str) -> Option<u32> {
    let is_comment = |line: &str| {
        ["#", "//", "<!--", ";"]
            .iter()
            .any(|sign| line.trim_start().starts_with(sign))
    };
    if !source.contains(text) {
        return None;
    }
    let index = source
        .lines()
        .position(|line| line.contains(text) && (!is_comment(line) || is_comment(text)))?;
    Some(index as u32 + 1)
}

fn of_fact<'a>(path: &str, fact: &Fact, matcher: &Matcher<'a>) -> Vec<Sighting<'a>> {
    let sight = |rule: &'a Rule| {
        let is_listed = || {
            rule.packages
                .get("runtime")
                .is_some_and(|runtimes| runtimes.contains(&fact.name))
        };
        let kind = match fact.space {
            ENV => EvidenceKind::EnvKey,
            // A Kotlin build names a Java release too: that gives a version, not proof.
            "runtime" if !is_listed() => EvidenceKind::Hint,
            KEY | "runtime" => EvidenceKind::ConfigKey,
            space if space.starts_with("import:") => {
                if fact.is_dev {
                    EvidenceKind::Hint
                } else {
                    EvidenceKind::Import
                }
            }
            _ => EvidenceKind::Dependency,
        };
        let detail = if fact.space == KEY {
            fact.name.split_once(':').map_or("", |(_, key)| key)
        } else {
            &fact.name
        };
        let version = fact
            .version
            .clone()
            .filter(|_| matcher::is_versioned(rule, fact.space, &fact.name));
        Sighting {
            version,
            is_dev: fact.is_dev,
            ..Sighting::new(rule, kind, path, Some(fact.at as u32), detail)
        }
    };
    let mut sightings: Vec<Sighting<'a>> = matcher
        .name(fact.space, &fact.name)
        .into_iter()
        .map(sight)
        .collect();
    if fact.space != KEY && !fact.space.starts_with("import:") {
        sightings.extend(of_name(&fact.name, path, Some(fact.at as u32), matcher));
    }
    sightings
}

/// Only product evidence claims a framework or a store; tests claim their tools, and docs their generator.
fn judge<'a>(sighting: Sighting<'a>, folders: &Folders<'_>) -> Option<Sighting<'a>> {
    let path = &sighting.evidence.path;
    let place = folders.place(parent(path));
    let (folder, below) = path.split_at_checked(place.decided_at)?;
    let category = sighting.rule.category;
    let is_import = sighting.evidence.kind == EvidenceKind::Import;
    let (is_believed, what) = match place.role {
        Role::Product => return Some(sighting),
        Role::Tooling => (
            !matches!(category, Category::Language | Category::Framework) && !is_import,
            "tooling",
        ),
        Role::Tests => (
            category == Category::Testing && (is_import || depth(below) <= TEST_PROJECT_DEPTH),
            "tests",
        ),
        Role::Docs => (category == Category::Docs, "documentation"),
        Role::Runner => (false, "a generated host project"),
        Role::Example | Role::Fixture | Role::Template | Role::Vendored | Role::Generated => {
            return None;
        }
    };
    let doubt = (!is_believed)
        .then(|| format!("it shows only in {folder}/, which is {what}"))
        .or(sighting.doubt);
    Some(Sighting {
        doubt,
        is_dev: true,
        ..sighting
    })
}
