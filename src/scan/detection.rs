//! Describes a claimed technology: where it is used, in which versions, and how much of the
//! project it shapes.
//!
//! Its prominence is the product of three factors: one for its rank, one for its share of the
//! source, and one for how near it is to the package being worked in.

use std::collections::BTreeSet;

use super::census::Census;
use super::confidence::{believed, best_evidence, confidence};
use super::layout::Layout;
use super::paths::{extension, is_within};
use super::profile::{Detection, Evidence, EvidenceKind};
use super::sightings::Sighting;
use super::usage::ImportSearch;
use crate::support::number::rounded;
use crate::technology::{Category, Inference, Rule, Tier};

/// The share of the source from which a language is primary.
const PRIMARY_LANGUAGE_SHARE: f64 = 0.12;

/// Nearly every project has a few shell scripts. So such a language is primary only from this
/// share, and only in a project that has at least this many source files.
const PRIMARY_SCRIPTING_SHARE: f64 = 0.5;
const PRIMARY_SCRIPTING_PROJECT_FILES: usize = 4;

/// Anything but a language is primary when the packages that use it hold this share of the source.
const PRIMARY_REACH: f64 = 0.05;

// The factor for a technology's rank. What the code is written in comes before what it works with,
// and that before where it runs.
const RANK_PRIMARY_LANGUAGE_OR_FRAMEWORK: f64 = 1.0;
const RANK_PRIMARY_OTHER: f64 = 0.93;
const RANK_PRIMARY_INFRASTRUCTURE: f64 = 0.88;
const RANK_LIBRARY: f64 = 0.75;
const RANK_TOOL: f64 = 0.6;
const RANK_INCIDENTAL: f64 = 0.4;

// The factor for a technology's share is the base, plus the weight times the root of the share.
const SHARE_BASE: f64 = 0.85;
const SHARE_WEIGHT: f64 = 0.15;

// The factors for a technology that the package being worked in does not use itself.
const NEAR_FOCUS: f64 = 0.8;
pub const OUT_OF_FOCUS: f64 = 0.72;

/// The extensions of the files that describe a deployment, as against those of a program.
const DEPLOYMENT_EXTENSIONS: [&str; 3] = ["tf", "yml", "yaml"];

/// How a technology stands to the package being worked in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nearness {
    /// The user is working at the root.
    NoFocus,
    /// That package uses it.
    InFocus,
    /// A package below that one uses it, or the root declares it for all.
    Near,
    OutOfFocus,
}

/// Describes the technology of `rule`. Its `sightings` are in the order of citation.
pub fn detect(
    rule: &Rule,
    sightings: &[Sighting<'_>],
    census: &Census<'_>,
    layout: &Layout<'_>,
) -> Detection {
    let mut packages = layout.packages_written_in(&rule.id);
    packages.extend(strong(sightings).map(|sighting| layout.package_of(&sighting.evidence.path)));
    let nearness = nearness(rule, &packages, layout.focus);
    let in_product: Vec<&Sighting<'_>> = strong(sightings)
        .filter(|sighting| !sighting.is_dev)
        .collect();
    let search = if is_weighed_by_imports(rule, &in_product) {
        ImportSearch::of(&in_product, &packages, census, layout)
    } else {
        None
    };
    let share = match search.as_ref().and_then(|search| search.share(census)) {
        Some(share) => share,
        None => share_of_source(rule, layout.reach(&packages), census),
    };
    let incidental = match search {
        Some(search) => search.slight_use(rule, layout),
        None => use_on_the_side(rule, sightings),
    };
    let primary = rule.tier == Tier::Core
        && incidental.is_none()
        && is_shipped(rule, sightings)
        && (has_primary_share(rule, share, census)
            || is_forced(sightings)
            || nearness == Nearness::InFocus
            || is_declared_by_service(rule, &in_product, layout));
    let rank = if primary {
        primary_rank(rule.category)
    } else if incidental.is_some() {
        RANK_INCIDENTAL
    } else {
        secondary_rank(rule.tier)
    };
    let declarations = declarations(sightings);
    let versions = distinct_ranges(&declarations);
    let versions_at_hand = match layout.focus {
        Some(focus) => versions
            .iter()
            .filter(|(_, file)| is_within(file, focus))
            .count(),
        None => 0,
    };
    Detection {
        id: rule.id.clone(),
        name: rule.name.clone(),
        category: rule.category,
        confidence: confidence(sightings),
        primary,
        incidental,
        prominence: prominence(rank, share, nearness),
        version: versions.first().map(|(range, _)| range.clone()),
        packages: packages.into_iter().map(shown_package).collect(),
        evidence: best_evidence(believed(sightings)),
        versions,
        declarations,
        versions_at_hand,
        tier: rule.tier,
        is_coding_agent: rule.is_coding_agent(),
        stands_for: rule.stands_for.clone(),
    }
}

/// The believed sightings, without those that are too weak to claim anything alone.
fn strong<'s, 'a>(sightings: &'s [Sighting<'a>]) -> impl Iterator<Item = &'s Sighting<'a>> {
    believed(sightings).filter(|sighting| sighting.evidence.kind < EvidenceKind::EnvKey)
}

