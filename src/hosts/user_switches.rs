//! Which helpers the user has switched off in one host, by that host's own settings.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::adapter::switches::{Settings, State, SwitchRule, Target};
use super::host::Host;
use super::paths::is_user_place;
use crate::helper::{Kind, MAIN_FILE};
use crate::support::config_file::read_config_or_report;
use crate::support::disk;
use crate::support::edit::Edit;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::wildcard::Wildcard;

/// What one rule says, and where.
pub struct Setting {
    state: State,
    pub file: Arc<Path>,
    /// The file is the user's, and so holds for every project.
    pub is_users: bool,
}

/// The setting that switches a helper off.
pub struct Off<'a> {
    pub setting: &'a Setting,
    /// The host refuses the helper but still lists it, so it still has a cost.
    pub stays_listed: bool,
}

/// The rules of all of a host's settings files, arranged for many look-ups.
#[derive(Default)]
pub struct UserSwitches {
    /// In order of precedence, the weakest first. The other fields hold positions in this list.
    rules: Vec<Setting>,
    by_name: FxHashMap<Kind, FxHashMap<String, Vec<usize>>>,
    project_servers: FxHashMap<String, usize>,
    skill_patterns: Vec<(Wildcard, usize)>,
    /// Canonical folders, under their last part. So few skills' paths need resolving.
    skill_folders: FxHashMap<OsString, Vec<(PathBuf, usize)>>,
    /// The types of which some rule switches one off.
    kinds_off: FxHashSet<Kind>,
}

impl UserSwitches {
    /// An entry that one of `own_edits` wrote is kitroute's and not the user's, so it is left out.
    pub fn read(
        host: Host,
        env: &Env,
        repo: &Path,
        own_edits: &FxHashSet<&Edit>,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let mut all = Self::default();
        let Some(switches) = host.adapter().switches() else {
            return all;
        };
        let table = host.table();
        for place in table.skill_settings.iter().chain(&table.more.switches) {
            let Some(file) = host.project(env, repo).locate(place) else {
                continue;
            };
            let keys = read_config_or_report(&file, findings);
            let file: Arc<Path> = file.into();
            let settings = Settings {
                file: &file,
                keys: &keys,
                repo,
                is_users: is_user_place(place),
            };
            for rule in switches.switch_rules(&settings) {
                if let Some(edit) = &rule.edit
                    && own_edits.contains(edit)
                {
                    continue;
                }
                all.add(rule, &file, settings.is_users);
            }
        }
        all
    }

    fn add(&mut self, rule: SwitchRule, file: &Arc<Path>, is_users: bool) {
        let position = self.rules.len();
        self.rules.push(Setting {
            state: rule.state,
            file: Arc::clone(file),
            is_users,
        });
        let kind = rule.target.kind();
        if rule.state != State::On {
            self.kinds_off.insert(kind);
        }
        match rule.target {
            Target::SkillPattern(pattern) if pattern.contains('*') => {
                self.skill_patterns.push((Wildcard::new(pattern), position));
            }
            Target::Skill(name)
            | Target::SkillPattern(name)
            | Target::Agent(name)
            | Target::Server(name)
            | Target::Plugin(name) => {
                let names = self.by_name.entry(kind).or_default();
                names.entry(name).or_default().push(position);
            }
            Target::ProjectServer(name) => {
                self.project_servers.insert(name, position);
            }
            Target::SkillPath(path) => self.add_folder(folder_of(&path), position),
        }
    }

    fn add_folder(&mut self, folder: &Path, position: usize) {
        // A rule may outlast its skill, and is then about nothing.
        let Ok(real) = disk::canonical(folder) else {
            return;
        };
        for name in [last_part(folder), last_part(&real)] {
            let folders = self.skill_folders.entry(name.to_owned()).or_default();
            folders.push((real.clone(), position));
        }
    }

    /// Whether any rule switches a helper of this type off.
    pub fn switches_off_any(&self, kind: Kind) -> bool {
        self.kinds_off.contains(&kind)
    }

    /// What switches off the plugin with this `name@marketplace`, if anything does.
    pub fn plugin_off(&self, key: &str) -> Option<Off<'_>> {
        self.decide(&self.named(Kind::Plugin, key))
    }

    /// What switches off the helper which the host calls `name`, if anything does.
    pub fn helper_off(
        &self,
        kind: Kind,
        name: &str,
        main_file: &Path,
        is_in_project: bool,
    ) -> Option<Off<'_>> {
        let mut positions = self.named(kind, name);
        if kind == Kind::Skill {
            positions.extend(self.matching_skill(name, main_file));
        }
        if kind == Kind::Mcp && is_in_project {
            positions.extend(self.project_servers.get(name));
        }
        self.decide(&positions)
    }

    fn named(&self, kind: Kind, name: &str) -> Vec<usize> {
        match self.by_name.get(&kind).and_then(|names| names.get(name)) {
            Some(positions) => positions.clone(),
            None => Vec::new(),
        }
    }

    /// The positions of the rules that reach a skill by a pattern or by its file.
    fn matching_skill(&self, name: &str, main_file: &Path) -> Vec<usize> {
        let mut positions = Vec::new();
        for (pattern, position) in &self.skill_patterns {
            if pattern.matches(name) {
                positions.push(*position);
            }
        }
        let folder = folder_of(main_file);
        let Some(namesakes) = self.skill_folders.get(last_part(folder)) else {
            return positions;
        };
        for (ruled, position) in namesakes {
            if disk::canonical(folder).is_ok_and(|real| real == *ruled) {
                positions.push(*position);
            }
        }
        positions
    }

    /// The last of the rules at `positions` decides, but no rule lifts a denial.
    fn decide(&self, positions: &[usize]) -> Option<Off<'_>> {
        let (denials, others): (Vec<usize>, Vec<usize>) = positions
            .iter()
            .partition(|&&position| self.rules[position].state == State::Denied);
        if let Some(last) = others.into_iter().max()
            && self.rules[last].state == State::Off
        {
            return Some(Off {
                setting: &self.rules[last],
                stays_listed: false,
            });
        }
        Some(Off {
            setting: &self.rules[denials.into_iter().max()?],
            stays_listed: true,
        })
    }
}

/// A skill's folder, from either that or its main file.
fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if last_part(path).eq_ignore_ascii_case(MAIN_FILE) => folder,
        _ => path,
    }
}

fn last_part(path: &Path) -> &OsStr {
    path.file_name().unwrap_or_default()
}
