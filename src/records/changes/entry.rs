//! An edit, together with whom it is for and why it was made.

use serde::{Deserialize, Serialize};

use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::support::edit::Edit;
use crate::support::ids::HelperId;

/// The command that an entry is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Apply,
    Init,
    Add,
}

/// One entry of the record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedEdit {
    pub purpose: Purpose,
    /// None for an entry that all hosts share.
    pub host: Option<Host>,
    /// The ids of the helpers that it is about.
    pub helpers: Vec<HelperId>,
    pub effect: Effect,
    pub reason: String,
    #[serde(flatten)]
    pub edit: Edit,
}

/// What a plan does with an entry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Add,
    Remove,
    /// The user has a setting of their own there, which stays.
    Yield,
}
