//! Narrows a profile to the part of the repository that some work is on. It reads no file.

use std::collections::BTreeSet;

use super::parts::{self, Part};
use super::paths::is_within;
use super::profile::{Detection, Evidence, EvidenceKind, Profile, Trace};
use crate::technology::{Category, Inference, Rule, Technologies, Tier};

/// The prominence of the languages and frameworks at hand, which is the most that there is.
const LEADING_PROMINENCE: f64 = 1.0;
/// The factor for the prominence of what the work does not use. It is the scan's own for a
/// technology outside the working folder's package.
const ELSEWHERE: f64 = super::detection::OUT_OF_FOCUS;

/// What becomes of the languages and frameworks of the rest of the repository.
#[derive(Clone, Copy)]
pub enum Rest<'a> {
    /// They stay, but are not primary. This is for paths that only hint at the work.
    Secondary,
    /// They count as absent, but for those with these ids.
    AbsentExcept(&'a BTreeSet<&'a str>),
}

/// How a technology stands to the work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It belongs to another package or another language.
    Foreign,
    /// It serves the whole repository, or a package above declares it.
    Shared,
    /// The work's package uses it.
    Own,
    /// The work is written in it or built on it.
    Leading,
}

/// The profile as it looks from `paths`, which are files and folders of the repository. None if
/// they say nothing of a stack, as a README at the root does not.
pub fn narrow(
    profile: &Profile,
    paths: &[String],
    rest: Rest<'_>,
    technologies: &Technologies,
) -> Option<Profile> {
    let parts = parts::of_paths(profile, paths, technologies);
    let mut detections = Vec::new();
    let mut traces = profile.traces.clone();
    for detection in &profile.technologies {
        let rule = technologies.get(&detection.id)?;
        let standings = parts
            .iter()
            .map(|part| standing(detection, rule, part, technologies));
        // Without any part, the paths say nothing.
        let standing = standings.max()?;
        let mut detection = reweighed(detection, standing);
        if let Rest::AbsentExcept(named) = rest {
            if standing == Standing::Foreign && !named.contains(detection.id.as_str()) {
                // After a scan that was cut short, being missing would prove nothing.
                if profile.truncated {
                    traces.insert(detection.id, ruled_out());
                }
                continue;
            }
            keep_versions_at_hand(&mut detection, &parts, profile);
        }
        detections.push(detection);
    }
    if let Rest::AbsentExcept(_) = rest {
        add_unclaimed_languages(&mut detections, paths, profile, technologies);
        traces.retain(|id, trace| {
            trace.denied
                || technologies
                    .get(id)
                    .is_none_or(|rule| suits_any(rule, &parts, technologies))
        });
    }
    // A profile with no primary technology would pass for a repository that has no stack yet.
    if !detections.iter().any(|detection| detection.primary) {
        return None;
    }
    detections.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    Some(profile.with_stack(detections, traces))
}

fn standing(
    detection: &Detection,
    rule: &Rule,
    part: &Part<'_>,
    technologies: &Technologies,
) -> Standing {
    if part.languages.contains(rule.id.as_str()) {
        return Standing::Leading;
    }
    if !suits(rule, part, technologies) {
        return Standing::Foreign;
    }
    let is_framework = rule.category == Category::Framework;
    if detection.is_used_in(part.package) {
        return if is_framework && rule.tier == Tier::Core && detection.incidental.is_none() {
            Standing::Leading
        } else {
            Standing::Own
        };
    }
    let mut packages = detection.packages.iter();
    let is_inherited = packages.any(|package| package == "." || is_within(part.package, package));
    let is_confined = is_framework && rule.inference != Inference::Never;
    if is_confined && !is_inherited && !detection.packages.is_empty() {
        Standing::Foreign
    } else {
        Standing::Shared
    }
}

fn suits_any(rule: &Rule, parts: &BTreeSet<Part<'_>>, technologies: &Technologies) -> bool {
    parts.iter().any(|part| suits(rule, part, technologies))
}

/// Whether a technology can be of use to code in the languages of `part`.
fn suits(rule: &Rule, part: &Part<'_>, technologies: &Technologies) -> bool {
    // Docker has a client library for some languages, but is of use with all of them.
    if rule.inference == Inference::Never
        || matches!(rule.category, Category::Infrastructure | Category::Docs)
    {
        return true;
    }
    let mut wanted = BTreeSet::new();
    if rule.category == Category::Language {
        wanted.insert(rule.id.as_str());
        // A runtime, such as Node.js, suits the languages that run on it.
        if !rule.is_source_language() {
            wanted.extend(rule.may_use.iter().map(|id| id.as_str()));
        }
    } else {
        wanted.extend(rule.languages().map(|id| id.as_str()));
        for id in technologies.implied_by(&rule.id) {
            if technologies.get(id).is_some_and(Rule::is_stack_language) {
                wanted.insert(id);
            }
        }
    }
    wanted.is_empty() || wanted.iter().any(|id| part.goes_with(id, technologies))
}

fn reweighed(detection: &Detection, standing: Standing) -> Detection {
    let mut detection = detection.clone();
    match standing {
        Standing::Leading => {
            detection.primary = true;
            detection.incidental = None;
            detection.prominence = LEADING_PROMINENCE;
        }
        Standing::Own => {}
        Standing::Shared | Standing::Foreign => {
            detection.primary = false;
            detection.prominence *= ELSEWHERE;
        }
    }
    detection
}

/// Keeps the ranges that the work's packages declare. If they declare none, any may hold.
fn keep_versions_at_hand(detection: &mut Detection, parts: &BTreeSet<Part<'_>>, profile: &Profile) {
    detection.versions_at_hand = 0;
    let mut at_hand = detection.declarations.clone();
    at_hand.retain(|(_, file)| {
        let package = profile.package_of(file);
        parts.iter().any(|part| part.package == package)
    });
    if let Some((range, _)) = at_hand.first() {
        detection.version = Some(range.clone());
        detection.versions = at_hand;
    }
}

/// Adds the languages of `paths` that have too few files for the scan to claim them.
fn add_unclaimed_languages(
    detections: &mut Vec<Detection>,
    paths: &[String],
    profile: &Profile,
    technologies: &Technologies,
) {
    for path in paths {
        let Some(rule) = parts::language_of(path, technologies) else {
            continue;
        };
        let is_denied = profile
            .traces
            .get(&rule.id)
            .is_some_and(|trace| trace.denied);
        if is_denied || detections.iter().any(|known| known.id == rule.id) {
            continue;
        }
        detections.push(Detection {
            id: rule.id.clone(),
            name: rule.name.clone(),
            category: rule.category,
            confidence: 1.0,
            primary: true,
            incidental: None,
            prominence: LEADING_PROMINENCE,
            version: None,
            packages: Vec::new(),
            evidence: vec![Evidence {
                kind: EvidenceKind::Extension,
                path: path.clone(),
                line: None,
                detail: "the work is on this file".to_owned(),
            }],
            versions: Vec::new(),
            declarations: Vec::new(),
            versions_at_hand: 0,
            is_coding_agent: false,
            stands_for: rule.stands_for.clone(),
            tier: rule.tier,
        });
    }
}

fn ruled_out() -> Trace {
    Trace {
        reason: "it belongs to another part of the repository".to_owned(),
        denied: true,
        ..Trace::default()
    }
}
