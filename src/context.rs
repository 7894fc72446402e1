//! What one call works in: the environment, the repository, the settings, the cache, the records
//! and the findings so far.
//!
//! A context lasts for one command or one MCP call, so every call sees the files as they are now.
//! It holds no use case: those are functions in their features' folders.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result, bail, ensure};

use crate::config::Settings;
use crate::hosts::{self, Host};
use crate::records::changes::{Record, RecordFile};
use crate::records::events::{self, EventLog, Unwritten};
use crate::records::installs::Installs;
use crate::records::moves;
use crate::source::Fetcher;
use crate::support::cache::{Cache, Progress};
use crate::support::env::Env;
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};
use crate::support::transaction::{self, Settled, Transaction};
use crate::support::{disk, git_folder, text};
use crate::technology::Technologies;

/// An error quotes at most this many characters of a path that an agent gave.
const SHOWN_PATH_CHARACTERS: usize = 200;

/// `doctor` sets this for the server that it tries, whose events are then not written.
pub const PROBE_VARIABLE: &str = "KITROUTE_PROBE";

/// Where to look, as the user gave it.
#[derive(Clone, Debug, Default)]
pub struct Locations {
    /// None for the enclosing git work tree, else the current folder.
    pub repo: Option<PathBuf>,
    pub skills_dirs: Vec<PathBuf>,
    pub wiki_dirs: Vec<PathBuf>,
}

pub struct Context {
    pub env: Env,
    /// The repository's canonical path.
    pub repo: PathBuf,
    /// The working folder within the repository; empty at its root or outside it.
    pub focus: String,
    pub settings: Settings,
    pub cache: Cache,
    /// The caller is another person, over HTTP. The repository says nothing about their tasks, and
    /// its paths are not theirs to see.
    pub is_shared: bool,
    /// The process outlives this call, so work can go on in the background.
    #[cfg_attr(not(feature = "embeddings"), allow(dead_code))]
    pub is_server: bool,
    /// The name of the client that is calling.
    pub agent: String,
    /// The host that is calling. None on the command line, and for any other client.
    pub host: Option<Host>,
    /// The events that could not be written. A server hands the same ones to each of its calls.
    pub unwritten: Arc<Unwritten>,
    findings: Mutex<BTreeSet<Finding>>,
}

impl Context {
    pub fn open(env: &Env, locations: &Locations, progress: Progress) -> Result<Self> {
        let context = Self::with_rules(env, locations, progress, Technologies::shipped)?;
        if let Ok(folder) = context.data_folder() {
            context.recover(&folder);
            if let Err(error) = moves::follow(&folder, &context.repo) {
                let message = format!("not checked for a move: {}", error::inline(&error));
                context.report([Finding::new(Code::Unreadable, &context.repo, message)]);
            }
        }
        Ok(context)
    }

    /// Settles what a run that was killed has left, and says so.
    fn recover(&self, data_folder: &Path) {
        let message = match transaction::recover(data_folder) {
            Ok(None) => return,
            Ok(Some(Settled::Finished)) => {
                "an earlier run was interrupted; its change is now complete".to_owned()
            }
            Ok(Some(Settled::TakenBack)) => {
                "an earlier run was interrupted; its change was taken back".to_owned()
            }
            Err(error) => error::inline(&error),
        };
        self.report([Finding::new(Code::Interrupted, data_folder, message)]);
    }

    /// Opens quickly, by loading only the names of the technologies. Such a context cannot scan.
    pub fn open_for_prompt(env: &Env, locations: &Locations) -> Result<Self> {
        Self::with_rules(
            env,
            locations,
            Arc::new(|_, _, _| {}),
            Technologies::names_only,
        )
    }

    fn with_rules(
        env: &Env,
        locations: &Locations,
        progress: Progress,
        rules: fn() -> Technologies,
    ) -> Result<Self> {
        let cwd = disk::canonical(env.cwd()).unwrap_or_else(|_| env.cwd().to_owned());
        let repo = match &locations.repo {
            Some(given) => given,
            None => git_folder::work_tree(&cwd).unwrap_or(&cwd),
        };
        let repo = disk::canonical(existing_folder(env, repo, "--repo")?)?;

        let mut settings = Settings::load(env, &repo, rules)?;
        for (place, given) in locations.skills_dirs.iter().enumerate() {
            let folder = existing_folder(env, given, "--skills-dir")?;
            settings.config.skills_dirs.insert(place, folder);
        }
        for given in &locations.wiki_dirs {
            settings
                .config
                .wiki_dirs
                .push(existing_folder(env, given, "--wiki")?);
        }

        let cache_folder = if settings.config.persistence {
            env.cache_dir()
        } else {
            None
        };
        Ok(Self {
            env: env.clone(),
            focus: disk::relative(&repo, &cwd).unwrap_or_default(),
            repo,
            cache: Cache::new(cache_folder, &settings.rules_digest, progress),
            findings: Mutex::new(settings.findings.iter().cloned().collect()),
            settings,
            is_shared: false,
            is_server: false,
            agent: "cli".to_owned(),
            host: None,
            unwritten: Arc::default(),
        })
    }

    /// Keeps findings for the user. The front end shows those that no report has shown.
    pub fn report(&self, findings: impl IntoIterator<Item = Finding>) {
        self.lock_findings().extend(findings);
    }

    /// All that have been reported, in order, each once.
    pub fn findings(&self) -> Vec<Finding> {
        self.lock_findings().iter().cloned().collect()
    }

    fn lock_findings(&self) -> MutexGuard<'_, BTreeSet<Finding>> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the repository is the user's home folder.
    pub fn is_home(&self) -> bool {
        self.real_home().is_some_and(|home| home == self.repo)
    }

