//! Whether a repository has what a helper needs.

use crate::scan::{Detection, Profile};
use crate::support::text;
use crate::support::version::Range;
use crate::technology::needs::{Basis, Group, Needs, Requirement};
use crate::technology::{Category, Inference, Technologies, Tier};

pub enum Fit<'a> {
    /// It needs nothing.
    Neutral,
    Fits(Vec<&'a Detection>),
    OtherVersion(Vec<&'a Detection>, String),
    /// It needs something that the repository certainly lacks.
    Foreign(String),
    /// It needs something that was not found, and that may be there all the same.
    Unsure(String),
}

impl<'a> Fit<'a> {
    pub fn serves(&self) -> &[&'a Detection] {
        match self {
            Self::Fits(serves) | Self::OtherVersion(serves, _) => serves,
            _ => &[],
        }
    }
}

pub fn assess<'a>(needs: &Needs, profile: &'a Profile, technologies: &Technologies) -> Fit<'a> {
    let (mut serves, mut other_version, mut unsure) = (Vec::new(), None, None);
    for group in &needs.groups {
        let present = || {
            group
                .any_of
                .iter()
                .filter_map(|needed| Some((needed, profile.get(&needed.technology)?)))
        };
        let in_range = present()
            .filter(|(needed, found)| is_in_range(needed, found))
            .map(|(_, found)| found);
        let wanted = || format!("Needs {}", describe(group, technologies));
        match (
            in_range
                .rev()
                .max_by(|a, b| a.prominence.total_cmp(&b.prominence)),
            present().next(),
        ) {
            (Some(found), _) => serves.push(found),
            (None, Some((_, found))) => {
                let declared = found
                    .ranges()
                    .iter()
                    .take(3)
                    .map(|(range, file)| format!("{file} has {range}"));
                other_version.get_or_insert_with(|| {
                    format!("{}; {}", wanted(), text::series(declared, "and"))
                });
                serves.push(found);
            }
            (None, None) => match doubt(group, needs.basis, profile, technologies) {
                Some(doubt) => {
                    unsure = unsure
                        .or_else(|| Some(format!("{}, which was not found, but {doubt}", wanted())))
                }
                None => return Fit::Foreign(format!("{}; this repository has none", wanted())),
            },
        }
    }
    // "python-pytest" is about pytest.
    serves.sort_by(|a, b| {
        let is_language = |found: &Detection| found.category == Category::Language;
        is_language(a)
            .cmp(&is_language(b))
            .then(a.prominence.total_cmp(&b.prominence))
    });
    match (unsure, other_version) {
        (Some(reason), _) => Fit::Unsure(reason),
        (None, Some(reason)) => Fit::OtherVersion(serves, reason),
        (None, None) if serves.is_empty() => Fit::Neutral,
        (None, None) => Fit::Fits(serves),
    }
}

/// "React >=19 or Preact".
pub fn describe(group: &Group, technologies: &Technologies) -> String {
    let one = |needed: &Requirement| match &needed.range {
        Some(range) => format!(
            "{} {}",
            technologies.name(&needed.technology),
            range.trim_start_matches('=')
        ),
        None => technologies.name(&needed.technology).to_owned(),
    };
    text::series(group.any_of.iter().map(one), "or")
}

/// An undeclared version may be any, and in a monorepo one package in range is enough.
fn is_in_range(needed: &Requirement, found: &Detection) -> bool {
    let Some(required) = needed.range.as_deref().and_then(Range::parse) else {
        return true;
    };
    let mut declared = found
        .ranges()
        .iter()
        .filter_map(|(range, _)| Range::parse(range))
        .peekable();
    declared.peek().is_none() || declared.any(|declared| declared.overlaps(&required))
}

/// Why the absence of a whole group proves nothing, if it does not.
fn doubt(
    group: &Group,
    basis: Basis,
    profile: &Profile,
    technologies: &Technologies,
) -> Option<String> {
    let of_one = |needed: &Requirement| match (
        technologies.get(&needed.technology),
        profile.traces.get(needed.technology.as_str()),
    ) {
        (None, _) => Some(format!("no rule can detect `{}`", needed.technology)),
        (_, Some(trace)) if trace.denied => None,
        (_, Some(trace)) => Some(format!("is not ruled out: {}", trace.reason)),
        (Some(rule), None) if !group.is_binding || rule.inference == Inference::Never => {
            Some(format!("{} can be of use in any repository", rule.name))
        }
        _ if profile.truncated => Some("the scan did not see every file".to_owned()),
        _ if !profile.is_conclusive() => Some("the repository has no stack yet".to_owned()),
        // Whoever has the framework may well use its add-on unawares, through a starter or a preset.
        (Some(rule), None)
            if basis != Basis::Page && (rule.tier != Tier::Core || basis != Basis::Name) =>
        {
            let mut hosts = rule.implies.iter().filter_map(|id| profile.get(id));
            let host = hosts.find(|host| host.category != Category::Language)?;
            Some(format!("it belongs to {}, which is here", host.name))
        }
        _ => None,
    };
    group.any_of.iter().find_map(of_one)
}
