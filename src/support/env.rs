//! What the process knows of its surroundings. Only `main` reads the real environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::error::Hinted;

/// What may follow a program's name in the name of its file.
const PROGRAM_SUFFIXES: &[&str] = if cfg!(windows) {
    &[".exe", ".cmd"]
} else {
    &[""]
};

/// The working folder and the variables that a run sees.
#[derive(Clone)]
pub struct Env {
    cwd: PathBuf,
    vars: BTreeMap<String, OsString>,
}

impl Env {
    /// `vars` names the user's folders (`HOME`, `XDG_*`) and holds any `KITROUTE_*` settings. A
    /// variable that is empty, or whose name is not Unicode, counts as not set.
    pub fn new(cwd: PathBuf, vars: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let vars = vars
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
            .collect();
        Self { cwd, vars }
    }

    pub(crate) fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The same environment with `folder` as its working folder.
    pub(crate) fn in_folder(self, folder: &Path) -> Self {
        Self {
            cwd: self.cwd.join(folder),
            ..self
        }
    }

    pub(crate) fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name)?.to_str()
    }

    /// The folder that a variable names. A relative path is ignored, as the XDG specification asks.
    pub(crate) fn folder(&self, name: &str) -> Option<PathBuf> {
        let path = Path::new(self.vars.get(name)?);
        path.is_absolute().then(|| path.to_owned())
    }

    pub(crate) fn home(&self) -> Option<PathBuf> {
        self.folder("HOME").or_else(|| self.folder("USERPROFILE"))
    }

    pub(crate) fn config_dir(&self) -> Option<PathBuf> {
        self.xdg_dir("XDG_CONFIG_HOME", ".config")
    }

    pub(crate) fn data_dir(&self) -> Option<PathBuf> {
        self.xdg_dir("XDG_DATA_HOME", ".local/share")
    }

    pub(crate) fn cache_dir(&self) -> Option<PathBuf> {
        self.xdg_dir("XDG_CACHE_HOME", ".cache")
    }

    pub(crate) fn state_dir(&self) -> Option<PathBuf> {
        self.xdg_dir("XDG_STATE_HOME", ".local/state")
    }

    /// kitroute's folder within the one that `variable` names, or else within `under_home`.
    fn xdg_dir(&self, variable: &str, under_home: &str) -> Option<PathBuf> {
        let base = match self.folder(variable) {
            Some(folder) => folder,
            None => self.home()?.join(under_home),
        };
        Some(base.join("kitroute"))
    }

    /// Makes `path` absolute: `~` is the home folder, and any other path is relative to `base`.
    pub(crate) fn resolve(&self, base: &Path, path: &Path) -> PathBuf {
        let joined = if let Ok(rest) = path.strip_prefix("~")
            && let Some(home) = self.home()
        {
            home.join(rest)
        } else {
            base.join(path)
        };
        joined.components().collect()
    }

    /// This environment with one more variable, for a program that is about to be run.
    pub(crate) fn with_var(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.vars.insert(name.into(), value.into());
        self
    }

    pub(crate) fn without_var(mut self, name: &str) -> Self {
        self.vars.remove(name);
        self
    }

    /// This environment with only the variables whose names are wanted.
    pub(crate) fn with_only(mut self, is_wanted: impl Fn(&str) -> bool) -> Self {
        self.vars.retain(|name, _| is_wanted(name));
        self
    }

    /// Each variable whose value is text, with that value.
    pub(crate) fn vars(&self) -> impl Iterator<Item = (&str, &str)> {
        let vars = self.vars.iter();
        vars.filter_map(|(name, value)| Some((name.as_str(), value.to_str()?)))
    }

    /// Looks only in the absolute folders of `PATH`, so that a repository cannot supply the
    /// program.
    pub(crate) fn find_program(&self, name: &str) -> Option<PathBuf> {
        let folders = std::env::split_paths(self.vars.get("PATH")?);
        for folder in folders.filter(|folder| folder.is_absolute()) {
            for suffix in PROGRAM_SUFFIXES {
                let path = folder.join(format!("{name}{suffix}"));
                if path.is_file() {
                    return Some(path);
                }
            }
        }
        None
    }

    /// A command that sees this environment and no other. `program` is a path or a name on `PATH`.
    pub(crate) fn command(&self, program: &str) -> Result<Command> {
        let path = if program.contains(['/', '\\']) {
            self.cwd.join(program)
        } else if let Some(path) = self.find_program(program) {
            path
        } else {
            bail!(Hinted::new(
                format!("`{program}` is not on PATH"),
                "install it first"
            ));
        };
        let mut command = Command::new(path);
        command.env_clear().envs(&self.vars);
        Ok(command)
    }

    /// The time, in whole seconds. Tests fix it with `KITROUTE_TEST_CLOCK`.
    pub(crate) fn now(&self) -> Timestamp {
        self.time_in("KITROUTE_TEST_CLOCK").unwrap_or_else(|| {
            Timestamp::from_second(Timestamp::now().as_second()).unwrap_or(Timestamp::UNIX_EPOCH)
        })
    }

    /// The time with which a report is marked. `SOURCE_DATE_EPOCH` fixes this and nothing else,
    /// since a Nix shell exports a date in 1980 to everything that runs in it.
    pub(crate) fn generated_at(&self) -> Timestamp {
        self.time_in("SOURCE_DATE_EPOCH")
            .unwrap_or_else(|| self.now())
    }

    /// The time that a variable gives in seconds. A number out of range gives the start of 1970.
    fn time_in(&self, variable: &str) -> Option<Timestamp> {
        let seconds = self.var(variable)?.parse().ok()?;
        Some(Timestamp::from_second(seconds).unwrap_or(Timestamp::UNIX_EPOCH))
    }
}
