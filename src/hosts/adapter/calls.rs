//! Whether a host lets its model call kitroute's tools, and the settings that make it do so.

use std::fmt;
use std::path::{Path, PathBuf};

use super::project::Project;
use super::servers::{PROGRAM, SERVER_NAME, ServerSetup};
use crate::hosts::paths::is_user_place;
use crate::support::config_file::read_config;
use crate::support::disk;
use crate::support::edit::Edit;
use crate::support::tree::Node;

pub const LOAD_SKILLS: &str = "load_skills";

/// The only allowed tool that writes, and it only adds to kitroute's own log.
pub const REPORT_OUTCOME: &str = "report_outcome";

pub trait Calls {
    /// What lets the model call the allowed tools without a question, and no other tool.
    fn allow(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Permission;

    /// The first reason why the model could not load or open a skill. A tool that needs a question
    /// counts as refused, since a session without a person denies it.
    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle>;
}

#[derive(Default)]
pub struct Permission {
    /// Each after the name of the tool that it allows.
    pub edits: Vec<(String, Edit)>,
    /// What the plan must say, because the edits do not show it.
    pub note: Option<String>,
}

/// Why a host would refuse its model's call.
#[derive(Debug)]
pub struct Obstacle {
    /// A clause, which names the file if there is one.
    pub cause: String,
    /// What the user can do about it, as a clause.
    pub fix: String,
}

impl Obstacle {
    /// One that `init` removes.
    pub fn until_init(project: &Project<'_>, cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            fix: format!("run `kitroute init --host {}`", project.host_name),
        }
    }

    /// The setting `key` in `file` is in the way. `effect` says how, as in "denies the server".
    pub fn setting(file: &Path, key: &str, effect: &str) -> Self {
        Self {
            cause: format!("{}: `{key}` {effect}", file.display()),
            fix: "change that setting".to_owned(),
        }
    }

    pub fn unregistered(project: &Project<'_>) -> Self {
        Self::until_init(project, "the server is not registered")
    }

    pub fn untrusted(project: &Project<'_>) -> Self {
        let title = &project.table.title;
        Self {
            cause: format!("{title} does not trust this folder, so it does not start the server"),
            fix: format!("start {title} here, and trust the folder"),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.fix)
    }
}

/// One of a host's files of settings. A file that does not exist has no keys.
pub struct Config {
    pub file: PathBuf,
    pub keys: Node,
}

impl Config {
    pub fn read(file: PathBuf) -> Result<Self, Obstacle> {
        match read_config(&file) {
            Ok(keys) => Ok(Self { file, keys }),
            Err(finding) => Err(Obstacle {
                cause: finding.to_string(),
                fix: "correct that file".to_owned(),
            }),
        }
    }

    pub fn read_all(
        project: &Project<'_>,
        places: &[impl AsRef<str>],
    ) -> Result<Vec<Self>, Obstacle> {
        let files = project.locate_all(places);
        files.into_iter().map(Self::read).collect()
    }

    /// Whether the list at the dotted `key` holds `item`.
    pub fn lists(&self, key: &str, item: &str) -> bool {
        lists(self.keys.path(key), item)
    }
}

pub fn lists(list: &Node, item: &str) -> bool {
    list.texts().any(|(_, text)| text == item)
}

/// Fails if the list at `key`, in any of `configs`, holds the name of the server.
pub fn ensure_unlisted(configs: &[Config], key: &str, server: &str) -> Result<(), Obstacle> {
    match configs.iter().find(|config| config.lists(key, server)) {
        Some(config) => Err(Obstacle::setting(&config.file, key, SWITCHES_OFF)),
        None => Ok(()),
    }
}

/// Fails if the server's entry has `enabled` set to false. The first of `configs` that has the flag
/// decides.
pub fn ensure_enabled<'a>(
    project: &Project<'_>,
    configs: impl IntoIterator<Item = &'a Config>,
    server: &str,
) -> Result<(), Obstacle> {
    for config in configs {
        let entry = config.keys.get(&project.table.servers_key).get(server);
        match entry.get("enabled").flag() {
            Some(true) => break,
            Some(false) => return Err(Obstacle::setting(&config.file, "enabled", SWITCHES_OFF)),
            None => {}
        }
    }
    Ok(())
}

/// The effect of a setting with which the server does not start.
pub const SWITCHES_OFF: &str = "switches kitroute's server off";

/// The tools without which a model cannot reach a skill.
pub fn needed_tools(project: &Project<'_>) -> [&'static str; 2] {
    [LOAD_SKILLS, &project.table.opening_tool]
}

