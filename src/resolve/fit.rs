//! Whether a repository has what a helper needs.

use std::collections::BTreeSet;

use crate::catalog::library::Helper;
use crate::scan::{Detection, Profile, ProjectKind};
use crate::support::ids::TechId;
use crate::support::text;
use crate::support::version::Range;
use crate::technology::needs::{Basis, Group, Needs, Requirement};
use crate::technology::{Category, Inference, Rule, Technologies, Tier, kinds};

/// A reason names at most this many of the versions that the repository declares.
const VERSIONS_NAMED: usize = 3;

/// Each `String` is the reason to show to the user.
pub enum Fit<'a> {
    /// It needs nothing.
    Neutral,
    /// The repository has these technologies, which are all that it needs.
    Fits(Vec<&'a Detection>),
    /// The repository has these technologies, but one of them in a version that it is not for.
    OtherVersion(Vec<&'a Detection>, String),
    /// It needs something that the repository certainly lacks.
    Foreign(String),
    /// It needs something that was not found, and that may be there all the same.
    Unsure(String),
}

impl<'a> Fit<'a> {
    /// The repository's technologies that the helper is for, the one that it is most about first.
    pub fn serves(&self) -> &[&'a Detection] {
        match self {
            Self::Fits(serves) | Self::OtherVersion(serves, _) => serves,
            Self::Neutral | Self::Foreign(_) | Self::Unsure(_) => &[],
        }
    }
}

/// One group that is certainly missing decides. After that, a doubt outweighs a wrong version.
pub fn assess<'a>(needs: &Needs, profile: &'a Profile, technologies: &Technologies) -> Fit<'a> {
    let mut serves = Vec::new();
    let mut other_version = None;
    let mut unsure = None;
    for group in &needs.groups {
        if let Some(detection) = most_prominent_in_range(group, profile) {
            serves.push(detection);
            continue;
        }
        let wanted = describe(group, technologies);
        if let Some(detection) = group
            .any_of
            .iter()
            .find_map(|needed| profile.get(&needed.technology))
        {
            serves.push(detection);
            other_version
                .get_or_insert_with(|| format!("Needs {wanted}; {}", declared_versions(detection)));
        } else if let Some(detection) = stand_in(group, profile) {
            serves.push(detection);
        } else if let Some(doubt) = doubt_of_absence(group, needs.basis, profile, technologies) {
            unsure
                .get_or_insert_with(|| format!("Needs {wanted}, which was not found, but {doubt}"));
        } else {
            return Fit::Foreign(format!("Needs {wanted}; this repository has none"));
        }
    }
    let mut seen = BTreeSet::new();
    serves.retain(|detection| seen.insert(&detection.id));
    // A helper is most about its most specific technology: "python-pytest" is about pytest.
    serves.sort_by(|a, b| {
        is_language(a)
            .cmp(&is_language(b))
            .then(a.prominence.total_cmp(&b.prominence))
    });

    if let Some(reason) = unsure {
        Fit::Unsure(reason)
    } else if let Some(reason) = other_version {
        Fit::OtherVersion(serves, reason)
    } else if serves.is_empty() {
        Fit::Neutral
    } else {
        Fit::Fits(serves)
    }
}

/// Whether the repository has none of a group's technologies.
pub fn is_absent(group: &Group, profile: &Profile) -> bool {
    let mut ids = group.any_of.iter().map(|needed| &needed.technology);
    ids.all(|id| profile.get(id).is_none())
}

/// Whether every need that the repository lacks could be met by a technology that `is_easy` to add.
pub fn could_take_up(
    needs: &Needs,
    profile: &Profile,
    technologies: &Technologies,
    is_easy: fn(&Rule, &Profile) -> bool,
) -> bool {
    for group in needs
        .groups
        .iter()
        .filter(|group| is_absent(group, profile))
    {
        let mut rules = group
            .any_of
            .iter()
            .filter_map(|needed| technologies.get(&needed.technology));
        if !rules.any(|rule| is_easy(rule, profile)) {
            return false;
        }
    }
    true
}

/// Whether it is a tool for a primary technology, as Ruff is for Python.
pub fn is_tool_for_stack(rule: &Rule, profile: &Profile) -> bool {
    let is_primary = |id: &TechId| profile.get(id).is_some_and(|detection| detection.primary);
    rule.tier == Tier::Tool
        && (rule.languages().any(is_primary) || rule.implies.iter().any(is_primary))
}

