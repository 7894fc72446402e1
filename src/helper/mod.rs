//! What every layer needs to know of a helper: its type, its id, and the formats of its parts.

mod identity;
pub mod launch;
pub mod learned;

use serde::{Deserialize, Serialize};

use crate::support::ids::HelperId;

/// The file in a skill's folder that holds its frontmatter and its instructions.
pub const MAIN_FILE: &str = "SKILL.md";

/// The type of a helper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Skill,
    Agent,
    #[serde(alias = "mcp-server")]
    Mcp,
    Harness,
    /// A host's bundle of other helpers, which is switched off as one.
    Plugin,
}

impl Kind {
    pub const ALL: [Self; 5] = [
        Self::Skill,
        Self::Agent,
        Self::Mcp,
        Self::Plugin,
        Self::Harness,
    ];

    /// What the id of such a helper starts with. It is also the `type` of its page.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Agent => "agent",
            Self::Mcp => "mcp-server",
            Self::Harness => "harness",
            Self::Plugin => "plugin",
        }
    }

    /// The folder for its pages, below a wiki's `entities/`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Agent => "agents",
            Self::Mcp => "mcp-servers",
            Self::Harness => "harnesses",
            Self::Plugin => "plugins",
        }
    }

    /// Whether such a helper is a text for a model to follow.
    pub fn has_instructions(self) -> bool {
        matches!(self, Self::Skill | Self::Agent)
    }

    /// The id of the helper of this type that has the name `slug`.
    pub fn id(self, slug: &str) -> HelperId {
        HelperId::new([self.prefix(), "/", slug].concat())
    }
}