/// Whether `key`, a plugin's `name@marketplace`, is kitroute's own plugin.
pub fn is_own_plugin(key: &str) -> bool {
    key.split('@').next() == Some(SERVER_NAME)
}

/// kitroute's server, in one of a host's configs.
pub struct OwnEntry {
    pub file: PathBuf,
    /// It is in the user's folders, and not in the project.
    pub is_users: bool,
    /// A user who registers the server by hand may choose any name.
    pub name: String,
    pub keys: Node,
}

impl OwnEntry {
    /// The entry among `servers`, which is a table in `file`.
    pub fn among(servers: &Node, file: &Path, is_users: bool) -> Option<Self> {
        let (name, keys) = servers.entries().rfind(|(name, entry)| {
            let program = entry.get("command").texts().next();
            let stem = program.and_then(|(_, path)| Path::new(path).file_stem());
            let is_defined = program.is_some() || entry.has("url");
            stem == Some(PROGRAM.as_ref()) || (*name == SERVER_NAME && is_defined)
        })?;
        Some(Self {
            file: file.to_owned(),
            is_users,
            name: name.to_owned(),
            keys: keys.clone(),
        })
    }

    /// The entry in each of the host's configs that has one, the project's first.
    pub fn all(project: &Project<'_>) -> Result<Vec<Self>, Obstacle> {
        let mut entries = Vec::new();
        for place in &project.table.servers {
            let Some(file) = project.locate(place) else {
                continue;
            };
            let config = Config::read(file)?;
            let servers = config.keys.get(&project.table.servers_key);
            entries.extend(Self::among(servers, &config.file, is_user_place(place)));
        }
        Ok(entries)
    }

    /// The entry that counts in a host that prefers the project's.
    pub fn first(project: &Project<'_>) -> Result<Self, Obstacle> {
        let first = Self::all(project)?.into_iter().next();
        first.ok_or_else(|| Obstacle::unregistered(project))
    }

    /// The value of one of the server's flags.
    pub fn flag(&self, flag: &str) -> Option<&str> {
        // One host gives the command and its arguments as one list.
        let command = self.keys.get("command").texts();
        let mut words = command.chain(self.keys.get("args").texts());
        while let Some((_, word)) = words.next() {
            if word == flag {
                return words.next().map(|(_, value)| value);
            }
            if let Some((name, value)) = word.split_once('=')
                && name == flag
            {
                return Some(value);
            }
        }
        None
    }

    /// Fails if the server is started without the tools that serve skills.
    pub fn ensure_serves_skills(&self) -> Result<(), Obstacle> {
        if ServerSetup::has_core(self.flag("--tools")) {
            return Ok(());
        }
        let effect = "leaves out the set `core`";
        Err(Obstacle::setting(&self.file, "--tools", effect))
    }

    /// Fails if the entry has a list at `key` that lacks `tool`.
    pub fn ensure_included(&self, key: &str, tool: &str) -> Result<(), Obstacle> {
        let list = self.keys.get(key);
        if list.is_null() || lists(list, tool) || lists(list, "*") {
            return Ok(());
        }
        let effect = format!("leaves out {tool}");
        Err(Obstacle::setting(&self.file, key, &effect))
    }

    /// Fails if the entry's list at `key` holds `tool`.
    pub fn ensure_not_excluded(&self, key: &str, tool: &str) -> Result<(), Obstacle> {
        if lists(self.keys.get(key), tool) {
            let effect = format!("leaves out {tool}");
            return Err(Obstacle::setting(&self.file, key, &effect));
        }
        Ok(())
    }
}

/// The calls of a host that keeps its permissions in no file, and asks the user itself.
pub struct AskedByHost;

impl Calls for AskedByHost {
    fn allow(&self, _: &Project<'_>, _: &ServerSetup<'_>) -> Permission {
        Permission::default()
    }

    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle> {
        OwnEntry::first(project)?.ensure_serves_skills()
    }
}

/// Whether `repo` is `folder` or lies within it. A folder that is gone holds nothing.
pub fn is_within(repo: &Path, folder: &Path) -> bool {
    disk::canonical(folder).is_ok_and(|folder| repo.starts_with(folder))
}

/// Whether `written`, a path in a host's settings, leads to the canonical `folder`.
pub fn is_same_folder(written: &str, folder: &Path) -> bool {
    disk::canonical(written).is_ok_and(|path| path == folder)
}