/// Nobody takes up a new language or framework in passing.
pub fn is_addition_to_stack(rule: &Rule, profile: &Profile) -> bool {
    rule.tier != Tier::Core && profile.can_install(rule)
}

/// The first of the repository's kinds that the helper's page asks for.
pub fn project_kind<'a>(helper: &Helper, profile: &'a Profile) -> Option<&'a ProjectKind> {
    let wanted = helper.page().fields.kinds.as_ref()?;
    profile.kinds.iter().find(|kind| wanted.contains(&kind.id))
}

/// As in "web interface or mobile app". None if its page asks for no kind.
pub fn describe_kinds(helper: &Helper) -> Option<String> {
    let wanted = helper.page().fields.kinds.as_deref().unwrap_or_default();
    let names = wanted.iter().filter_map(|id| Some(&kinds::find(id)?.name));
    (!wanted.is_empty()).then(|| text::series(names, "or"))
}

/// A group in words, as in "React >=19 or Preact".
pub fn describe(group: &Group, technologies: &Technologies) -> String {
    let mut choices = Vec::new();
    for needed in &group.any_of {
        let name = technologies.name(&needed.technology);
        choices.push(match &needed.range {
            Some(range) => format!("{name} {}", range.trim_start_matches('=')),
            None => name.to_owned(),
        });
    }
    text::series(choices, "or")
}

fn is_language(detection: &Detection) -> bool {
    detection.category == Category::Language
}

/// The technology that meets a group. Of several that are equally prominent, the first.
fn most_prominent_in_range<'a>(group: &Group, profile: &'a Profile) -> Option<&'a Detection> {
    let mut best: Option<&Detection> = None;
    for needed in &group.any_of {
        if let Some(detection) = profile.get(&needed.technology)
            && is_in_range(needed, detection)
            && best.is_none_or(|best| detection.prominence > best.prominence)
        {
            best = Some(detection);
        }
    }
    best
}

/// A technology that stands for one of the group's. Its version says nothing of that one's, so it
/// cannot meet a range.
fn stand_in<'a>(group: &Group, profile: &'a Profile) -> Option<&'a Detection> {
    group
        .any_of
        .iter()
        .filter(|needed| needed.range.is_none())
        .find_map(|needed| profile.stand_in(&needed.technology))
}

/// An undeclared version may be any, and in a monorepo one package in range is enough.
fn is_in_range(needed: &Requirement, detection: &Detection) -> bool {
    let Some(required) = needed.range.as_deref().and_then(Range::parse) else {
        return true;
    };
    let declared: Vec<Range> = detection
        .ranges()
        .iter()
        .filter_map(|(range, _)| Range::parse(range))
        .collect();
    declared.is_empty() || declared.iter().any(|range| range.overlaps(&required))
}

/// As in "web/package.json has ^18.2".
fn declared_versions(detection: &Detection) -> String {
    let named = detection.ranges().iter().take(VERSIONS_NAMED);
    text::series(
        named.map(|(range, file)| format!("{file} has {range}")),
        "and",
    )
}

/// Why it proves nothing that the scan found none of a group's technologies. None if it does prove
/// that the helper is of no use here.
fn doubt_of_absence(
    group: &Group,
    basis: Basis,
    profile: &Profile,
    technologies: &Technologies,
) -> Option<String> {
    for needed in &group.any_of {
        let id = needed.technology.as_str();
        let Some(rule) = technologies.get(id) else {
            return Some(format!("no rule can detect `{id}`"));
        };
        if let Some(trace) = profile.traces.get(id)
            && (trace.denied || !trace.is_stray)
        {
            if trace.denied {
                continue;
            }
            return Some(format!("is not ruled out: {}", trace.reason));
        }
        if !group.is_binding || rule.inference == Inference::Never {
            return Some(format!("{} can be of use in any repository", rule.name));
        }
        if profile.truncated {
            return Some("the scan did not see every file".to_owned());
        }
        if !profile.is_conclusive() {
            return Some("the repository has no stack yet".to_owned());
        }
        // Whoever has a framework may use its add-on without declaring it, through a starter or a
        // preset. Only a page, or a core technology in the helper's name, outweighs that.
        let is_certain = basis == Basis::Page || (basis == Basis::Name && rule.tier == Tier::Core);
        let mut implied = rule.implies.iter().filter_map(|id| profile.get(id));
        if !is_certain && let Some(framework) = implied.find(|detection| !is_language(detection)) {
            return Some(format!("it belongs to {}, which is here", framework.name));
        }
    }
    None
}