fn is_forced(sightings: &[Sighting<'_>]) -> bool {
    believed(sightings).any(|sighting| sighting.evidence.kind == EvidenceKind::Forced)
}

/// A database is reached through one module, however much depends on it, so few imports say nothing
/// against it. They do against a framework, and against what the product does not even declare.
fn is_weighed_by_imports(rule: &Rule, in_product: &[&Sighting<'_>]) -> bool {
    let is_undeclared = in_product
        .iter()
        .all(|sighting| sighting.evidence.kind == EvidenceKind::Import);
    let is_framework = rule.tier == Tier::Core && rule.category == Category::Framework;
    rule.category != Category::Language && (is_framework || is_undeclared)
}

/// Why every sighting shows only a use on the side of the project, if every one does.
fn use_on_the_side(rule: &Rule, sightings: &[Sighting<'_>]) -> Option<String> {
    let is_for_product = rule.tier != Tier::Tool
        && matches!(
            rule.category,
            Category::Framework | Category::Data | Category::Ai
        );
    let mut reason = None;
    for sighting in strong(sightings) {
        // A bundler ships npm's development dependencies too.
        let is_optional = is_for_product
            && sighting.is_dev
            && sighting.evidence.kind == EvidenceKind::Dependency
            && sighting.space != "npm";
        if let Some(incidental) = &sighting.incidental {
            reason.get_or_insert_with(|| incidental.clone());
        } else if is_optional {
            reason.get_or_insert_with(|| {
                "it is only an optional or development dependency".to_owned()
            });
        } else {
            return None;
        }
    }
    reason
}

/// A service with its own manifest counts, however few its files.
fn is_declared_by_service(rule: &Rule, in_product: &[&Sighting<'_>], layout: &Layout<'_>) -> bool {
    let written_in = layout.packages_written_in(&rule.id);
    in_product.iter().any(|sighting| {
        let package = layout.package_of(&sighting.evidence.path);
        // The census sights a language in any stray script.
        let is_counted = matches!(
            sighting.evidence.kind,
            EvidenceKind::Extension | EvidenceKind::Shebang
        );
        layout.is_service(package)
            && !is_counted
            && (!rule.is_source_language() || written_in.contains(package))
    })
}

/// The share of the source that a technology accounts for. `reach` is the share that lies in the
/// packages that use it.
fn share_of_source(rule: &Rule, reach: f64, census: &Census<'_>) -> f64 {
    if rule.is_source_language() {
        return match census.share(&rule.id) {
            Some(share) => share,
            // A project that has only a manifest so far is all in that manifest's language.
            None if census.total == 0 => 1.0,
            None => 0.0,
        };
    }
    if rule.category == Category::Language {
        // A runtime is only as prominent as the languages that run on it.
        let languages = rule.may_use.iter();
        return reach.min(languages.filter_map(|id| census.share(id)).sum());
    }
    reach
}

fn has_primary_share(rule: &Rule, share: f64, census: &Census<'_>) -> bool {
    if rule.is_source_language() && rule.inference == Inference::Never {
        census.total >= PRIMARY_SCRIPTING_PROJECT_FILES && share >= PRIMARY_SCRIPTING_SHARE
    } else if rule.category == Category::Language {
        share >= PRIMARY_LANGUAGE_SHARE
    } else {
        share >= PRIMARY_REACH
    }
}

/// Whether the product itself is made with the technology or runs on it.
fn is_shipped(rule: &Rule, sightings: &[Sighting<'_>]) -> bool {
    if rule.is_source_language() {
        return true;
    }
    strong(sightings).any(|sighting| match rule.category {
        // A framework that compiles away is often declared for development only, so any other kind
        // of evidence will do.
        Category::Framework => {
            !sighting.is_dev || sighting.evidence.kind != EvidenceKind::Dependency
        }
        // A client library shows that a project talks to a platform, not that it runs there.
        Category::Infrastructure => !sighting.is_dev && !is_library(&sighting.evidence),
        _ => !sighting.is_dev,
    })
}

/// Whether the evidence is a package that a program uses, and not a part of a deployment.
fn is_library(evidence: &Evidence) -> bool {
    let is_deployment = extension(&evidence.path)
        .is_some_and(|extension| DEPLOYMENT_EXTENSIONS.contains(&extension));
    matches!(
        evidence.kind,
        EvidenceKind::Dependency | EvidenceKind::Import
    ) && !is_deployment
}

/// `packages` are those that use the technology, and `focus` is the one being worked in.
fn nearness(rule: &Rule, packages: &BTreeSet<&str>, focus: Option<&str>) -> Nearness {
    let Some(focus) = focus else {
        return Nearness::NoFocus;
    };
    if packages.contains(focus) {
        return Nearness::InFocus;
    }
    // Source files at the root say nothing about the language of a package.
    let is_declared_for_all = packages.contains("") && !rule.is_source_language();
    if is_declared_for_all || packages.iter().any(|package| is_within(package, focus)) {
        Nearness::Near
    } else {
        Nearness::OutOfFocus
    }
}

fn primary_rank(category: Category) -> f64 {
    match category {
        Category::Language | Category::Framework => RANK_PRIMARY_LANGUAGE_OR_FRAMEWORK,
        Category::Infrastructure => RANK_PRIMARY_INFRASTRUCTURE,
        _ => RANK_PRIMARY_OTHER,
    }
}

fn secondary_rank(tier: Tier) -> f64 {
    match tier {
        Tier::Core | Tier::Library => RANK_LIBRARY,
        Tier::Tool => RANK_TOOL,
    }
}

fn prominence(rank: f64, share: f64, nearness: Nearness) -> f64 {
    let spread = SHARE_BASE + SHARE_WEIGHT * share.sqrt();
    rounded(match nearness {
        // To someone working in a package, its share of the whole repository does not matter.
        Nearness::InFocus => rank,
        Nearness::NoFocus => rank * spread,
        Nearness::Near => rank * spread * NEAR_FOCUS,
        Nearness::OutOfFocus => rank * spread * OUT_OF_FOCUS,
    })
}

/// Each declared range with its file. If the config forces the technology, only the config's range
/// counts.
fn declarations(sightings: &[Sighting<'_>]) -> Vec<(String, String)> {
    let is_forced = is_forced(sightings);
    let mut declarations = Vec::new();
    for sighting in believed(sightings) {
        if is_forced && sighting.evidence.kind != EvidenceKind::Forced {
            continue;
        }
        if let Some(range) = &sighting.version {
            declarations.push((range.clone(), sighting.evidence.path.clone()));
        }
    }
    declarations
}

/// Each range once, with the first file that declares it.
fn distinct_ranges(declarations: &[(String, String)]) -> Vec<(String, String)> {
    let mut versions: Vec<(String, String)> = Vec::new();
    for (range, file) in declarations {
        if versions.iter().all(|(known, _)| known != range) {
            versions.push((range.clone(), file.clone()));
        }
    }
    versions
}

fn shown_package(package: &str) -> String {
    let shown = if package.is_empty() { "." } else { package };
    shown.to_owned()
}
