//! The use cases: one synchronous method each, in a file for each group. Front ends only translate.
//!
//! A `Kit` lasts for one call, so every call sees the files as they are now.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::catalog::Survey;
use crate::catalog::index::Packs;
use crate::catalog::library::Library;
use crate::config::Settings;
use crate::hosts::{self, Host};
use crate::records::changes::Record;
use crate::records::changes::record::RecordFile;
use crate::records::events::{Ledger, Unwritten};
use crate::records::installs::Installs;
use crate::resolve::Case;
use crate::source::Fetcher;
use crate::support::cache::{Cache, Progress};
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::{disk, text};
use crate::technology::Technologies;
use crate::window::Tracker;

/// Where to look. Every command takes these.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Whereabouts {
    /// The repository [default: the enclosing git work tree, else the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub repo: Option<PathBuf>,
    /// Another folder of skills; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub skills_dir: Vec<PathBuf>,
    /// Another wiki; may be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub wiki: Vec<PathBuf>,
}

pub struct Kit {
    pub env: Env,
    /// Canonical.
    pub repo: PathBuf,
    /// The working folder within the repository; empty at its root or outside it.
    pub focus: String,
    pub settings: Settings,
    pub cache: Cache,
    /// The callers work elsewhere: the repository says nothing about their tasks, and its paths are not theirs.
    pub is_shared: bool,
    /// Opened when first needed.
    pub packs: OnceLock<Option<Packs>>,
    /// The client that is calling.
    pub agent: String,
    pub session: Arc<Session>,
}

/// All that one server keeps between calls.
#[derive(Default)]
pub struct Session {
    pub unwritten: Unwritten,
    pub tracker: Mutex<Tracker>,
}

impl Kit {
    pub fn open(env: &Env, whereabouts: &Whereabouts, progress: Progress) -> Result<Self> {
        Self::with_rules(env, whereabouts, progress, Technologies::shipped)
    }

    /// Good for `suggest` alone, which scans nothing.
    pub fn open_for_prompt(env: &Env, whereabouts: &Whereabouts) -> Result<Self> {
        Self::with_rules(
            env,
            whereabouts,
            Arc::new(|_, _, _| {}),
            Technologies::names_only,
        )
    }

    fn with_rules(
        env: &Env,
        whereabouts: &Whereabouts,
        progress: Progress,
        rules: fn() -> Technologies,
    ) -> Result<Self> {
        let cwd = env
            .cwd()
            .canonicalize()
            .unwrap_or_else(|_| env.cwd().to_owned());
        let enclosing = || {
            cwd.ancestors()
                .find(|folder| folder.join(".git").exists())
                .unwrap_or(&cwd)
        };
        let given = whereabouts.repo.as_deref().unwrap_or_else(enclosing);
        let repo = folder(env, given, "--repo")?.canonicalize()?;

        let mut settings = Settings::load(env, &repo, rules)?;
        let folders = |given: &[PathBuf], flag| {
            given
                .iter()
                .map(|path| folder(env, path, flag))
                .collect::<Result<Vec<_>>>()
        };
        settings
            .config
            .skills_dirs
            .splice(..0, folders(&whereabouts.skills_dir, "--skills-dir")?);
        settings
            .config
            .wiki_dirs
            .extend(folders(&whereabouts.wiki, "--wiki")?);
        let cache = Cache::new(
            env.cache_dir().filter(|_| settings.config.persistence),
            &settings.rules_digest,
            progress,
        );
        Ok(Self {
            env: env.clone(),
            focus: disk::relative(&repo, &cwd).unwrap_or_default(),
            repo,
            settings,
            cache,
            is_shared: false,
            packs: OnceLock::new(),
            agent: "cli".to_owned(),
            session: Arc::default(),
        })
    }

    pub fn repo(&self) -> &Path {
        &self.repo
    }

    /// For serving other people.
    pub fn shared(self) -> Self {
        Self {
            is_shared: true,
            ..self
        }
    }

    pub fn persists(&self) -> bool {
        self.settings.config.persistence
    }

    pub fn ensure_persists(&self) -> Result<()> {
        anyhow::ensure!(
            self.persists(),
            "`persistence` is off, so there would be no record of this\nhint: turn it on in the config"
        );
        Ok(())
    }

    pub fn config_warnings(&self) -> &[Finding] {
        &self.settings.findings
    }

    pub fn in_session(self, session: &Arc<Session>) -> Self {
        Self {
            session: session.clone(),
            ..self
        }
    }

    pub fn called_by(self, agent: &str) -> Self {
        Self {
            agent: agent.to_owned(),
            ..self
        }
    }

