//! `.kitroute/helpers.lock`: where the project's helpers come from, for everyone who clones it.
//!
//! It is committed, so it holds no local path and no credential, and what is read from it is not
//! trusted. Each helper has a table of its own, so that two branches seldom touch the same lines.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::installs::Install;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::source::is_whole_commit_id;
use crate::source::origin::Origin;
use crate::support::disk::{self, Access};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::transaction::Transaction;
use crate::support::{stored, text};

/// Within the repository.
pub const FILE: &str = ".kitroute/helpers.lock";

const OPENING: &str = "# kitroute writes this file. Commit it; `kitroute sync` restores these helpers.\n\
                       schema = 1\n";

#[derive(Default, Deserialize)]
pub struct HelpersLock {
    /// False if the project has no such file.
    #[serde(skip)]
    pub exists: bool,
    /// By id. An id is checked only when its entry is used, so one bad entry stops no other.
    #[serde(default)]
    pub helpers: BTreeMap<HelperId, Locked>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Locked {
    /// Empty for a server, which comes from its page.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    source: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    path: String,
    /// The branch or tag that `update` follows. None for the default branch.
    #[serde(rename = "ref")]
    reference: Option<String>,
    commit: Option<String>,
    /// The id of the catalog's page that led to it.
    catalog: Option<String>,
    /// Of every name, mode and byte at the source.
    pub hash: String,
    /// Of the files in the project, whatever their line ends and learned entries.
    installed: String,
    /// Names, since a later release may know more hosts.
    #[serde(default)]
    hosts: BTreeSet<String>,
}

/// What an entry says, once it has been checked.
pub struct CheckedEntry {
    pub kind: Kind,
    pub slug: String,
    pub origin: Origin,
}

impl HelpersLock {
    pub fn read(repo: &Path) -> Result<Self> {
        let file = disk::in_repo(repo, FILE)?;
        let source = match file.read_text() {
            Ok(source) => source,
            Err(error) if disk::is_absent(&error) => return Ok(Self::default()),
            Err(error) => return Err(error).context(format!("{}: not read", file.display())),
        };
        let mut lock = Self::parse(&source, &file)?;
        lock.exists = true;
        Ok(lock)
    }

    fn parse(source: &str, file: &Path) -> Result<Self> {
        let is_marker = |line: &str| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>");
        if let Some(index) = source.lines().position(is_marker) {
            bail!(Hinted::new(
                format!("{}:{}: it has a merge conflict", file.display(), index + 1),
                "keep each helper's table once, and delete the markers"
            ));
        }
        // The error as a whole would quote the line.
        let damaged = |error: toml::de::Error| {
            let line = text::line_at(source, error.span().map_or(0, |span| span.start));
            Hinted::new(
                format!(
                    "{}:{line}: it is damaged: {}",
                    file.display(),
                    error.message()
                ),
                "restore it from git",
            )
        };
        #[derive(Deserialize)]
        struct Version {
            schema: u64,
        }
        let version: Version = toml::from_str(source).map_err(damaged)?;
        stored::check_schema(Some(version.schema), file)?;
        Ok(toml::from_str(source).map_err(damaged)?)
    }

    /// Whether it has the helper with this id, or one that was installed from the page with it.
    pub fn has(&self, id: &HelperId) -> bool {
        let is_from_page = |locked: &Locked| locked.catalog.as_deref() == Some(id.as_str());
        self.helpers.contains_key(id) || self.helpers.values().any(is_from_page)
    }

