//! Which skills the user has switched off in one host, by that host's own settings.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::adapter::switches::{Settings, SkillRule, State, Target};
use super::host::Host;
use super::paths::is_user_place;
use super::plugins::Plugin;
use crate::helper::MAIN_FILE;
use crate::support::config_file::read_config;
use crate::support::edit::Edit;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::wildcard::Wildcard;

/// The rules of all of a host's settings files, arranged for many look-ups.
#[derive(Default)]
pub struct SkillSettings {
    /// In order of precedence, the weakest first. The other fields hold positions in this list.
    rules: Vec<(State, Arc<Path>)>,
    by_name: FxHashMap<String, Vec<usize>>,
    by_pattern: Vec<(Wildcard, usize)>,
    /// Canonical folders, under their last part. So few skills' paths need resolving.
    by_folder: FxHashMap<OsString, Vec<(PathBuf, usize)>>,
    by_plugin: FxHashMap<String, usize>,
}

impl SkillSettings {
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
        for place in &host.table().skill_settings {
            let Some(file) = host.project(env, repo).locate(place) else {
                continue;
            };
            let keys = match read_config(&file) {
                Ok(keys) => keys,
                Err(finding) => {
                    findings.push(finding);
                    continue;
                }
            };
            let file: Arc<Path> = file.into();
            let settings = Settings {
                file: &file,
                keys: &keys,
                is_users: is_user_place(place),
            };
            for rule in switches.skill_rules(&settings) {
                if !rule
                    .edit
                    .as_ref()
                    .is_some_and(|edit| own_edits.contains(edit))
                {
                    all.add(rule, &file);
                }
            }
        }
        all
    }

    fn add(&mut self, rule: SkillRule, file: &Arc<Path>) {
        let position = self.rules.len();
        self.rules.push((rule.state, Arc::clone(file)));
        match rule.target {
            Target::Pattern(pattern) if pattern.contains('*') => {
                self.by_pattern.push((Wildcard::new(pattern), position));
            }
            Target::Name(name) | Target::Pattern(name) => {
                self.by_name.entry(name).or_default().push(position);
            }
            Target::Path(path) => self.add_folder(folder_of(&path), position),
            Target::Plugin(key) => {
                self.by_plugin.insert(key, position);
            }
        }
    }

    fn add_folder(&mut self, folder: &Path, position: usize) {
        // A rule may outlast its skill, and is then about nothing.
        let Ok(real) = folder.canonicalize() else {
            return;
        };
        for name in [last_part(folder), last_part(&real)] {
            let folders = self.by_folder.entry(name.to_owned()).or_default();
            folders.push((real.clone(), position));
        }
    }

    /// Whether no rule switches anything off.
    pub fn leaves_all_on(&self) -> bool {
        self.rules.iter().all(|(state, _)| *state == State::On)
    }

    /// The file that switches off the skill which the host calls `name`, if one does.
    pub fn off_in(
        &self,
        name: &str,
        main_file: &Path,
        plugin: Option<&Plugin>,
    ) -> Option<&Arc<Path>> {
        let Some(plugin) = plugin else {
            return self.decide(self.matching(name, main_file));
        };
        let whole_plugin = self.by_plugin.get(&plugin.key()).copied();
        let name = format!("{}:{name}", plugin.name);
        self.decide(Vec::from_iter(whole_plugin))
            .or_else(|| self.decide(self.matching(&name, main_file)))
    }

    /// The positions of the rules for this name or this file.
    fn matching(&self, name: &str, main_file: &Path) -> Vec<usize> {
        let mut positions = Vec::new();
        positions.extend(self.by_name.get(name).into_iter().flatten());
        for (pattern, position) in &self.by_pattern {
            if pattern.matches(name) {
                positions.push(*position);
            }
        }
        let folder = folder_of(main_file);
        for (ruled, position) in self.by_folder.get(last_part(folder)).into_iter().flatten() {
            if folder.canonicalize().is_ok_and(|real| real == *ruled) {
                positions.push(*position);
            }
        }
        positions
    }

    /// The file of the rule that prevails among those at `positions`, unless it says on.
    fn decide(&self, positions: Vec<usize>) -> Option<&Arc<Path>> {
        let prevailing = positions
            .into_iter()
            .max_by_key(|&position| (self.rules[position].0 == State::Denied, position))?;
        let (state, file) = &self.rules[prevailing];
        (*state != State::On).then_some(file)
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