    /// Whether the "repository" is the user's home folder, or one above it.
    pub fn holds_home(&self) -> bool {
        self.real_home()
            .is_some_and(|home| home.starts_with(&self.repo))
    }

    fn real_home(&self) -> Option<PathBuf> {
        disk::canonical(self.env.home()?).ok()
    }

    /// Whether anything may be written to disk.
    pub fn persists(&self) -> bool {
        self.settings.config.persistence
    }

    pub fn ensure_persists(&self) -> Result<()> {
        ensure!(
            self.persists(),
            Hinted::new(
                "`persistence` is off, so there would be no record of this",
                "turn it on in the config"
            )
        );
        Ok(())
    }

    /// The folder of the user's records, for a caller that is about to write one.
    pub fn data_folder(&self) -> Result<PathBuf> {
        self.ensure_persists()?;
        match self.env.data_dir() {
            Some(folder) => Ok(folder),
            None => bail!(Hinted::new(
                "there is no home folder to keep a record in",
                "set HOME or XDG_DATA_HOME"
            )),
        }
    }

    /// Waits for other writers, and begins a change of several files.
    pub fn transaction(&self) -> Result<Transaction> {
        Transaction::begin(&self.data_folder()?)
    }

    /// This repository's record of changes, for a caller that is about to write it.
    pub fn record_file(&self) -> Result<RecordFile> {
        Ok(RecordFile::new(&self.data_folder()?, &self.repo))
    }

    /// Reads this repository's record of changes. With no home folder, nothing is on record.
    pub fn record(&self) -> Result<Record> {
        match self.env.data_dir() {
            Some(folder) => RecordFile::new(&folder, &self.repo).load(),
            None => Ok(Record::default()),
        }
    }

    /// Reads the record of what kitroute has installed.
    pub fn installs(&self) -> Result<Installs> {
        match self.env.data_dir() {
            Some(folder) => Installs::load(&folder),
            None => Ok(Installs::default()),
        }
    }

    /// The event log.
    pub fn event_log(&self) -> EventLog<'_> {
        EventLog {
            folder: if self.persists() && self.env.var(PROBE_VARIABLE).is_none() {
                self.env.data_dir()
            } else {
                None
            },
            repo: if self.is_shared {
                None
            } else {
                Some(&self.repo)
            },
            unwritten: &self.unwritten,
        }
    }

    /// A new path at which to keep an earlier version of the helper or page with this id.
    pub fn backup_place(&self, id: &str) -> Result<PathBuf> {
        let name = format!(
            "{}-{}-{}",
            text::slug(id),
            self.today(),
            &events::fresh_id()[..6]
        );
        Ok(self.data_folder()?.join("backups").join(name))
    }

    /// Fetches from any address, for a source that the user has named.
    pub fn fetcher(&self) -> Fetcher<'_> {
        Fetcher {
            env: &self.env,
            limits: &self.settings.config.network,
            allowed: None,
        }
    }

    /// Fetches only from `manage.allowed_urls`, for what an agent or a cloned repository has
    /// chosen.
    pub fn restricted_fetcher(&self) -> Fetcher<'_> {
        Fetcher {
            allowed: Some(&self.settings.config.manage.allowed_urls),
            ..self.fetcher()
        }
    }

    /// `path` with every link resolved, if an agent may read there: in the repository, or in one of
    /// `read_dirs`.
    pub fn readable(&self, path: &str) -> Result<disk::ReadablePath> {
        let joined = self.env.resolve(&self.repo, Path::new(path));
        let shown = text::shorten(path, SHOWN_PATH_CHARACTERS);
        // The nearest folder that exists decides, so that an agent cannot tell what exists outside.
        let nearest = joined
            .ancestors()
            .find_map(|path| disk::canonical(path).ok())
            .unwrap_or_default();
        let read_dirs = &self.settings.config.read_dirs;
        let is_allowed = nearest.starts_with(&self.repo)
            || read_dirs
                .iter()
                .any(|folder| disk::canonical(folder).is_ok_and(|real| nearest.starts_with(real)));
        ensure!(
            is_allowed,
            Hinted::new(
                format!("{shown}: it is outside the repository"),
                "the user can name its folder in `read_dirs`, in their own config"
            )
        );
        disk::canonical(joined)
            .map(disk::followed)
            .with_context(|| format!("{shown}: not found"))
    }

    /// The date, as in `2026-01-31`.
    pub fn today(&self) -> String {
        self.env.now().strftime("%Y-%m-%d").to_string()
    }

    /// `given`, or else the hosts that are on this machine; in order, each once.
    pub fn hosts(&self, given: &[Host]) -> Result<Vec<Host>> {
        let mut chosen: BTreeSet<Host> = given.iter().copied().collect();
        if chosen.is_empty() {
            chosen.extend(hosts::found(&self.env));
        }
        ensure!(
            !chosen.is_empty(),
            Hinted::new(
                "no coding agent was found on this machine",
                "name one, as in --host claude"
            )
        );
        Ok(chosen.into_iter().collect())
    }
}

/// The absolute path of a folder that the user named with `flag`.
fn existing_folder(env: &Env, given: &Path, flag: &str) -> Result<PathBuf> {
    let path = env.resolve(env.cwd(), given);
    let cause = match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            let climbs = path.components().any(|part| part == Component::ParentDir);
            return Ok(if climbs { disk::canonical(path)? } else { path });
        }
        Ok(_) => "this is a file".to_owned(),
        Err(error) if disk::is_absent(&error) => "no such folder".to_owned(),
        Err(error) => error.to_string(),
    };
    bail!(Hinted::new(
        format!("{}: {cause}", given.display()),
        format!("give {flag} a folder that exists")
    ))
}
