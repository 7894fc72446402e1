//! Compares the lock files with what is in the project. It uses no network.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::{self, Host};
use crate::install::batch::Failure;
use crate::install::known::{copies_in_project, known_installs, main_files};
use crate::install::places::project_folders;
use crate::records::apm;
use crate::records::foreign::{self, Foreign};
use crate::records::helpers_lock::{self, CheckedEntry, HelpersLock, Locked};
use crate::records::installs::{Install, Installs, whole_helper};
use crate::source::origin::Origin;
use crate::support::ids::HelperId;

#[derive(Default, Serialize)]
pub struct Differences {
    pub results: Vec<Difference>,
    /// How many helpers are as a lock has them.
    pub matching: usize,
    /// The entries and the files that could not be understood.
    pub failures: Vec<Failure>,
}

#[derive(Serialize)]
pub struct Difference {
    pub id: HelperId,
    pub state: State,
    /// The file that names it.
    pub lock: &'static str,
    #[serde(skip)]
    pub(super) remedy: Remedy,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Missing,
    /// What is installed is unedited, but the lock has another version.
    OtherVersion,
    Edited,
    /// One of the person's hosts does not see it.
    Unlinked,
    /// It was installed from the lock, which no longer has it.
    Dropped,
}

/// What `sync` does about a difference.
pub(super) enum Remedy {
    Fetch(Box<Download>),
    Link(Box<Install>, Vec<Host>),
    Remove(Box<Install>),
    /// It is left as it is, with these words.
    Leave(String),
    /// The same, but the lock asks for a change.
    Refuse(String),
}

/// A helper to fetch.
pub(super) struct Download {
    pub kind: Kind,
    pub slug: String,
    pub origin: Origin,
    pub verification: Verification,
    pub hosts: Vec<Host>,
}

/// How a fetched helper is known to be the locked one.
pub(super) enum Verification {
    /// By the hash in `helpers.lock`.
    Hash(String),
    /// By the hash in `skills-lock.json`, which pins no commit.
    SkillsHash(Box<Foreign>),
    /// By the commit in `apm.lock.yaml`.
    Commit,
}

/// `hosts` are those that are to see the helpers. With none, those on this machine are.
pub fn differences(context: &Context, hosts: &[Host]) -> Result<Differences> {
    let lock = HelpersLock::read(&context.repo)?;
    let installs = known_installs(context)?;
    let mut comparer = Comparer {
        context,
        hosts: hosts.to_vec(),
        found: Differences::default(),
    };
    if hosts.is_empty() {
        comparer.hosts.extend(hosts::found(&context.env));
    }
    for (id, locked) in &lock.helpers {
        if let Err(error) = comparer.compare_locked(id, locked, &installs) {
            comparer.fail(id, error);
        }
    }
    for install in installs.visible(&context.repo) {
        if install.is_shared && !lock.helpers.contains_key(&install.id) {
            comparer.note_dropped(install, &lock)?;
        }
    }
    comparer.compare_skills_lock(&lock);
    comparer.compare_apm_lock(&lock);
    Ok(comparer.found)
}

struct Comparer<'a> {
    context: &'a Context,
    hosts: Vec<Host>,
    found: Differences,
}

