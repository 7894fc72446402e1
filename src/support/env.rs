//! What the process knows of its surroundings. Only `main` reads the real environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::error::Hinted;

/// The working folder and the variables that a run sees.
#[derive(Clone)]
pub struct Env {
    cwd: PathBuf,
    vars: BTreeMap<String, OsString>,
}

impl Env {
    /// `vars` names the user's folders (`HOME`, `XDG_*`) and holds any `KITROUTE_*` settings.
    pub fn new(cwd: PathBuf, vars: impl IntoIterator<Item = (OsString, OsString)>) -> Self {
        let vars = vars
            .into_iter()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value)));
        Self {
            cwd,
            vars: vars.filter(|(_, value)| !value.is_empty()).collect(),
        }
    }

    pub(crate) fn cwd(&self) -> &Path {
        &self.cwd
    }

    pub(crate) fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name)?.to_str()
    }

    /// A variable that names a folder. A relative one is void, as the XDG specification has it.
    pub(crate) fn folder(&self, name: &str) -> Option<PathBuf> {
        Some(PathBuf::from(self.vars.get(name)?)).filter(|path| path.is_absolute())
    }

    pub(crate) fn home(&self) -> Option<PathBuf> {
        self.folder("HOME").or_else(|| self.folder("USERPROFILE"))
    }

    pub(crate) fn config_dir(&self) -> Option<PathBuf> {
        self.own_dir("XDG_CONFIG_HOME", ".config")
    }

    pub(crate) fn data_dir(&self) -> Option<PathBuf> {
        self.own_dir("XDG_DATA_HOME", ".local/share")
    }

    pub(crate) fn cache_dir(&self) -> Option<PathBuf> {
        self.own_dir("XDG_CACHE_HOME", ".cache")
    }

    pub(crate) fn state_dir(&self) -> Option<PathBuf> {
        self.own_dir("XDG_STATE_HOME", ".local/state")
    }

    pub(crate) fn in_folder(self, folder: &Path) -> Self {
        Self {
            cwd: self.cwd.join(folder),
            ..self
        }
    }

    /// Only in the absolute folders of `PATH`, so that a repository cannot supply the program.
    pub(crate) fn find_program(&self, name: &str) -> Option<PathBuf> {
        let folders =
            std::env::split_paths(self.vars.get("PATH")?).filter(|folder| folder.is_absolute());
        let endings: &[&str] = if cfg!(windows) {
            &[".exe", ".cmd"]
        } else {
            &[""]
        };
        folders
            .flat_map(|folder| {
                endings
                    .iter()
                    .map(move |ending| folder.join(format!("{name}{ending}")))
            })
            .find(|path| path.is_file())
    }

    /// A command for `program`, a path or a name on `PATH`, which sees this environment and no other.
    pub(crate) fn command(&self, program: &str) -> anyhow::Result<std::process::Command> {
        let path = if program.contains(['/', '\\']) {
            Some(self.cwd.join(program))
        } else {
            self.find_program(program)
        };
        let path = path.ok_or_else(|| {
            anyhow::anyhow!(Hinted::new(
                format!("`{program}` is not on PATH"),
                "install it first"
            ))
        })?;
        let mut command = std::process::Command::new(path);
        command.env_clear().envs(&self.vars);
        Ok(command)
    }

    fn own_dir(&self, variable: &str, under_home: &str) -> Option<PathBuf> {
        Some(
            self.folder(variable)
                .or_else(|| Some(self.home()?.join(under_home)))?
                .join("kitroute"),
        )
    }

    /// `path` as an absolute one: `~` is the home folder, and the rest is relative to `base`.
    pub(crate) fn resolve(&self, base: &Path, path: &Path) -> PathBuf {
        let joined = match (path.strip_prefix("~"), self.home()) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(path),
        };
        joined.components().collect()
    }

    /// The time, in whole seconds. `SOURCE_DATE_EPOCH` fixes it.
    pub(crate) fn now(&self) -> jiff::Timestamp {
        let fixed = self
            .var("SOURCE_DATE_EPOCH")
            .and_then(|seconds| seconds.parse().ok());
        let seconds = fixed.unwrap_or_else(|| jiff::Timestamp::now().as_second());
        jiff::Timestamp::from_second(seconds).unwrap_or_default()
    }
}
