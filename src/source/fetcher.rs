//! The limits on fetching: how long, how much, and from where.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use url::Url;

use super::address::Address;
use super::origin::Origin;
use crate::config;
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::process::Program;

/// About half a year. A longer timeout could overflow the clock when a deadline is worked out.
const MAX_TIMEOUT_SECONDS: u64 = 1 << 24;

/// What a download or a run of git needs, and the limits that it must keep.
#[derive(Clone, Copy)]
pub struct Fetcher<'a> {
    pub env: &'a Env,
    pub limits: &'a config::Network,
    /// If given, every address, redirects included, must start with one of these.
    pub allowed: Option<&'a [String]>,
}

impl<'a> Fetcher<'a> {
    /// One of the user's programs, held to the network timeout.
    pub fn program(&self, name: &'static str) -> Program<'a> {
        Program {
            name,
            env: self.env,
            timeout: self.timeout(),
        }
    }

    /// Asks git about the repository at `folder`, which may be anyone's. Its config could name any
    /// program as a file system monitor, or as the way to fetch what a partial clone lacks, so both
    /// are turned off.
    pub(super) fn ask_git(&self, folder: &Path, args: &[&str]) -> Result<String> {
        let env = self.env.clone().with_var("GIT_ALLOW_PROTOCOL", "none");
        let git = Program {
            env: &env,
            ..self.program("git")
        };
        git.run(folder, &[&["-c", "core.fsmonitor="], args].concat())
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.limits.timeout_seconds.min(MAX_TIMEOUT_SECONDS))
    }

    /// Whether `origin` is on this machine or at an allowed address, so that a cloned repository
    /// may have it fetched without the user's approval.
    pub fn allows_origin(&self, origin: &Origin) -> bool {
        match origin.remote_url() {
            Some(Ok(url)) => self.allows(&url),
            Some(Err(_)) => false,
            None => true,
        }
    }

    pub fn check_allowed(&self, url: &Url) -> Result<()> {
        ensure!(
            self.allows(url),
            Hinted::new(
                "it is not under `manage.allowed_urls`",
                "the user can add it there, in their own config"
            )
        );
        Ok(())
    }

    fn allows(&self, url: &Url) -> bool {
        match self.allowed {
            Some(prefixes) => prefixes.iter().any(|prefix| is_under(url, prefix)),
            None => true,
        }
    }
}

/// Refuses an address from a page whose private part is not on this machine.
pub(super) fn check_complete(address: &Address) -> Result<()> {
    ensure!(
        !address.is_stand_in(),
        Hinted::new(
            format!("{address}: its query was kept out of the page, and is not on record here"),
            "import it again from its whole address"
        )
    );
    Ok(())
}

/// Whether `url` has the scheme, host and port of `prefix`, and a path at or below its path. A
/// prefix without a scheme means https, and one that is not an address allows nothing.
fn is_under(url: &Url, prefix: &str) -> bool {
    let parsed = if prefix.contains("://") {
        Url::parse(prefix)
    } else {
        Url::parse(&format!("https://{prefix}"))
    };
    let Ok(prefix) = parsed else {
        return false;
    };
    let Some(below) = url.path().strip_prefix(prefix.path().trim_end_matches('/')) else {
        return false;
    };
    prefix.origin() == url.origin() && (below.is_empty() || below.starts_with('/'))
}
