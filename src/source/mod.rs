//! Brings outside content in: where it is, what it holds, whether to ask about it, and where it came from.

pub mod net;
pub mod origin;
pub mod package;
pub mod snapshot;
pub mod vet;

use std::path::Path;
use std::time::Duration;

use self::origin::{Origin, Via};
use self::snapshot::Snapshot;
use crate::config;
use crate::helper::MAIN_FILE;
use crate::support::env::Env;
use crate::support::process::Program;

/// The means and the limits of fetching.
#[derive(Clone, Copy)]
pub struct Fetcher<'a> {
    pub env: &'a Env,
    pub limits: &'a config::Network,
    /// If given, every address, redirects included, must start with one of these.
    pub allowed: Option<&'a [String]>,
}

impl<'a> Fetcher<'a> {
    pub fn program(&self, name: &'static str) -> Program<'a> {
        Program {
            name,
            env: self.env,
            timeout: self.timeout(),
        }
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.limits.timeout_seconds.min(1 << 24))
    }

    /// The files at `origin`, and the place among them that it names.
    pub fn open(&self, origin: &Origin) -> anyhow::Result<(Snapshot<'a>, String)> {
        let source = Path::new(&origin.source);
        match origin.via {
            Via::Git => Ok((
                Snapshot::of_git(*self, &origin.source, origin.reference.as_deref())?,
                origin.path.clone(),
            )),
            Via::Folder => Snapshot::of_disk(
                &source
                    .join(&origin.path)
                    .components()
                    .collect::<std::path::PathBuf>(),
            ),
            Via::Url => Ok((
                Snapshot::of_file(
                    MAIN_FILE,
                    self.get(&origin.source, crate::support::disk::MAX_FILE_BYTES)?,
                ),
                String::new(),
            )),
            Via::Written => anyhow::bail!("it was written here, and has no source to fetch"),
        }
    }
}
