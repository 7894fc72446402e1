//! Matches file names and facts against the rules, and judges each match by its folder's role.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::facts::{ENV, Fact, KEY, MODEL};
use super::file_patterns::{FilePattern, Meaning};
use super::folders::Folders;
use super::markers::{Marker, MarkerSearch};
use super::matcher::Matcher;
use super::names;
use super::paths::{depth, file_name, parent};
use super::profile::{Evidence, EvidenceKind};
use super::reading::{BlindSpot, Reading};
use crate::config::role::Role;
use crate::technology::ecosystems::{IMPORT_PREFIX, RUNTIME};
use crate::technology::{Category, Rule, Technologies};

/// How far below a folder of tests its own manifests lie. Anything deeper is test input.
const TEST_PROJECT_DEPTH: usize = 2;

/// How deep a file may lie for a technology's name in its path to leave a trace.
const MAX_NAMED_DEPTH: usize = 2;

/// The namespace in which an import may mean a module of the repository itself.
const PYTHON_IMPORTS: &str = "import:python";

/// One piece of evidence for one technology.
pub struct Sighting<'a> {
    pub rule: &'a Rule,
    pub evidence: Evidence,
    /// The declared range, if it is the technology's own.
    pub version: Option<String>,
    /// The technology is needed here only to develop or test the project.
    pub is_dev: bool,
    /// Why the sighting is not believed, if it is not. It can then leave a trace, but no claim.
    pub doubt: Option<String>,
    /// Why it shows a use on the side of the project, if it does.
    pub incidental: Option<String>,
    /// The namespace of the fact that it rests on. Empty if it rests on none.
    pub space: &'static str,
}

impl<'a> Sighting<'a> {
    pub fn new(rule: &'a Rule, kind: EvidenceKind, path: &str, detail: &str) -> Self {
        Self {
            rule,
            evidence: Evidence {
                kind,
                path: path.to_owned(),
                line: None,
                detail: detail.to_owned(),
            },
            version: None,
            is_dev: false,
            doubt: None,
            incidental: None,
            space: "",
        }
    }

    pub fn at(mut self, line: impl Into<Option<u32>>) -> Self {
        self.evidence.line = line.into();
        self
    }

    pub fn doubted(mut self, doubt: String) -> Self {
        self.doubt = Some(doubt);
        self
    }
}

/// Everything in the files and their facts that points to a technology, in whatever folder.
pub fn gather<'a>(
    files: &[String],
    reading: &Reading<'_>,
    matcher: &Matcher<'a>,
    folders: &Folders<'_>,
) -> Vec<Sighting<'a>> {
    let (mut sightings, facts) =
        rayon::join(|| of_files(files, matcher, folders), || reading.facts());
    let local_modules = local_python_modules(files);
    sightings.par_extend(
        facts
            .par_iter()
            .filter(|(_, fact)| !is_local_import(fact, &local_modules))
            .flat_map_iter(|(path, fact)| of_fact(path, fact, matcher)),
    );
    sightings
}

/// Makes documentation of the sites in which a dependency or a config shows a site generator.
pub fn note_site_generators(sightings: &[Sighting<'_>], folders: &mut Folders<'_>) {
    for Sighting { rule, evidence, .. } in sightings {
        if rule.category == Category::Docs && evidence.kind < EvidenceKind::Import {
            folders.note_generator(&rule.id, &evidence.path);
        }
    }
}

/// Keeps, doubts or drops each sighting by its folder's role, which must be final by now. Also
/// adds a doubted sighting of everything that an unreadable manifest could have declared.
pub fn judge_all<'a>(
    mut sightings: Vec<Sighting<'a>>,
    blind_spots: &[BlindSpot<'_>],
    technologies: &'a Technologies,
    folders: &Folders<'_>,
) -> Vec<Sighting<'a>> {
    for blind_spot in blind_spots {
        for rule in technologies.all() {
            if rule.packages.contains_key(blind_spot.ecosystem) {
                let sighting = Sighting::new(rule, EvidenceKind::Hint, blind_spot.path, "not read");
                sightings
                    .push(sighting.doubted(format!("{} {}", blind_spot.path, blind_spot.cause)));
            }
        }
    }
    sightings
        .into_iter()
        .filter_map(|sighting| judge(sighting, folders))
        .collect()
}

