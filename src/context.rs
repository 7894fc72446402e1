//! The use cases: one synchronous method each, in a file for each group. Front ends only translate.
//!
//! A `Kit` lasts for one call, so every call sees the files as they are now.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Result, anyhow, bail};

use crate::catalog::index::Packs;
use crate::catalog::library::Library;
use crate::config::Settings;
use crate::records::events::Unwritten;
use crate::resolve::Case;
use crate::scan::Profile;
use crate::support::cache::{Cache, Progress};
use crate::support::disk;
use crate::support::env::Env;
use crate::support::finding::Finding;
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

/// The repository and the library at one moment.
pub struct Survey {
    pub profile: Profile,
    pub library: Library,
    pub warnings: Vec<Finding>,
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

pub fn ordered(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort();
    findings.dedup();
    findings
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
