//! One change of a plan, as it is shown.

use std::path::PathBuf;

use serde::Serialize;

use super::{Change, RecordedEdit};
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::support::ids::HelperId;

#[derive(Serialize)]
pub struct Step {
    pub change: Change,
    pub host: Option<Host>,
    /// With links resolved: where the bytes really go.
    pub path: PathBuf,
    pub helpers: Vec<HelperId>,
    pub effect: Effect,
    pub reason: String,
}

impl Step {
    pub fn new((change, entry): &(Change, RecordedEdit)) -> Self {
        let RecordedEdit {
            host,
            helpers,
            effect,
            reason,
            edit,
            ..
        } = entry.clone();
        let is_link = matches!(edit.action, crate::support::edit::Action::Link(_));
        let path = edit
            .path
            .canonicalize()
            .ok()
            .filter(|_| !is_link)
            .unwrap_or(edit.path);
        Self {
            change: *change,
            host,
            path,
            helpers,
            effect,
            reason,
        }
    }
}