/// Only the product claims a language or a framework. Tests claim their tools, and documentation
/// its generator. What is sighted in a folder that is set aside is dropped.
fn judge<'a>(mut sighting: Sighting<'a>, folders: &Folders<'_>) -> Option<Sighting<'a>> {
    let path = &sighting.evidence.path;
    let place = folders.place(parent(path));
    let (folder, below) = path.split_at_checked(place.decided_at)?;
    let category = sighting.rule.category;
    let is_import = sighting.evidence.kind == EvidenceKind::Import;
    let (is_believed, description) = match place.role {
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
    if !is_believed {
        sighting.doubt = Some(format!(
            "it shows only in {folder}/, which is {description}"
        ));
    }
    // A hidden folder holds the tools that the developers work with. `contrib/` holds offerings.
    if place.role == Role::Tooling && !file_name(folder).starts_with('.') {
        sighting.incidental = Some(format!("it shows only in {folder}/"));
    }
    sighting.is_dev = true;
    Some(sighting)
}

/// What the files show by their names, their extensions and the markers in them.
fn of_files<'a>(
    files: &[String],
    matcher: &Matcher<'a>,
    folders: &Folders<'_>,
) -> Vec<Sighting<'a>> {
    let matches: Vec<(&String, &FilePattern<'a>)> = files
        .par_iter()
        .flat_map_iter(|file| {
            let patterns = matcher.file_patterns.matching(file);
            patterns.map(move |pattern| (file, pattern))
        })
        .collect();
    let mut sightings = Vec::new();
    let mut marker_search = MarkerSearch::default();
    for (file, pattern) in matches {
        let rule = pattern.rule;
        match pattern.meaning {
            Meaning::Proof => sightings.push(of_file(rule, EvidenceKind::File, file)),
            Meaning::Hint => sightings.push(of_file(rule, EvidenceKind::Hint, file)),
            Meaning::Marker(text) => {
                let pattern = pattern.text;
                marker_search.add(
                    Marker {
                        rule,
                        pattern,
                        text,
                    },
                    file,
                );
            }
        }
    }
    for file in files {
        if depth(file) <= MAX_NAMED_DEPTH && !file.ends_with(".md") && !matcher.is_source(file) {
            sightings.extend(of_name(file, file, None, matcher));
        }
        for rule in matcher.rules_of_extension(file) {
            // One file does not show a language: the census weighs those by their share.
            if rule.category != Category::Language {
                sightings.push(of_file(rule, EvidenceKind::Extension, file));
            }
        }
    }
    for hit in marker_search.run(folders.root) {
        let Marker { rule, text, .. } = hit.marker;
        sightings.push(Sighting::new(rule, EvidenceKind::ConfigKey, hit.file, text).at(hit.line));
    }
    sightings
}

fn of_file<'a>(rule: &'a Rule, kind: EvidenceKind, file: &str) -> Sighting<'a> {
    Sighting::new(rule, kind, file, file_name(file))
}

/// Doubted sightings of the technologies that `name` mentions. A fork, a plugin or a folder that is
/// named after a technology proves nothing, but that technology's helpers should stay.
fn of_name<'a>(
    name: &str,
    path: &str,
    line: Option<u32>,
    matcher: &Matcher<'a>,
) -> Vec<Sighting<'a>> {
    let mut sightings = Vec::new();
    for rule in matcher.mentioned_in(name) {
        let sighting = Sighting::new(rule, EvidenceKind::Hint, path, &rule.id).at(line);
        sightings.push(sighting.doubted(format!("only a name in {path} suggests it")));
    }
    sightings
}

/// What one fact of the file at `path` shows.
fn of_fact<'a>(path: &str, fact: &Fact, matcher: &Matcher<'a>) -> Vec<Sighting<'a>> {
    let line = fact.at as u32;
    if fact.space == MODEL {
        return of_model(path, fact, matcher);
    }
    // A config key is named `file:key`, and the path already says which file it is.
    let detail = if fact.space == KEY {
        fact.name.split_once(':').map_or("", |(_, key)| key)
    } else {
        &fact.name
    };
    let mut sightings = Vec::new();
    for rule in matcher.names.rules_listing(fact.space, &fact.name) {
        let mut sighting = Sighting::new(rule, evidence_kind(fact, rule), path, detail).at(line);
        sighting.is_dev = fact.is_dev;
        sighting.space = fact.space;
        if fact.version.is_some() && names::is_versioned(rule, fact.space, &fact.name) {
            sighting.version = fact.version.clone();
        }
        sightings.push(sighting);
    }
    if fact.space != KEY && !is_import(fact) {
        sightings.extend(of_name(&fact.name, path, Some(line), matcher));
    }
    sightings
}

/// The providers of a model that a setting names. The name is a value, so it is not cited.
fn of_model<'a>(path: &str, fact: &Fact, matcher: &Matcher<'a>) -> Vec<Sighting<'a>> {
    // Hidden files set up the developers' tools, whose models are not the product's.
    let mut names = path.split('/');
    if names.any(|name| name.starts_with('.') && !name.starts_with(".env")) {
        return Vec::new();
    }
    let rules = matcher.names.rules_listing(MODEL, &fact.name);
    rules
        .into_iter()
        .map(|rule| Sighting::new(rule, EvidenceKind::ConfigKey, path, "model").at(fact.at as u32))
        .collect()
}

fn evidence_kind(fact: &Fact, rule: &Rule) -> EvidenceKind {
    match fact.space {
        ENV => EvidenceKind::EnvKey,
        KEY => EvidenceKind::ConfigKey,
        RUNTIME if names::listed_names(rule, RUNTIME).contains(&fact.name) => {
            EvidenceKind::ConfigKey
        }
        // A Kotlin build names a Java release too. That gives Java's version, but is no proof.
        RUNTIME => EvidenceKind::Hint,
        _ if is_import(fact) && fact.is_dev => EvidenceKind::Hint,
        _ if is_import(fact) => EvidenceKind::Import,
        _ => EvidenceKind::Dependency,
    }
}

fn is_import(fact: &Fact) -> bool {
    fact.space.starts_with(IMPORT_PREFIX)
}

/// What `import x` finds in the repository itself, before any package of that name.
fn local_python_modules(files: &[String]) -> FxHashSet<&str> {
    files
        .iter()
        .filter_map(|file| {
            file.strip_suffix("/__init__.py")
                .or(file.strip_suffix(".py"))
        })
        .filter(|module| matches!(file_name(parent(module)), "" | "src"))
        .map(file_name)
        .collect()
}

fn is_local_import(fact: &Fact, local_modules: &FxHashSet<&str>) -> bool {
    if fact.space != PYTHON_IMPORTS {
        return false;
    }
    let top_module = fact.name.split('.').next().unwrap_or("");
    local_modules.contains(top_module)
}
