//! Switching a helper off for one project. `docs/hosts.md` says which switches were seen to work.

use std::path::Path;

use super::project::Project;
use crate::helper::Kind;
use crate::hosts::effect::Effect;
use crate::support::edit::Edit;

/// In each method, `file` is the host's switch file.
pub trait Switches {
    /// None if the host has no switch for such a helper. A host with no levels switches it off.
    fn switch(&self, file: &Path, subject: &Subject<'_>, level: Level) -> Option<Switch>;

    /// None unless the host can hide skills only several at a time.
    fn skill_groups(&self) -> Option<&dyn SkillGroups>;
}

/// The ways to hide skills from a host that has no switch for a single one.
pub trait SkillGroups {
    /// Takes every skill out of the listing.
    fn unlist_all(&self, file: &Path) -> GroupSwitch;

    /// Switches off the skills with these main files. None if there is nowhere to write that.
    fn switch_off(&self, project: &Project<'_>, skills: &[&Path]) -> Option<GroupSwitch>;
}

/// How far to switch a helper off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// The model still sees its name.
    NameOnly,
    /// The model does not see it, but the user can still type it.
    Unlisted,
    Off,
}

/// A helper as one host knows it.
pub struct Subject<'a> {
    pub kind: Kind,
    pub name: &'a str,
    /// The name of the plugin that holds it.
    pub plugin: Option<&'a str>,
    /// It is a server that is reached at an address.
    pub is_remote: bool,
    /// It is defined in the project's own files.
    pub is_in_project: bool,
}

pub struct Switch {
    pub edit: Edit,
    pub effect: Effect,
}

impl Switch {
    pub fn off(edit: Edit) -> Self {
        Self {
            edit,
            effect: Effect::Off,
        }
    }
}

/// One switch for several skills.
pub struct GroupSwitch {
    pub switch: Switch,
    pub reason: &'static str,
    /// What the user must do for it to take effect.
    pub note: Option<String>,
}
