//! Talks to a git server from a temporary bare repository, within the limits on fetching.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Error, Result, ensure};
use tempfile::TempDir;
use url::Url;

use super::address::{self, Address};
use super::address_parts::Parts;
use super::fetcher::{Fetcher, check_complete};
use crate::support::error::{self, Hinted};
use crate::support::process::ProgramFailed;

/// git abbreviates a commit's id to no fewer digits than this by default.
const MIN_COMMIT_DIGITS: usize = 7;
/// The length of an id with SHA-1, and with SHA-256.
const WHOLE_COMMIT_DIGITS: [usize; 2] = [40, 64];

/// A partial fetch needs a remote with a name. The user's config is unlikely to speak of this one.
const NAME: &str = "kitroute-source";
const WITHOUT_BLOBS: &str = "--filter=blob:none";

/// Whether a fetch brings the contents of files, or only their names.
#[derive(Clone, Copy, PartialEq)]
pub enum Blobs {
    All,
    /// A server that does not filter sends them all the same.
    Later,
}

/// The temporary repository is deleted when this value is dropped.
pub struct Remote<'a> {
    fetcher: Fetcher<'a>,
    address: Address,
    /// The address after the user's `insteadOf` settings.
    real_address: String,
    folder: Mutex<TempDir>,
}

impl<'a> Remote<'a> {
    /// Contacts nobody.
    pub fn new(fetcher: Fetcher<'a>, address: &Address) -> Result<Self> {
        check_complete(address)?;
        let mut remote = Self {
            fetcher,
            address: address.clone(),
            real_address: address.expose().to_owned(),
            folder: Mutex::new(tempfile::tempdir()?),
        };
        // Without git this is reported by the first command that needs it.
        if fetcher.env.find_program("git").is_some() {
            remote.init()?;
            remote.real_address =
                remote.text(&["ls-remote", "--get-url", "--", address.expose()])?;
        }
        Ok(remote)
    }

    fn init(&self) -> Result<()> {
        let init = ["init", "--quiet", "--bare", "--template=", "."];
        self.fetcher.program("git").run(&self.path(), &init)?;
        Ok(())
    }

    /// Fetches a commit again with all its blobs. That takes an empty repository, since git would
    /// not fetch a commit that it has.
    pub fn fetch_whole(&self, commit: &str) -> Result<()> {
        *self.folder() = tempfile::tempdir()?;
        self.init()?;
        self.fetch_commit(commit, Blobs::All)?;
        Ok(())
    }

    pub fn real_address(&self) -> &str {
        &self.real_address
    }

    /// The repository's folder, if it is on this machine.
    pub fn local_path(&self) -> Option<PathBuf> {
        match Parts::parse(&self.real_address) {
            Some(parts) if parts.scheme == "file" => {
                Url::parse(&self.real_address).ok()?.to_file_path().ok()
            }
            _ => Some(PathBuf::from(&self.real_address)).filter(|path| path.is_absolute()),
        }
    }

    /// Fails unless there is a repository at the address.
    pub fn probe(&self) -> Result<()> {
        self.contact(&["ls-remote", "--heads", NAME], "")?;
        Ok(())
    }

    /// The whole names of the branches and tags, such as `refs/heads/main`.
    pub fn ref_names(&self) -> Result<BTreeSet<String>> {
        let output = self.contact(&["ls-remote", "--heads", "--tags", "--refs", NAME], "")?;
        let lines = output.lines().filter_map(|line| line.split_once('\t'));
        Ok(lines.map(|(_, name)| name.to_owned()).collect())
    }

    /// Fetches a branch, a tag or a commit, and returns the commit's id.
    pub fn fetch_commit(&self, reference: &str, blobs: Blobs) -> Result<String> {
        let revision = match self.fetch(blobs, &["--depth=1", NAME, reference], "") {
            Ok(()) => "FETCH_HEAD",
            // No server gives a commit by a short id, and some give none by any id, so the commit
            // is looked for in the history of every branch and tag.
            Err(error) if is_commit_id(reference) && error.is::<ProgramFailed>() => {
                let branches = "+refs/heads/*:refs/heads/*";
                let tags = "+refs/tags/*:refs/tags/*";
                self.fetch(blobs, &["--update-shallow", NAME, branches, tags], "")?;
                reference
            }
            Err(error) => return Err(error),
        };
        match self.text(&["rev-parse", "--verify", &format!("{revision}^{{commit}}")]) {
            Err(error) if error.is::<ProgramFailed>() => {
                Err(Error::msg("no branch or tag has such a commit"))
            }
            other => other,
        }
    }

