//! The repository's packages, how its source is spread over them, and which one the user is in.
//!
//! A package is named by its folder, so the root's name is empty.

use std::collections::{BTreeMap, BTreeSet};

use super::census::Census;
use super::paths::{depth, enclosing_package, is_within, parent};
use super::profile::{Evidence, EvidenceKind};
use super::root::Root;
use super::sightings::Sighting;
use crate::support::ids::TechId;
use crate::technology::{Category, kinds};

/// A repository with more packages than this is a collection of modules. One that uses a framework
/// there is an integration with it, and no service.
const MAX_PACKAGES_WITH_SERVICES: usize = 40;

pub struct Layout<'a> {
    pub root: &'a Root<'a>,
    packages: BTreeSet<&'a str>,
    /// The packages below the root that are deployed by themselves.
    services: BTreeSet<&'a str>,
    /// The number of source files in each package.
    source_files: BTreeMap<&'a str, usize>,
    /// The packages that hold each language's files.
    packages_by_language: BTreeMap<&'a TechId, BTreeSet<&'a str>>,
    /// The package being worked in, unless that is the root.
    pub focus: Option<&'a str>,
}

/// Sorts first the evidence that a person would cite. Earlier fields count for more, and `false`
/// comes before `true`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct CitationOrder {
    is_doubted: bool,
    is_unforced: bool,
    is_out_of_focus: bool,
    is_indirect: bool,
    /// A linter hook or a type package is a dependency, but says less of a language than a file
    /// such as its manifest does.
    is_not_language_file: bool,
    is_dev: bool,
    kind: EvidenceKind,
    /// The package is not the technology itself but, for example, a driver or a plugin.
    is_related_package: bool,
    depth: usize,
    path_length: usize,
    path: String,
    line: Option<u32>,
}

impl<'a> Layout<'a> {
    /// `working_folder` is where the user is, relative to the root.
    pub fn new(
        root: &'a Root<'a>,
        packages: BTreeSet<&'a str>,
        census: &Census<'a>,
        working_folder: &str,
    ) -> Self {
        let mut source_files = BTreeMap::new();
        let mut packages_by_language: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
        for (language, files) in census.languages() {
            for siblings in files.chunk_by(|a, b| parent(a) == parent(b)) {
                let Some(first) = siblings.first() else {
                    continue;
                };
                let package = package_at(&packages, parent(first));
                *source_files.entry(package).or_default() += siblings.len();
                packages_by_language
                    .entry(language)
                    .or_default()
                    .insert(package);
            }
        }
        let focus = match package_at(&packages, working_folder) {
            "" => None,
            package => Some(package),
        };
        Self {
            root,
            packages,
            services: BTreeSet::new(),
            source_files,
            packages_by_language,
            focus,
        }
    }

    /// Notes as services the packages in which the product uses a sign of one.
    pub fn note_services(&mut self, sightings: &[Sighting<'_>]) {
        if self.packages.len() > MAX_PACKAGES_WITH_SERVICES {
            return;
        }
        for sighting in sightings {
            let folder = parent(&sighting.evidence.path);
            if sighting.doubt.is_none()
                && !sighting.is_dev
                && sighting.evidence.kind <= EvidenceKind::File
                && !folder.is_empty()
                && let Some(package) = self.packages.get(folder)
                && kinds::shows_service(&sighting.rule.id)
            {
                self.services.insert(package);
            }
        }
    }

    pub fn is_service(&self, package: &str) -> bool {
        self.services.contains(package)
    }

    pub fn package_of(&self, file: &str) -> &'a str {
        package_at(&self.packages, parent(file))
    }

    /// The packages that hold source files of `language`.
    pub fn packages_written_in(&self, language: &TechId) -> BTreeSet<&'a str> {
        match self.packages_by_language.get(language) {
            Some(packages) => packages.clone(),
            None => BTreeSet::new(),
        }
    }

    /// The share of the source that lies in `packages`. What the root declares is for all of it.
    pub fn reach(&self, packages: &BTreeSet<&str>) -> f64 {
        let total: usize = self.source_files.values().sum();
        if total == 0 || packages.contains("") {
            return 1.0;
        }
        let reached: usize = packages
            .iter()
            .filter_map(|package| self.source_files.get(package))
            .sum();
        reached as f64 / total as f64
    }

    pub fn citation_order(&self, sighting: &Sighting<'_>) -> CitationOrder {
        let rule = sighting.rule;
        let Evidence {
            kind,
            line,
            ref path,
            ref detail,
        } = sighting.evidence;
        CitationOrder {
            is_doubted: sighting.doubt.is_some(),
            is_unforced: kind != EvidenceKind::Forced,
            is_out_of_focus: self.focus.is_some_and(|focus| !is_within(path, focus)),
            is_indirect: kind >= EvidenceKind::Implied,
            is_not_language_file: rule.category != Category::Language || kind != EvidenceKind::File,
            is_dev: sighting.is_dev,
            kind,
            is_related_package: sighting.version.is_none()
                && !detail.eq_ignore_ascii_case(&rule.id),
            depth: depth(path),
            path_length: path.len(),
            path: path.clone(),
            line,
        }
    }
}

/// The nearest package at or above `folder`, or else the root.
fn package_at<'a>(packages: &BTreeSet<&'a str>, folder: &str) -> &'a str {
    enclosing_package(packages, folder).copied().unwrap_or("")
}
