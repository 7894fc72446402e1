//! Switching a helper off for one project. `docs/hosts.md` says which switches were seen to work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::project::Project;
use crate::helper::Kind;
use crate::hosts::effect::Effect;
use crate::support::edit::Edit;
use crate::support::finding::Finding;
use crate::support::tree::Node;

/// In each method, `file` is the host's switch file.
pub trait Switches {
    /// None if the host has no switch for such a helper. A host with no levels switches it off.
    fn switch(&self, file: &Path, subject: &Subject<'_>, level: Level) -> Option<Switch>;

    /// None unless the host can hide skills only several at a time.
    fn skill_groups(&self) -> Option<&dyn SkillGroups>;

    /// What the host's settings make of its listing of skills.
    fn listing(&self, project: &Project<'_>, findings: &mut Vec<Finding>) -> ListingSettings;

    /// What one of the host's settings files switches. A later rule overrules an earlier one.
    fn switch_rules(&self, settings: &Settings<'_>) -> Vec<SwitchRule>;
}

/// The default is for a host whose settings have no say in its listing.
#[derive(Default)]
pub struct ListingSettings {
    /// The characters that are left for the user's skills.
    pub budget: Option<usize>,
    /// What the user can do to have a larger budget.
    pub how_to_enlarge: Option<&'static str>,
    /// By a skill's name, the switch that is in force. None where a setting says that it is on.
    pub switches: BTreeMap<String, Option<Switch>>,
    /// By a skill's name, the host's own count of its use.
    pub uses: BTreeMap<String, Use>,
}

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub count: u64,
    pub last: Option<Timestamp>,
}

/// A file in which the user can switch helpers off.
pub struct Settings<'a> {
    pub file: &'a Path,
    pub keys: &'a Node,
    pub repo: &'a Path,
    /// It is in the user's folders, and so holds for every project.
    pub is_users: bool,
}

impl Settings<'_> {
    /// A rule for each name in the list of disabled helpers that is at `keys`.
    pub fn disabled_list(&self, target: fn(String) -> Target, keys: &[&str]) -> Vec<SwitchRule> {
        let list = keys.iter().fold(self.keys, |node, key| node.get(key));
        let mut rules = Vec::new();
        for (_, name) in list.texts() {
            rules.push(SwitchRule {
                target: target(name.to_owned()),
                state: State::Off,
                edit: Some(Edit::add(self.file, keys, name)),
            });
        }
        rules
    }

    /// The rule of an `entry` that has a flag `enabled`, which is at `keys` in the file.
    pub fn enabled_flag(&self, target: Target, entry: &Node, keys: &[&str]) -> Option<SwitchRule> {
        let is_on = entry.get("enabled").flag()?;
        Some(SwitchRule {
            target,
            state: State::on_if(is_on),
            edit: Some(Edit::set(self.file, keys, is_on)),
        })
    }

    /// A rule for each plugin that has a flag in `enabledPlugins`.
    pub fn enabled_plugins(&self) -> Vec<SwitchRule> {
        let mut rules = Vec::new();
        for (key, value) in self.keys.get("enabledPlugins").entries() {
            let Some(is_on) = value.flag() else { continue };
            rules.push(SwitchRule {
                target: Target::Plugin(key.to_owned()),
                state: State::on_if(is_on),
                edit: Some(Edit::set(self.file, &["enabledPlugins", key], is_on)),
            });
        }
        rules
    }
}

/// One entry of a host's settings that switches helpers on or off.
pub struct SwitchRule {
    pub target: Target,
    pub state: State,
    /// The edit that writes this entry. None if kitroute never writes such a one.
    pub edit: Option<Edit>,
}

/// The helpers that a rule is about.
pub enum Target {
    /// The host's name for a skill, which for a plugin's is `plugin:name`.
    Skill(String),
    /// The same, where `*` stands for any characters.
    SkillPattern(String),
    /// A skill's main file or its folder.
    SkillPath(PathBuf),
    /// A subagent, named as a skill is.
    Agent(String),
    /// A server, named as a skill is.
    Server(String),
    /// A server with this name, if the project's own files define it.
    ProjectServer(String),
    /// The plugin with this `name@marketplace`, and all that it holds.
    Plugin(String),
}

impl Target {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Skill(_) | Self::SkillPattern(_) | Self::SkillPath(_) => Kind::Skill,
            Self::Agent(_) => Kind::Agent,
            Self::Server(_) | Self::ProjectServer(_) => Kind::Mcp,
            Self::Plugin(_) => Kind::Plugin,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    /// A model may start the helper, even if it sees only the name.
    On,
    Off,
    /// Refused whatever a later rule says, though the model still sees it listed.
    Denied,
}

impl State {
    pub fn on_if(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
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
    Hidden,
    Off,
}

/// A helper as one host knows it.
pub struct Subject<'a> {
    pub kind: Kind,
    pub name: &'a str,
    /// The name of the plugin that holds it, if the host puts that before the helper's own.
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