    /// Fetches the blobs with these ids, one on each line, in one request.
    pub fn fetch_blobs(&self, ids: &str) -> Result<()> {
        self.fetch(Blobs::Later, &["--stdin", NAME], ids)
    }

    fn fetch(&self, blobs: Blobs, args: &[&str], input: &str) -> Result<()> {
        // Every object stays in a pack, where its size is counted.
        let mut command = vec!["-c", "fetch.unpackLimit=1", "-c", "maintenance.auto=false"];
        // A server that is told which commit is here takes its blobs to be here too.
        command.extend(["-c", "fetch.negotiationAlgorithm=noop"]);
        command.extend(["fetch", "--quiet", "--no-tags", "--recurse-submodules=no"]);
        if blobs == Blobs::Later {
            command.push(WITHOUT_BLOBS);
            // A repository on this machine filters only if told to. One that is itself a partial
            // clone could not send everything.
            if self.local_path().is_some() {
                command.push("--upload-pack=git -c uploadpack.allowFilter=true upload-pack");
            }
        }
        command.extend(args);
        self.contact(&command, input)?;
        Ok(())
    }

    /// Runs a command that reaches the server, and stops it if the download grows past
    /// `network.max_bytes`.
    fn contact(&self, args: &[&str], input: &str) -> Result<String> {
        // git would follow a redirect to any host, allowed or not.
        let redirects = if self.fetcher.allowed.is_some() {
            "http.followRedirects=false"
        } else {
            "http.followRedirects=initial"
        };
        let url = format!("remote.{NAME}.url={}", self.address.expose());
        let args = [&["--git-dir=.", "-c", redirects, "-c", &url], args].concat();
        let git = self.fetcher.program("git");
        let output = git.pipe(&self.path(), &args, input.as_bytes(), &|| self.check_size())?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    fn check_size(&self) -> Result<()> {
        // git creates and renames packs while this runs, so one that has gone is not an error.
        let Ok(packs) = fs::read_dir(self.path().join("objects/pack")) else {
            return Ok(());
        };
        let size: u64 = packs
            .filter_map(|pack| pack.ok()?.metadata().ok())
            .map(|metadata| metadata.len())
            .sum();
        let limit = self.fetcher.limits.max_bytes;
        ensure!(
            size <= limit,
            "it is larger than the limit of {limit} bytes (network.max_bytes)"
        );
        Ok(())
    }

    /// Runs a command on what has been fetched. git may not go back for an object that it lacks,
    /// which it would do one request at a time, and past the limits.
    pub fn bytes(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let env = self.fetcher.env.clone();
        let env = env.with_var("GIT_ALLOW_PROTOCOL", "none");
        let offline = Fetcher {
            env: &env,
            ..self.fetcher
        };
        let args = [&["--git-dir=."], args].concat();
        let git = offline.program("git");
        git.pipe(&self.path(), &args, input.as_bytes(), &|| Ok(()))
    }

    /// As [`Self::bytes`], for a command that takes no input and prints text.
    pub fn text(&self, args: &[&str]) -> Result<String> {
        let output = self.bytes(args, "")?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    fn path(&self) -> PathBuf {
        self.folder().path().to_owned()
    }

    fn folder(&self) -> MutexGuard<'_, TempDir> {
        self.folder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The error for a fetch of `reference` that failed with `cause`.
pub fn not_fetched(address: &Address, reference: &str, cause: &Error) -> Hinted {
    let (cause, hint) = error::message_and_hint(cause);
    // git quotes the address.
    let cause = address::redact_in(&cause);
    Hinted::new(
        format!("{address}: `{reference}` was not fetched: {cause}"),
        hint.unwrap_or("check the address, the ref and the network"),
    )
}

fn is_commit_id(reference: &str) -> bool {
    reference.len() >= MIN_COMMIT_DIGITS && reference.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn is_whole_commit_id(reference: &str) -> bool {
    is_commit_id(reference) && WHOLE_COMMIT_DIGITS.contains(&reference.len())
}
