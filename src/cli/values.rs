//! How the command line spells the enums of lower layers, which know nothing of clap.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::helper::Kind;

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
