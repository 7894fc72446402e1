//! What a host puts in every prompt about the skills and subagents that it has.

use serde::{Deserialize, Serialize};

use crate::helper::Kind;

/// The `listing` of a host in `catalog/hosts.toml`, which explains each key.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Format {
    described: Option<usize>,
    named: usize,
    agent: usize,
    has_paths: bool,
    longest: Option<usize>,
    budget: Option<usize>,
    names_count: bool,
}

pub struct ListingItem<'a> {
    pub kind: Kind,
    pub name: String,
    /// None if it is listed by name only.
    pub description: Option<&'a str>,
    pub path: &'a std::path::Path,
}

/// Tokens are characters divided by four.
#[derive(Clone, Default, Serialize)]
pub struct ListingCost {
    pub skills: usize,
    pub agents: usize,
    /// Of the skills' entries, within the host's budget.
    pub skill_characters: usize,
    /// Of those and the subagents' entries.
    pub tokens: usize,
    /// The same, if the host had no budget.
    pub whole_tokens: usize,
    /// The skills whose description the model does not get, because of that budget.
    pub descriptions_dropped: usize,
}

impl Format {
    pub fn is_measured(&self) -> bool {
        self.agent > 0
    }

    pub fn budget(&self) -> Option<usize> {
        self.budget
    }

    /// The characters of an entry by name only, and in full.
    pub fn sizes(&self, item: &ListingItem<'_>) -> (usize, usize) {
        let (name, description) = (
            item.name.chars().count(),
            item.description.map(|words| words.chars().count()),
        );
        let path = if self.has_paths {
            item.path.as_os_str().len()
        } else {
            0
        };
        // A host that never describes a skill gives its folder's name again, in a short path.
        let named = name
            + self.named
            + if self.described.is_none() && self.is_measured() {
                name
            } else {
                0
            };
        match (
            item.kind,
            description,
            self.described.or((!self.is_measured()).then_some(0)),
        ) {
            (Kind::Mcp | Kind::Harness, ..) => (0, 0),
            (Kind::Agent, ..) => (0, name + description.unwrap_or(0) + self.agent),
            (Kind::Skill, Some(description), Some(frame)) => (
                named,
                name + description.min(self.longest.unwrap_or(usize::MAX)) + path + frame,
            ),
            (Kind::Skill, ..) => (named, named),
        }
    }

    pub fn bill(&self, items: &[ListingItem<'_>]) -> ListingCost {
        let of_kind = |kind: Kind| {
            items
                .iter()
                .filter(move |item| item.kind == kind)
                .map(|item| self.sizes(item))
        };
        let (names, agents): (usize, usize) = (
            of_kind(Kind::Skill).map(|size| size.0).sum(),
            of_kind(Kind::Agent).map(|size| size.1).sum(),
        );
        let mut room = self.budget.map_or(usize::MAX, |budget| {
            budget.saturating_sub(if self.names_count { names } else { 0 })
        });
        let mut bill = ListingCost {
            skills: of_kind(Kind::Skill).count(),
            agents: of_kind(Kind::Agent).count(),
            ..ListingCost::default()
        };
        for (named, whole) in of_kind(Kind::Skill) {
            let left = room.checked_sub(if self.names_count {
                whole - named
            } else {
                whole
            });
            bill.skill_characters += if left.is_some() { whole } else { named };
            bill.descriptions_dropped += usize::from(left.is_none() && whole > named);
            room = left.unwrap_or(room);
        }
        let whole: usize = of_kind(Kind::Skill).map(|size| size.1).sum();
        ListingCost {
            tokens: (bill.skill_characters + agents).div_ceil(4),
            whole_tokens: (whole + agents).div_ceil(4),
            ..bill
        }
    }
}
