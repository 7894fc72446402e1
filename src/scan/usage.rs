//! How much of the product's source imports a technology.
//!
//! A manifest lists a framework that one sample script imports just as it lists the one that the
//! product is built on. Only the source tells them apart.

use std::collections::BTreeSet;

use super::census::Census;
use super::layout::Layout;
use super::names::listed_names;
use super::paths::{depth, file_name};
use super::profile::EvidenceKind;
use super::root::Root;
use super::sampling::sample;
use super::sightings::Sighting;
use crate::support::text;
use crate::technology::Rule;

/// Among fewer source files than this, one file is no small part.
const MIN_FILES: usize = 40;
/// How many files are read for one technology, at most, and how much of each.
const MAX_FILES_READ: usize = 200;
const HEAD_BYTES: u64 = 4096;
/// A technology is in wide use once this many files import it, and this share of those read.
const MIN_IMPORTERS: usize = 2;
const MIN_IMPORTING_SHARE: f64 = 0.03;

/// A server often imports its framework only where it starts, in a file with one of these stems
/// that lies at most this deep in its package.
const ENTRY_STEMS: [&str; 10] = [
    "__main__",
    "app",
    "asgi",
    "bootstrap",
    "index",
    "lib",
    "main",
    "router",
    "server",
    "wsgi",
];
const ENTRY_DEPTH: usize = 2;

/// How the source of one ecosystem imports a module.
struct Syntax {
    /// The namespaces of the facts that it applies to. The rules list modules in the first.
    spaces: &'static [&'static str],
    languages: &'static [&'static str],
    /// An import holds one of these, with the module's name for `{}`. A form with an open end
    /// matches a longer name too, such as that of a submodule.
    forms: &'static [&'static str],
    /// What stands in the source for a hyphen in the name.
    hyphen: &'static str,
}

const SYNTAXES: [Syntax; 4] = [
    Syntax {
        spaces: &["import:python", "pypi"],
        languages: &["python"],
        forms: &["\nimport {}", "\nfrom {}"],
        hyphen: "_",
    },
    Syntax {
        spaces: &["npm"],
        languages: &["javascript", "typescript"],
        forms: &["'{}", "\"{}"],
        hyphen: "-",
    },
    Syntax {
        spaces: &["go"],
        languages: &["go"],
        forms: &["\"{}"],
        hyphen: "-",
    },
    Syntax {
        spaces: &["cargo"],
        languages: &["rust"],
        forms: &["{}::"],
        hyphen: "_",
    },
];

/// The source files that could import one technology.
pub struct ImportSearch<'a> {
    syntax: &'static Syntax,
    files: Vec<&'a str>,
}

impl<'a> ImportSearch<'a> {
    /// None unless all that shows the technology are dependencies and imports of one ecosystem. A
    /// config file, or a framework that is built on it, shows its use by itself.
    pub fn of(
        sightings: &[&Sighting<'_>],
        packages: &BTreeSet<&str>,
        census: &Census<'a>,
        layout: &Layout<'_>,
    ) -> Option<Self> {
        let space = sightings.first()?.space;
        let syntax = SYNTAXES
            .iter()
            .find(|syntax| syntax.spaces.contains(&space))?;
        for sighting in sightings {
            let kind = sighting.evidence.kind;
            if !matches!(kind, EvidenceKind::Dependency | EvidenceKind::Import)
                || !syntax.spaces.contains(&sighting.space)
            {
                return None;
            }
        }
        let mut files = Vec::new();
        for (language, written) in census.languages() {
            if syntax.languages.contains(&language.as_str()) {
                files.extend_from_slice(written);
            }
        }
        if !packages.contains("") {
            files.retain(|file| packages.contains(layout.package_of(file)));
        }
        Some(Self { syntax, files })
    }

    /// The share of the source that could import it. None in a project too small to tell.
    pub fn share(&self, census: &Census<'_>) -> Option<f64> {
        (census.total >= MIN_FILES).then(|| self.files.len() as f64 / census.total as f64)
    }

    /// Says which few files import the technology, if only a few do. With none at all, it is used
    /// in a way that this search does not see.
    pub fn slight_use(&self, rule: &Rule, layout: &Layout<'_>) -> Option<String> {
        let root = layout.root;
        let imports = self.imports_of(rule);
        if self.files.len() < MIN_FILES || imports.is_empty() {
            return None;
        }
        let (entries, others): (Vec<&str>, Vec<&str>) =
            self.files.iter().partition(|file| is_entry(file, layout));
        if sample(&entries, MAX_FILES_READ).any(|file| holds_any(root, file, &imports)) {
            return None;
        }

        let read: Vec<&str> = sample(&others, MAX_FILES_READ).copied().collect();
        let enough = (read.len() as f64 * MIN_IMPORTING_SHARE).ceil() as usize;
        let mut importers = Vec::new();
        for &file in &read {
            if holds_any(root, file, &imports) {
                importers.push(file);
            }
            if importers.len() >= enough.max(MIN_IMPORTERS) {
                return None;
            }
        }
        let first = importers.first()?;
        Some(match importers.len() - 1 {
            0 => format!("of {} files read, only {first} imports it", read.len()),
            more => format!(
                "of {} files read, only {first} and {} import it",
                read.len(),
                text::count(more, "other")
            ),
        })
    }

    /// The texts by which a file imports one of the rule's modules.
    fn imports_of(&self, rule: &Rule) -> Vec<String> {
        let mut imports = Vec::new();
        for name in listed_names(rule, self.syntax.spaces[0]) {
            let module = name.trim_end_matches('*').replace('-', self.syntax.hyphen);
            for form in self.syntax.forms {
                imports.push(form.replace("{}", &module));
            }
        }
        imports
    }
}

fn is_entry(file: &str, layout: &Layout<'_>) -> bool {
    let stem = file_name(file).split('.').next().unwrap_or("");
    if !ENTRY_STEMS
        .iter()
        .any(|entry| entry.eq_ignore_ascii_case(stem))
    {
        return false;
    }
    let in_package = file.strip_prefix(layout.package_of(file)).unwrap_or(file);
    depth(in_package.trim_start_matches('/')) <= ENTRY_DEPTH
}

fn holds_any(root: &Root<'_>, file: &str, imports: &[String]) -> bool {
    // With a line end before the first line, a form can ask for the start of any line.
    let head = format!("\n{}", root.sample(file, HEAD_BYTES));
    imports.iter().any(|import| head.contains(import))
}