    /// Adds or replaces the entry of `install`, if that is one to share. Gives whether it is.
    pub fn record(&mut self, install: &Install) -> bool {
        if !is_shareable(install.kind, &install.origin) {
            // A local version has taken the place of the one that was shared.
            self.helpers.remove(&install.id);
            return false;
        }
        let origin = &install.origin;
        let mut hosts: BTreeSet<String> = install.hosts.iter().map(text::label).collect();
        let mut installed = hash_of(&install.files);
        if let Some(earlier) = self.helpers.get(&install.id) {
            hosts.extend(earlier.hosts.iter().cloned());
            // A teammate who adds a host may have the same version edited, or in another format.
            if earlier.hash == install.hash {
                installed.clone_from(&earlier.installed);
            }
        }
        let locked = Locked {
            source: match install.kind {
                Kind::Mcp => String::new(),
                _ => origin.source.to_string(),
            },
            path: origin.path.clone(),
            reference: origin.upstream().reference,
            commit: origin.commit.clone(),
            catalog: origin.catalog.clone(),
            hash: install.hash.clone(),
            installed,
            hosts,
        };
        self.helpers.insert(install.id.clone(), locked);
        true
    }

    /// The file goes with its last helper.
    pub fn stage(&self, repo: &Path, transaction: &mut Transaction) -> Result<()> {
        let file = disk::in_repo(repo, FILE)?;
        if self.helpers.is_empty() {
            if self.exists {
                transaction.remove(&file)?;
                transaction.remove_if_emptied(&file.with_file_name(""));
            }
            return Ok(());
        }
        let mut text = OPENING.to_owned();
        for (id, locked) in &self.helpers {
            let name = toml::Value::from(id.as_str());
            text += &format!("\n[helpers.{name}]\n{}", toml::to_string(locked)?);
        }
        // A checkout with other line ends is no reason to write it.
        if file.read_text().is_ok_and(|present| present == text) {
            return Ok(());
        }
        transaction.write(&file, text, Access::Shared)
    }
}

/// Whether someone on another machine could get the same helper.
pub fn is_shareable(kind: Kind, origin: &Origin) -> bool {
    match kind {
        Kind::Mcp => origin.catalog.is_some(),
        _ => Origin::remote(origin.source.expose()).is_some(),
    }
}

fn hash_of(digests: &BTreeMap<String, String>) -> String {
    let mut summary = String::new();
    for (name, digest) in digests {
        summary += &format!("{digest} {name}\0");
    }
    text::sha256(summary.as_bytes())
}

impl Locked {
    /// Whether files with these digests are what was installed.
    pub fn describes(&self, digests: &BTreeMap<String, String>) -> bool {
        hash_of(digests) == self.installed
    }

    /// Those of its hosts that this release knows.
    pub fn hosts(&self) -> Vec<Host> {
        let is_named = |host: &Host| self.hosts.contains(&text::label(host));
        Host::all().filter(is_named).collect()
    }

    /// Fails unless `id` is safe to join to a path, and the source is on another machine.
    pub fn checked(&self, id: &HelperId) -> Result<CheckedEntry> {
        self.check(id).map_err(|error| {
            let message = format!("{FILE} has a bad entry for it: {error:#}");
            Hinted::new(message, "correct the entry, or delete it").into()
        })
    }

    fn check(&self, id: &HelperId) -> Result<CheckedEntry> {
        let (_, slug) = id.split_once('/').unwrap_or_default();
        let kinds = [Kind::Skill, Kind::Agent, Kind::Mcp];
        let kind = kinds.into_iter().find(|kind| kind.id(slug) == *id);
        let kind = kind.context("the id does not start with skill/, agent/ or mcp-server/")?;
        ensure!(
            !slug.is_empty() && text::slug(slug) == slug,
            "the id is not a plain name, and could lead out of the project"
        );
        let mut origin = match kind {
            Kind::Mcp => Origin::default(),
            _ => self.remote_origin()?,
        };
        origin.catalog.clone_from(&self.catalog);
        ensure!(is_shareable(kind, &origin), "it names no page");
        Ok(CheckedEntry {
            kind,
            slug: slug.to_owned(),
            origin,
        })
    }

    fn remote_origin(&self) -> Result<Origin> {
        let origin = Origin::remote(&self.source).context("`source` is not a remote address")?;
        let mut origin = origin.narrowed(Some(&self.path), self.reference.as_deref())?;
        if let Some(commit) = &self.commit {
            ensure!(
                is_whole_commit_id(commit),
                "`commit` is not a commit's whole id"
            );
        }
        origin.commit.clone_from(&self.commit);
        Ok(origin)
    }
}
