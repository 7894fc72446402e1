//! What a host puts in every prompt about the skills and subagents that it has.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::helper::Kind;
use crate::support::text::BYTES_PER_TOKEN;

/// A space and two brackets.
const AROUND_ALIAS: usize = 3;

/// The `listing` of a host in `catalog/hosts.toml`, which explains each key.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Format {
    described: Option<usize>,
    named: usize,
    agent: usize,
    has_paths: bool,
    has_aliases: bool,
    longest: Option<usize>,
    budget: Option<usize>,
    names_count: bool,
}

pub struct ListingItem<'a> {
    pub kind: Kind,
    pub name: String,
    /// The name that it declares, where the host calls it by another.
    pub alias: Option<&'a str>,
    /// None if it is listed by name only.
    pub description: Option<&'a str>,
    pub path: &'a Path,
    pub is_loaded: bool,
}

#[derive(Clone, Default, Serialize)]
pub struct ListingCost {
    pub skills: usize,
    pub agents: usize,
    /// The characters of the skills' entries, within the host's budget.
    pub skill_characters: usize,
    /// The estimated tokens of those entries and the subagents'.
    pub tokens: usize,
    /// The same, if the host had no budget.
    pub whole_tokens: usize,
    /// The skills whose description the model does not get, because of that budget.
    pub descriptions_dropped: usize,
    /// How many of the skills are loaded, and how many of those the model gets a description of.
    pub loaded: usize,
    pub loaded_described: usize,
}

/// The characters of a skill's entry.
pub struct SkillSize {
    pub name_only: usize,
    pub whole: usize,
    is_loaded: bool,
}

impl Format {
    /// Whether the format was seen in the host's requests.
    pub fn is_measured(&self) -> bool {
        self.agent > 0
    }

    /// The characters that the host leaves for the user's skills.
    pub fn budget(&self) -> Option<usize> {
        self.budget
    }

    /// The same format, with the budget that the user's settings give, if they give one.
    pub fn with_budget(self, budget: Option<usize>) -> Self {
        Self {
            budget: budget.or(self.budget),
            ..self
        }
    }

    /// Whether the host was seen to give the model the descriptions of skills.
    pub fn describes_skills(&self) -> bool {
        self.described.is_some()
    }

    /// What it costs to list `items`. Skills get the budget in their order.
    pub fn cost(&self, items: &[ListingItem<'_>]) -> ListingCost {
        let mut cost = ListingCost::default();
        let mut skills = Vec::new();
        let mut agent_characters = 0;
        for item in items {
            match item.kind {
                Kind::Skill => skills.push(self.skill_size(item)),
                Kind::Agent => {
                    cost.agents += 1;
                    agent_characters += self.agent_size(item);
                }
                Kind::Mcp | Kind::Plugin | Kind::Harness => {}
            }
        }
        self.spend_budget(&skills, &mut cost);
        let whole_characters: usize = skills.iter().map(|size| size.whole).sum();
        ListingCost {
            skills: skills.len(),
            tokens: (cost.skill_characters + agent_characters).div_ceil(BYTES_PER_TOKEN),
            whole_tokens: (whole_characters + agent_characters).div_ceil(BYTES_PER_TOKEN),
            ..cost
        }
    }

    /// Adds to `cost` each skill that still fits in whole, and each other by name.
    fn spend_budget(&self, skills: &[SkillSize], cost: &mut ListingCost) {
        let mut room = self.budget.unwrap_or(usize::MAX);
        if self.names_count {
            room = room.saturating_sub(skills.iter().map(|size| size.name_only).sum());
        }
        for size in skills {
            let needed = if self.names_count {
                size.whole - size.name_only
            } else {
                size.whole
            };
            let fits = needed <= room;
            if fits {
                room -= needed;
                cost.skill_characters += size.whole;
            } else {
                cost.skill_characters += size.name_only;
            }

            let has_description = size.whole > size.name_only;
            if has_description && !fits {
                cost.descriptions_dropped += 1;
            }
            if size.is_loaded {
                cost.loaded += 1;
                if has_description && fits {
                    cost.loaded_described += 1;
                }
            }
        }
    }

    pub fn skill_size(&self, skill: &ListingItem<'_>) -> SkillSize {
        let mut name = skill.name.chars().count();
        if self.has_aliases
            && let Some(alias) = skill.alias
        {
            name += alias.chars().count() + AROUND_ALIAS;
        }
        let never_describes = self.is_measured() && self.described.is_none();
        let mut name_only = name + self.named;
        if never_describes {
            // Such a host gives the skill's name again, as the folder in a short path.
            name_only += name;
        }
        let whole = match skill.description {
            Some(description) if !never_describes => {
                let longest = self.longest.unwrap_or(usize::MAX);
                let description = description.chars().count().min(longest);
                name + description + self.path_size(skill.path) + self.described.unwrap_or(0)
            }
            _ => name_only,
        };
        SkillSize {
            name_only,
            whole,
            is_loaded: skill.is_loaded,
        }
    }

    fn path_size(&self, path: &Path) -> usize {
        if self.has_paths {
            path.as_os_str().len()
        } else {
            0
        }
    }

    fn agent_size(&self, agent: &ListingItem<'_>) -> usize {
        let description = agent.description.unwrap_or("");
        agent.name.chars().count() + description.chars().count() + self.agent
    }
}
