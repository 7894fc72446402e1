//! One host's switches in one project, and the user's own settings, which come before them.

use std::path::{Path, PathBuf};

use super::adapter::Project;
use super::adapter::switches::Switches;
pub use super::adapter::switches::{GroupSwitch, Level, ListingSettings, Subject, Switch};
use super::host::Host;
use super::paths::is_user_place;
use crate::support::config_file::read_config_or_report;
use crate::support::edit::{Action, Edit};
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::tree::Node;

pub struct ProjectSwitches<'a> {
    project: Project<'a>,
    switches: &'static dyn Switches,
    file: PathBuf,
    /// The host's other settings, in which the user may have decided what a switch would overrule.
    other_settings: Vec<Node>,
}

impl<'a> ProjectSwitches<'a> {
    /// None if the host has no switches in files.
    pub fn read(
        host: Host,
        env: &'a Env,
        repo: &'a Path,
        findings: &mut Vec<Finding>,
    ) -> Option<Self> {
        let switches = host.adapter().switches()?;
        let file = host.switch_file(repo)?;
        let project = host.project(env, repo);
        let mut other_settings = Vec::new();
        for path in project.locate_all(&project.table.other_settings) {
            other_settings.push(read_config_or_report(&path, findings));
        }
        Some(Self {
            project,
            switches,
            file,
            other_settings,
        })
    }

    /// None if the host has no switch for such a helper.
    pub fn switch(&self, subject: &Subject<'_>, level: Level) -> Option<Switch> {
        self.switches.switch(&self.file, subject, level)
    }

    /// Whether the host can hide skills only several at a time.
    pub fn has_skill_groups(&self) -> bool {
        self.switches.skill_groups().is_some()
    }

    /// For a host with skill groups, takes every skill out of the listing.
    pub fn unlist_all_skills(&self) -> Option<GroupSwitch> {
        Some(self.switches.skill_groups()?.unlist_all(&self.file))
    }

    /// For a host with skill groups, switches off the skills with these main files, if any.
    pub fn switch_off_skills(&self, skills: &[&Path]) -> Option<GroupSwitch> {
        if skills.is_empty() {
            return None;
        }
        let groups = self.switches.skill_groups()?;
        groups.switch_off(&self.project, skills)
    }

    /// Whether the user has given the key that `edit` sets a value in another file.
    pub fn would_overrule_user(&self, edit: &Edit) -> bool {
        let Action::Set(keys, _) = &edit.action else {
            return false;
        };
        // Installing a plugin or a server marks it as enabled, which is no choice about a project.
        let install_marks = &self.project.table.install_marks;
        if keys.first().is_some_and(|key| install_marks.contains(key)) {
            return false;
        }
        self.other_settings.iter().any(|settings| {
            let value = keys.iter().fold(settings, |node, key| node.get(key));
            !value.is_null()
        })
    }
}

impl Host {
    /// What the user's settings make of its listing of skills in `repo`.
    pub fn listing_settings(
        self,
        env: &Env,
        repo: &Path,
        findings: &mut Vec<Finding>,
    ) -> ListingSettings {
        match self.adapter().switches() {
            Some(switches) => switches.listing(&self.project(env, repo), findings),
            None => ListingSettings::default(),
        }
    }

    /// The files whose switches hold for every project.
    pub fn users_settings(self, env: &Env) -> Vec<PathBuf> {
        let mut places = self.table().skill_settings.clone();
        places.retain(|place| is_user_place(place));
        self.project(env, Path::new("")).locate_all(&places)
    }
}
