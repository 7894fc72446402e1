//! How the command line spells the enums of lower layers, which know nothing of clap.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::feedback::proposals::ProposalStatus;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::setup::Scope;
use crate::mcp::ToolSet;

/// The scope that a `--user` flag asks for.
pub fn scope(is_for_user: bool) -> Scope {
    if is_for_user {
        Scope::User
    } else {
        Scope::Project
    }
}

impl ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Host>> = LazyLock::new(|| Host::all().collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

impl ValueEnum for Kind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Skill => PossibleValue::new("skill"),
            Self::Agent => PossibleValue::new("agent").alias("subagent"),
            Self::Mcp => PossibleValue::new("mcp").alias("mcp-server"),
            Self::Plugin => PossibleValue::new("plugin").alias("extension"),
            Self::Harness => PossibleValue::new("harness"),
        })
    }
}

impl ValueEnum for ToolSet {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Core,
            Self::Feedback,
            Self::Manage,
            Self::Window,
            Self::All,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, help) = match self {
            Self::Core => ("core", "Recommend, find and serve skills"),
            Self::Feedback => ("feedback", "Ratings, scores and proposals"),
            Self::Manage => ("manage", "Add, update and remove skills"),
            Self::Window => ("window", "Keep the context window small"),
            Self::All => ("all", "Every set"),
        };
        Some(PossibleValue::new(name).help(help))
    }
}

impl ValueEnum for ProposalStatus {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Pending => "pending",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Upstream => "upstream",
        }))
    }
}
