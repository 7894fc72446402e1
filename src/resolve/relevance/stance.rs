//! How a helper stands to the repository and to the task.

use super::task::Task;
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::resolve::fit::{self, Fit};
use crate::resolve::{ban, is_pinned};
use crate::scan::Profile;
use crate::support::ids::TechId;
use crate::support::text;
use crate::technology::needs::{Group, Needs};
use crate::technology::{Technologies, Tier};

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Stance {
    /// The task names its technology, which the repository lacks.
    Named,
    /// It is for these technologies of the stack.
    Fits(String),
    Neutral,
    /// It is for something that neither the repository nor the task shows or rules out.
    Unproven,
    /// It is for a library or a tool that the repository lacks, but could take up.
    Adoptable,
    Foreign,
    /// Banned, replaced, or for another version.
    Excluded,
}

impl Stance {
    pub fn of(
        helper: &Helper,
        task: &Task<'_>,
        profile: &Profile,
        technologies: &Technologies,
    ) -> Self {
        if helper.kind == Kind::Harness
            || ban(helper).is_some()
            || helper
                .installation
                .as_ref()
                .is_some_and(|installation| installation.is_replaced)
        {
            return Self::Excluded;
        }
        match Self::of_needs(&helper.needs, task, profile, technologies) {
            Self::Fits(stack) => Self::Fits(stack),
            Self::Neutral | Self::Unproven | Self::Adoptable | Self::Foreign | Self::Excluded
                if is_pinned(helper) =>
            {
                Self::Fits(String::new())
            }
            other => other,
        }
    }

    pub fn of_needs(
        needs: &Needs,
        task: &Task<'_>,
        profile: &Profile,
        technologies: &Technologies,
    ) -> Self {
        let ids = |group: &'_ Group| {
            group
                .any_of
                .iter()
                .map(|needed| needed.technology.clone())
                .collect::<Vec<_>>()
        };
        let is_absent = |group: &Group| ids(group).iter().all(|id| profile.get(id).is_none());
        let is_named = |group: &Group| {
            is_absent(group) && ids(group).iter().any(|id| task.named.contains(id.as_str()))
        };
        let is_spoken_of = |group: &Group| {
            is_named(group)
                || (is_absent(group)
                    && ids(group)
                        .iter()
                        .any(|id| task.hinted.contains(id.as_str())))
        };
        let rest = Needs {
            groups: needs
                .groups
                .iter()
                .filter(|group| !is_spoken_of(group))
                .cloned()
                .collect(),
            doubt: None,
            ..*needs
        };
        let could_adopt = |id: &TechId| {
            technologies
                .get(id)
                .is_some_and(|rule| rule.tier != Tier::Core && profile.can_install(rule))
        };
        match fit::assess(&rest, profile, technologies) {
            Fit::OtherVersion(..) => Self::Excluded,
            Fit::Foreign(_)
                if rest
                    .groups
                    .iter()
                    .all(|group| !is_absent(group) || ids(group).iter().any(could_adopt)) =>
            {
                Self::Adoptable
            }
            Fit::Foreign(_) => Self::Foreign,
            Fit::Fits(_) | Fit::Neutral if needs.groups.iter().any(is_named) => Self::Named,
            Fit::Fits(serves) if needs.doubt.is_none() => Self::Fits(text::series(
                serves.iter().map(|served| &served.name),
                "and",
            )),
            Fit::Fits(_) | Fit::Neutral => Self::Neutral,
            Fit::Unsure(_) => Self::Unproven,
        }
    }
}
