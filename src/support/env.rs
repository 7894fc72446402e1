//! What the process knows of its surroundings. Only `main` reads the real environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::error::Hinted;

/// How the name of a program's file ends on Windows, in the order of preference.
const WINDOWS_SUFFIXES: [&str; 3] = [".exe", ".cmd", ".bat"];

/// The working folder and the variables that a run sees.
#[derive(Clone)]
pub struct Env {
    cwd: PathBuf,
    /// On Windows the names are in upper case.
    vars: BTreeMap<String, OsString>,
    /// A field, so that Windows's rules can be tested on any system.
    is_windows: bool,
}

impl Env {
    /// `vars` names the user's folders (`HOME`, `XDG_*`) and holds any `KITROUTE_*` settings. A
    /// variable that is empty, or whose name is not Unicode, counts as not set.
    pub fn new(cwd: PathBuf, vars: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        Self::on_system(cfg!(windows), cwd, vars)
    }

    pub(crate) fn on_system(
        is_windows: bool,
        cwd: PathBuf,
        vars: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        let mut env = Self {
            cwd,
            vars: BTreeMap::new(),
            is_windows,
        };
        for (name, value) in vars {
            if let Some(name) = name.to_str()
                && !value.is_empty()
            {
                env.vars.insert(env.key(name), value);
            }
        }
        env
    }

    pub(crate) fn is_windows(&self) -> bool {
        self.is_windows
    }

    /// Windows ignores the case of a variable's name, and itself spells `PATH` as `Path`.
    fn key(&self, name: &str) -> String {
        if self.is_windows {
            name.to_ascii_uppercase()
        } else {
            name.to_owned()
        }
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
        self.vars.get(&self.key(name))?.to_str()
    }

    /// The folder that a variable names. A relative path is ignored, as the XDG specification asks.
    pub(crate) fn folder(&self, name: &str) -> Option<PathBuf> {
        let path = Path::new(self.vars.get(&self.key(name))?);
        path.is_absolute().then(|| path.to_owned())
    }

    /// On Windows the hosts go by `USERPROFILE`, even where a shell or an employer sets `HOME`.
    pub(crate) fn home(&self) -> Option<PathBuf> {
        let mut names = ["HOME", "USERPROFILE"];
        if self.is_windows {
            names.reverse();
        }
        names.iter().find_map(|name| self.folder(name))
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
        self.vars.insert(self.key(name), value.into());
        self
    }

    pub(crate) fn without_var(mut self, name: &str) -> Self {
        self.vars.remove(&self.key(name));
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

    /// The folders of `PATH`, but for the relative ones, through which a repository could supply a
    /// program.
    pub(crate) fn program_folders(&self) -> Vec<PathBuf> {
        let Some(path) = self.vars.get("PATH") else {
            return Vec::new();
        };
        let folders = std::env::split_paths(path);
        folders.filter(|folder| folder.is_absolute()).collect()
    }

    pub(crate) fn find_program(&self, name: &str) -> Option<PathBuf> {
        let files = self.file_names(name);
        for folder in self.program_folders() {
            for file in &files {
                let path = folder.join(file);
                if path.is_file() {
                    return Some(path);
                }
            }
        }
        None
    }

    /// What a program's file may be called. On Windows one with no suffix, as npm puts beside
    /// `npx.cmd`, is a script for Unix shells.
    fn file_names(&self, program: &str) -> Vec<String> {
        let lower = program.to_ascii_lowercase();
        if !self.is_windows || WINDOWS_SUFFIXES.iter().any(|end| lower.ends_with(end)) {
            return vec![program.to_owned()];
        }
        Vec::from(WINDOWS_SUFFIXES.map(|suffix| format!("{program}{suffix}")))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::disk::{self, Access};

    fn env(is_windows: bool, folders: &[(&str, &Path)]) -> Env {
        let vars = folders
            .iter()
            .map(|(name, path)| (name.into(), path.into()));
        Env::on_system(is_windows, PathBuf::new(), vars)
    }

    #[test]
    fn windows_finds_a_program_through_path_in_any_case_and_by_its_suffix() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        for file in ["git.exe", "npx", "npx.cmd", "old.bat"] {
            let file = disk::trusted(folder.join(file));
            file.write(b"", Access::Cache).unwrap();
        }
        let windows = env(true, &[("Path", folder)]);
        for (name, file) in [
            ("git", "git.exe"),
            ("git.exe", "git.exe"),
            ("npx", "npx.cmd"),
            ("old", "old.bat"),
        ] {
            assert_eq!(windows.find_program(name), Some(folder.join(file)));
        }
        assert_eq!(env(false, &[("Path", folder)]).find_program("npx"), None);
    }

    #[test]
    fn windows_has_one_variable_for_every_spelling_of_a_name() {
        let windows = env(true, &[("Path", Path::new("old"))]).with_var("path", "new");
        assert_eq!(Vec::from_iter(windows.vars()), [("PATH", "new")]);
        assert_eq!(windows.var("Path"), Some("new"));
        assert_eq!(windows.without_var("pAth").var("PATH"), None);
    }

    #[test]
    fn each_system_prefers_its_own_name_for_the_home_folder() {
        let home = std::env::temp_dir().join("home");
        let profile = std::env::temp_dir().join("profile");
        let both = [("HOME", home.as_path()), ("USERPROFILE", profile.as_path())];
        assert_eq!(env(false, &both).home().as_ref(), Some(&home));
        assert_eq!(env(true, &both).home().as_ref(), Some(&profile));
        assert_eq!(env(true, &both[..1]).home().as_ref(), Some(&home));
    }
}