    pub fn case<'a>(&'a self, survey: &'a Survey) -> Case<'a> {
        let Settings {
            config,
            technologies,
            ..
        } = &self.settings;
        Case {
            profile: &survey.profile,
            library: &survey.library,
            technologies,
            config,
        }
    }
}

/// The absolute path of a folder that the user named with `flag`.
fn folder(env: &Env, given: &Path, flag: &str) -> Result<PathBuf> {
    let path = env.resolve(env.cwd(), given);
    let hint = format!("hint: give {flag} a folder that exists");
    let metadata = path
        .metadata()
        .map_err(|error| match disk::is_absent(&error) {
            true => anyhow!("{}: no such folder\n{hint}", given.display()),
            false => anyhow!("{}: {error}\n{hint}", given.display()),
        })?;
    if !metadata.is_dir() {
        bail!("{}: this is a file\n{hint}", given.display());
    }
    let climbs = path.components().any(|part| part == Component::ParentDir);
    Ok(if climbs { path.canonicalize()? } else { path })
}

#[cfg(not(feature = "embeddings"))]
impl Kit {
    const NO_MODEL: &str =
        "this build of kitroute has no embeddings; install one with `--features embeddings`";

    pub fn embed(&self) -> Result<usize> {
        bail!(Self::NO_MODEL)
    }

    pub fn likeness(&self, _: &Library, _: &str) -> Result<Vec<f32>> {
        bail!(Self::NO_MODEL)
    }
}

impl Kit {
    /// Where the records of changes are kept.
    pub fn data_folder(&self) -> Result<PathBuf> {
        self.ensure_persists()?;
        self.env
            .data_dir()
            .context("there is no home folder to keep a record in\nhint: set HOME or XDG_DATA_HOME")
    }

    pub fn record_file(&self) -> Result<RecordFile> {
        Ok(RecordFile::new(&self.data_folder()?, &self.repo))
    }

    /// For reading only: with no home folder, nothing is on record.
    pub fn record(&self) -> Result<Record> {
        self.env.data_dir().map_or(Ok(Record::default()), |folder| {
            RecordFile::new(&folder, &self.repo).load()
        })
    }

    pub fn installs(&self) -> anyhow::Result<Installs> {
        self.env
            .data_dir()
            .map_or(Ok(Installs::default()), |folder| Installs::load(&folder))
    }

    pub fn ledger(&self) -> Ledger<'_> {
        let folder = self.env.data_dir().filter(|_| self.persists());
        Ledger {
            folder,
            repo: (!self.is_shared).then_some(&self.repo),
            unwritten: &self.session.unwritten,
        }
    }

    pub fn fetcher(&self) -> Fetcher<'_> {
        Fetcher {
            env: &self.env,
            limits: &self.settings.config.network,
            allowed: None,
        }
    }

    /// For what an agent or a cloned repository has chosen.
    pub fn restricted_fetcher(&self) -> Fetcher<'_> {
        Fetcher {
            allowed: Some(&self.settings.config.manage.allowed_urls),
            ..self.fetcher()
        }
    }

    pub fn backup_place(&self, id: &str) -> Result<PathBuf> {
        let name = format!(
            "{}-{}-{}",
            crate::support::text::slug(id),
            self.today(),
            &crate::records::events::fresh_id()[..6]
        );
        Ok(self.data_folder()?.join("backups").join(name))
    }

    /// `path` with every link resolved, if an agent may read there.
    pub fn readable(&self, path: &str) -> Result<PathBuf> {
        let (joined, shown) = (
            self.env.resolve(&self.repo, Path::new(path)),
            text::shorten(path, 200),
        );
        let allowed = self
            .settings
            .config
            .read_dirs
            .iter()
            .filter_map(|folder| folder.canonicalize().ok())
            .chain([self.repo.clone()]);
        // What lies outside must not be told from what is missing there.
        let nearest = joined
            .ancestors()
            .find_map(|path| path.canonicalize().ok())
            .unwrap_or_default();
        ensure!(
            allowed
                .into_iter()
                .any(|folder| nearest.starts_with(folder)),
            "{shown}: it is outside the repository\nhint: the user can name its folder in `read_dirs`, in their own config"
        );
        joined
            .canonicalize()
            .with_context(|| format!("{shown}: not found"))
    }

    pub fn today(&self) -> String {
        self.env.now().strftime("%Y-%m-%d").to_string()
    }

    /// `given`, or else the hosts that are on this machine.
    pub fn hosts(&self, given: &[Host]) -> Result<Vec<Host>> {
        let hosts: BTreeSet<Host> = if given.is_empty() {
            hosts::found(&self.env).collect()
        } else {
            given.iter().copied().collect()
        };
        ensure!(
            !hosts.is_empty(),
            "no coding agent was found on this machine\nhint: name one, as in --host claude"
        );
        Ok(hosts.into_iter().collect())
    }
}
