//! One change of a plan, as it is shown.

use std::path::PathBuf;

use serde::Serialize;

use super::entry::{Change, RecordedEdit};
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::support::ids::HelperId;

#[derive(Clone, Serialize)]
pub struct Step {
    pub change: Change,
    pub host: Option<Host>,
    /// Where the bytes really go, with links resolved.
    pub path: PathBuf,
    pub helpers: Vec<HelperId>,
    pub effect: Effect,
    pub reason: String,
}

impl Step {
    pub fn new((change, entry): &(Change, RecordedEdit)) -> Self {
        Self {
            change: *change,
            host: entry.host,
            path: entry.edit.real_path(),
            helpers: entry.helpers.clone(),
            effect: entry.effect,
            reason: entry.reason.clone(),
        }
    }
}
