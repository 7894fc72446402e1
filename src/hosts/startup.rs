//! How a host starts or reaches a server: the command, the working folder and the environment.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::host::Host;
use super::references::Filler;
use super::server_entry::ServerEntry;
use super::server_rules::StartRules;
use crate::support::env::Env;

/// A variable with one of these in its name is taken to hold a secret.
const SECRET_NAME_PARTS: [&str; 6] = ["TOKEN", "SECRET", "PASSW", "KEY", "AUTH", "CREDENTIAL"];

/// No program runs on Windows without these, so every host passes them on.
const WINDOWS_VARIABLES: [&str; 9] = [
    "APPDATA",
    "COMSPEC",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERPROFILE",
];

/// Where an entry is written.
pub struct EntryPlace<'a> {
    pub file: &'a Path,
    /// It is in one of the user's own configs.
    pub is_users: bool,
    /// The folder of the plugin that brings it.
    pub plugin: Option<&'a Path>,
}

/// An entry with its variables filled in.
pub struct Startup {
    pub endpoint: Endpoint,
    /// The values in it that may be secrets, which no message may repeat.
    pub secrets: Vec<String>,
}

pub enum Endpoint {
    Program {
        command: String,
        args: Vec<String>,
        /// Its variables and its working folder.
        env: Env,
    },
    Remote(Remote),
}

pub struct Remote {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub is_sse: bool,
    /// The variables that say which proxy to use.
    pub env: Env,
}

impl Host {
    /// What this host would do with `entry`, in a session that the user starts in `repo` with `env`.
    pub fn startup(
        self,
        entry: &ServerEntry,
        place: &EntryPlace<'_>,
        env: &Env,
        repo: &Path,
    ) -> Result<Startup> {
        let rules = &self.table().server_start;
        let own_variables = self.own_variables(place, repo);
        let mut known = env.clone();
        for &(name, folder) in &own_variables {
            known = known.with_var(name, folder);
        }
        let mut filler = Filler {
            syntax: rules.references,
            env: &known,
            repo,
            file: place.file,
            values: Vec::new(),
        };

        let endpoint = match (&entry.url, &entry.command) {
            (Some(url), _) => Endpoint::Remote(remote(url, entry, &mut filler)?),
            (None, Some(command)) => {
                let mut passed = rules.passed(env, entry);
                for (name, folder) in own_variables {
                    passed = passed.with_var(name, folder);
                }
                let folder = rules.working_folder(entry, place, &mut filler)?;
                program(command, entry, passed.in_folder(&folder), &mut filler)?
            }
            (None, None) => bail!("it has no `command` and no `url`"),
        };
        let mut secrets = filler.values;
        secrets.extend(entry.env.iter().map(|(_, value)| value.clone()));
        secrets.extend(entry.headers.iter().map(|(_, value)| value.clone()));
        for (name, value) in env.vars() {
            if is_secret_name(name) {
                secrets.push(value.to_owned());
            }
        }
        // A message that names no folder is of little use.
        secrets.retain(|value| !Path::new(value).is_dir());
        Ok(Startup { endpoint, secrets })
    }

    /// The variables that the host itself sets, each of which names a folder.
    fn own_variables<'a>(
        self,
        place: &EntryPlace<'a>,
        repo: &'a Path,
    ) -> Vec<(&'static str, &'a Path)> {
        let table = self.table();
        let mut variables = Vec::new();
        if let Some(name) = &table.server_start.project_variable {
            variables.push((name.as_str(), repo));
        }
        if let Some(plugin) = place.plugin {
            for name in &table.plugin_folder_variables {
                variables.push((name.as_str(), plugin));
            }
        }
        variables
    }
}

impl StartRules {
    /// Those of the user's variables that reach the server.
    fn passed(&self, env: &Env, entry: &ServerEntry) -> Env {
        env.clone().with_only(|name| {
            let is_needed = env.is_windows() && WINDOWS_VARIABLES.contains(&name);
            let is_named = entry.passed_variables.iter().any(|passed| passed == name);
            is_needed || is_named || self.passes(name)
        })
    }

    fn passes(&self, name: &str) -> bool {
        match &self.passes_only {
            Some(names) => names.iter().any(|passed| passed == name),
            None => !(self.withholds_secrets && is_secret_name(name)),
        }
    }

    fn working_folder(
        &self,
        entry: &ServerEntry,
        place: &EntryPlace<'_>,
        filler: &mut Filler<'_>,
    ) -> Result<PathBuf> {
        if let Some(written) = &entry.folder {
            let folder = filler.fill(written)?;
            let base = place.plugin.unwrap_or(filler.repo);
            return Ok(filler.env.resolve(base, Path::new(&folder)));
        }
        Ok(match filler.env.home() {
            Some(home) if self.users_start_at_home && place.is_users => home,
            _ => filler.repo.to_owned(),
        })
    }
}

fn program(
    command: &str,
    entry: &ServerEntry,
    mut env: Env,
    filler: &mut Filler<'_>,
) -> Result<Endpoint> {
    for (name, written) in &entry.env {
        env = env.with_var(name, filler.fill(written)?);
    }
    let mut args = Vec::new();
    for written in &entry.args {
        args.push(filler.fill(written)?);
    }
    let command = filler.fill(command)?;
    Ok(Endpoint::Program { command, args, env })
}

fn remote(url: &str, entry: &ServerEntry, filler: &mut Filler<'_>) -> Result<Remote> {
    let mut headers = Vec::new();
    for (name, written) in &entry.headers {
        headers.push((name.clone(), filler.fill(written)?));
    }
    for (name, variable) in &entry.header_variables {
        if let Some(value) = filler.env.var(variable) {
            filler.values.push(value.to_owned());
            headers.push((name.clone(), value.to_owned()));
        }
    }
    if let Some(variable) = &entry.bearer_variable {
        let Some(token) = filler.env.var(variable) else {
            bail!("it needs the variable {variable}, which is not set");
        };
        filler.values.push(token.to_owned());
        headers.push(("Authorization".to_owned(), format!("Bearer {token}")));
    }
    Ok(Remote {
        url: filler.fill(url)?,
        headers,
        is_sse: entry.is_sse,
        env: filler.env.clone(),
    })
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_uppercase();
    SECRET_NAME_PARTS.iter().any(|part| name.contains(part))
}
