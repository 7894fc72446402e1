//! What every layer needs to know of a helper: its type, its id, and the formats of its parts.

mod identity;
pub mod launch;
pub mod learned;

use serde::{Deserialize, Serialize};

use crate::support::ids::HelperId;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Skill,
    #[value(alias = "subagent")]
    Agent,
    #[serde(alias = "mcp-server")]
    #[value(alias = "mcp-server")]
    Mcp,
    Harness,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Skill, Self::Agent, Self::Mcp, Self::Harness];

    /// What an id starts with, and a page's `type`.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Agent => "agent",
            Self::Mcp => "mcp-server",
            Self::Harness => "harness",
        }
    }

    /// Its folder below a wiki's `entities/`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Agent => "agents",
            Self::Mcp => "mcp-servers",
            Self::Harness => "harnesses",
        }
    }

    pub fn id(self, slug: &str) -> HelperId {
        HelperId::new([self.prefix(), "/", slug].concat())
    }
}

pub const MAIN_FILE: &str = "SKILL.md";