impl Comparer<'_> {
    fn compare_locked(&mut self, id: &HelperId, locked: &Locked, known: &Installs) -> Result<()> {
        let entry = locked.checked(id)?;
        let install = known.in_project(&self.context.repo, id);
        let install = install.filter(|install| install.path.exists());
        let found = if entry.kind == Kind::Mcp {
            server_difference(&entry, locked, install)
        } else {
            self.files_difference(entry, locked, install)?
        };
        match found {
            Some((state, remedy)) => self.add(id.clone(), state, helpers_lock::FILE, remedy),
            None => self.found.matching += 1,
        }
        Ok(())
    }

    fn files_difference(
        &self,
        entry: CheckedEntry,
        locked: &Locked,
        install: Option<&Install>,
    ) -> Result<Option<(State, Remedy)>> {
        let Some(install) = install else {
            return Ok(Some((State::Missing, self.fetch_locked(entry, locked))));
        };
        let is_edited = !install.edits()?.is_empty();
        let is_other_version = install.hash != locked.hash;
        if is_edited && is_other_version {
            let cause = "the lock has another version, but this one has local edits, and stays";
            return Ok(Some((State::Edited, Remedy::Refuse(cause.to_owned()))));
        }
        if is_other_version {
            return Ok(Some((
                State::OtherVersion,
                self.fetch_locked(entry, locked),
            )));
        }
        if is_edited {
            let remedy = Remedy::Leave("it has local edits, which stay".to_owned());
            return Ok(Some((State::Edited, remedy)));
        }
        let mut unlinked = self.hosts.clone();
        unlinked.retain(|&host| {
            let places = main_files(self.context, host, entry.kind, &entry.slug);
            let folders = project_folders(self.context, host, entry.kind);
            let has_copy = folders
                .iter()
                .any(|folder| install.path.starts_with(folder));
            !places.is_empty() && !has_copy && !places.iter().any(|place| place.exists())
        });
        if unlinked.is_empty() {
            return Ok(None);
        }
        let remedy = Remedy::Link(Box::new(install.clone()), unlinked);
        Ok(Some((State::Unlinked, remedy)))
    }

    fn fetch_locked(&self, entry: CheckedEntry, locked: &Locked) -> Remedy {
        let mut hosts = self.hosts.clone();
        // A committed link leads to the folder of one of the lock's hosts, so that must be filled.
        let has_link = Host::all()
            .flat_map(|host| main_files(self.context, host, entry.kind, &entry.slug))
            .any(|path| whole_helper(entry.kind, &path).is_symlink());
        if hosts.is_empty() || has_link {
            hosts.extend(locked.hosts());
        }
        Remedy::Fetch(Box::new(Download {
            kind: entry.kind,
            slug: entry.slug,
            origin: entry.origin,
            verification: Verification::Hash(locked.hash.clone()),
            hosts,
        }))
    }

    /// With no lock at all, as on an older branch, nothing is removed.
    fn note_dropped(&mut self, install: &Install, lock: &HelpersLock) -> Result<()> {
        let id = &install.id;
        let remedy = if !install.edits()?.is_empty() {
            Remedy::Leave("it has local edits, and stays".to_owned())
        } else if lock.exists && install.kind != Kind::Mcp {
            Remedy::Remove(Box::new(install.clone()))
        } else {
            Remedy::Leave(format!("`kitroute remove {id}` takes it out"))
        };
        self.add(id.clone(), State::Dropped, helpers_lock::FILE, remedy);
        Ok(())
    }

    fn compare_skills_lock(&mut self, own_lock: &HelpersLock) {
        match foreign::project_lock(&self.context.env, &self.context.repo) {
            Ok(entries) => {
                for (slug, entry) in entries {
                    let origin = entry.restorable_origin(&self.context.repo);
                    let verification = Verification::SkillsHash(Box::new(entry));
                    self.compare_foreign(own_lock, Kind::Skill, slug, origin, verification);
                }
            }
            Err(error) => self.fail(foreign::PROJECT_LOCK, error),
        }
    }

    fn compare_apm_lock(&mut self, own_lock: &HelpersLock) {
        match apm::read(&self.context.repo) {
            Ok(helpers) => {
                for apm::Deployed { kind, slug, origin } in helpers.into_values() {
                    self.compare_foreign(own_lock, kind, slug, origin, Verification::Commit);
                }
            }
            Err(error) => self.fail(apm::FILE, error),
        }
    }

    /// Other installers rewrite files, so all that can be told of their helpers is whether they are
    /// there.
    fn compare_foreign(
        &mut self,
        own_lock: &HelpersLock,
        kind: Kind,
        slug: String,
        origin: Option<Origin>,
        verification: Verification,
    ) {
        let id = kind.id(&slug);
        let is_known = self.found.results.iter().any(|other| other.id == id);
        if slug.is_empty() || is_known || own_lock.helpers.contains_key(&id) {
            return;
        }
        let is_linked = Host::all()
            .flat_map(|host| main_files(self.context, host, kind, &slug))
            .any(|path| path.exists());
        if is_linked || !copies_in_project(self.context, kind, &slug).is_empty() {
            self.found.matching += 1;
            return;
        }
        let lock = match verification {
            Verification::Commit => apm::FILE,
            _ => foreign::PROJECT_LOCK,
        };
        let remedy = match origin {
            Some(origin) => Remedy::Fetch(Box::new(Download {
                kind,
                slug,
                origin,
                verification,
                hosts: self.hosts.clone(),
            })),
            None => Remedy::Leave(format!("only the installer that wrote {lock} can fetch it")),
        };
        self.add(id, State::Missing, lock, remedy);
    }

    fn add(&mut self, id: HelperId, state: State, lock: &'static str, remedy: Remedy) {
        self.found.results.push(Difference {
            id,
            state,
            lock,
            remedy,
        });
    }

    fn fail(&mut self, name: impl ToString, error: anyhow::Error) {
        let name = name.to_string();
        self.found.failures.push(Failure { name, error });
    }
}

/// A server is a command that a host will run, so a lock never adds or changes one.
fn server_difference(
    entry: &CheckedEntry,
    locked: &Locked,
    install: Option<&Install>,
) -> Option<(State, Remedy)> {
    let state = match install {
        None => State::Missing,
        Some(install) if install.hash != locked.hash => State::OtherVersion,
        Some(_) => return None,
    };
    let page = entry.origin.catalog.as_deref().unwrap_or_default();
    // Only a NUL cannot be quoted, and no command line could hold one.
    let page = shlex::try_quote(page).unwrap_or_default();
    let advice = format!("a server is added only by you: `kitroute add {page}`");
    Some((state, Remedy::Leave(advice)))
}
