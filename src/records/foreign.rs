//! The lock files of the `skills` CLI and of `gh skill`. They are read, and never written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::foreign_hashes::{NamedFile, autoskills_hash, git_tree_id, skills_cli_hash};
use super::installs::Installer;
use crate::source::address::Address;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::source::snapshot::Snapshot;
use crate::support::config_file::parse_config;
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::finding::Finding;
use crate::support::tree::Node;
use crate::support::{disk, frontmatter, text};

pub const PROJECT_LOCK: &str = "skills-lock.json";
const PROJECT_LOCK_VERSION: u64 = 1;
const USER_LOCK: &str = ".skill-lock.json";
/// A hash with this many digits is git's id for the skill's folder. The others are SHA-256.
const GIT_ID_DIGITS: usize = 40;

/// The entries of the lock files, by the skills' slugs.
pub struct Locks {
    repo: PathBuf,
    project: BTreeMap<String, Foreign>,
    user: BTreeMap<String, Foreign>,
}

impl Locks {
    pub fn read(env: &Env, repo: &Path, findings: &mut Vec<Finding>) -> Self {
        let mut project = BTreeMap::new();
        match disk::in_repo(repo, PROJECT_LOCK) {
            Ok(file) => project = read_lock(&file, env, repo, findings),
            Err(refusal) => findings.push(refusal.finding()),
        }
        let mut user = BTreeMap::new();
        for path in user_locks(env) {
            user.extend(read_lock(&disk::trusted(path), env, repo, findings));
        }
        Self {
            repo: repo.to_owned(),
            project,
            user,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.project.is_empty() && self.user.is_empty()
    }

    /// The entry for the skill whose main file is `file`, from the lock of that file's scope.
    pub fn get(&self, slug: &str, file: &Path) -> Option<&Foreign> {
        if file.starts_with(&self.repo) {
            self.project.get(slug)
        } else {
            self.user.get(slug)
        }
    }
}

/// The entries of the project's lock. Unlike [`Locks::read`], this fails on a bad file.
pub fn project_lock(env: &Env, repo: &Path) -> Result<BTreeMap<String, Foreign>> {
    let file = disk::in_repo(repo, PROJECT_LOCK)?;
    let lock = parse_config(&file).map_err(|finding| anyhow!("{finding}"))?;
    let version = lock.get("version").to_json().as_u64();
    ensure!(
        version.is_none_or(|version| version <= PROJECT_LOCK_VERSION),
        Hinted::new(
            format!(
                "{}: it has a later version than kitroute knows",
                file.display()
            ),
            "upgrade kitroute"
        )
    );
    Ok(entries_of(&lock, env, repo))
}

fn entries_of(lock: &Node, env: &Env, repo: &Path) -> BTreeMap<String, Foreign> {
    lock.get("skills")
        .entries()
        .map(|(name, entry)| (text::slug(name), Foreign::of_entry(entry, env, repo)))
        .collect()
}

/// Where the user's lock may be. An entry in a later file overrules one in an earlier file.
fn user_locks(env: &Env) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    if let Some(home) = env.home() {
        paths.push(home.join(".agents").join(USER_LOCK));
    }
    if let Some(state) = env.folder("XDG_STATE_HOME") {
        paths.push(state.join("skills").join(USER_LOCK));
    }
    paths
}

fn read_lock(
    path: &disk::ReadablePath,
    env: &Env,
    repo: &Path,
    findings: &mut Vec<Finding>,
) -> BTreeMap<String, Foreign> {
    match parse_config(path) {
        Ok(lock) => entries_of(&lock, env, repo),
        Err(finding) => {
            findings.push(finding);
            BTreeMap::new()
        }
    }
}

/// Another installer's record of a skill.
#[derive(Clone)]
pub struct Foreign {
    pub installer: Installer,
    pub origin: Origin,
    /// Empty if the installer noted none.
    pub hash: String,
    pub installed_at: Option<String>,
    pub updated_at: Option<String>,
    /// It comes from the autoskills registry, which hashes in a way of its own.
    is_autoskills: bool,
}

impl Foreign {
    fn of_entry(entry: &Node, env: &Env, repo: &Path) -> Self {
        // Both installers share the lock files, and only `gh skill` writes this key.
        let installer = if entry.get("pinnedRef").is_null() {
            Installer::Skills
        } else {
            Installer::GhSkill
        };
        let source = field(entry, &["sourceUrl", "source"]).unwrap_or("");
        // A source that cannot be fetched is still shown, as it was written.
        let origin = fetchable_origin(entry, source, env, repo).unwrap_or_else(|| Origin {
            source: Address::new(source),
            ..Origin::default()
        });
        let hash = field(entry, &["skillFolderHash", "computedHash"]).unwrap_or("");
        Self {
            installer,
            origin,
            hash: hash.to_owned(),
            installed_at: field(entry, &["installedAt"]).map(str::to_owned),
            updated_at: field(entry, &["updatedAt"]).map(str::to_owned),
            is_autoskills: field(entry, &["sourceType"]) == Some("autoskills-registry"),
        }
    }

    /// The record that `gh skill` leaves in a skill's own frontmatter. None if there is no such
    /// record, or if it does not name a place in a remote repository.
    pub fn of_skill(source: &str) -> Option<Self> {
        let keys = frontmatter::parse(source).keys;
        let metadata = keys.get("metadata");
        let origin = Origin::remote(metadata.get("github-repo").text()?)?;
        if origin.via != Via::Git {
            return None;
        }
        let path = metadata.get("github-path").text();
        let reference = metadata.get("github-ref").text();
        let hash = metadata.get("github-tree-sha").text().unwrap_or("");
        Some(Self {
            installer: Installer::GhSkill,
            origin: origin.narrowed(path, reference).ok()?,
            hash: hash.to_owned(),
            installed_at: None,
            updated_at: None,
            is_autoskills: false,
        })
    }

    /// Where it can be fetched from. A cloned lock may name no folder outside its repository.
    pub fn restorable_origin(&self, repo: &Path) -> Option<Origin> {
        let origin = &self.origin;
        let is_allowed = match origin.via {
            Via::Written => false,
            Via::Folder => {
                let folder = Path::new(origin.source.expose()).join(&origin.path);
                disk::in_repo(repo, folder).is_ok()
            }
            _ => Origin::remote(origin.source.expose()).is_some(),
        };
        is_allowed.then(|| origin.clone())
    }

    /// Whether `package` has the recorded hash. That proves that there is no edit. A mismatch
    /// proves nothing, since these installers drop and rewrite files.
    pub fn matches(&self, package: &Package) -> bool {
        let files: Vec<NamedFile<'_>> = package
            .files()
            .iter()
            .map(|(name, file)| (name.as_str(), file))
            .collect();
        let hash = if self.hash.len() == GIT_ID_DIGITS {
            text::hex(&git_tree_id(&files))
        } else if self.is_autoskills {
            autoskills_hash(&files)
        } else {
            skills_cli_hash(files)
        };
        hash == self.hash
    }

    /// Whether the source still holds what was installed from it. `package` is at `path` in
    /// `snapshot`.
    pub fn is_current(&self, snapshot: &Snapshot<'_>, path: &str, package: &Package) -> bool {
        snapshot.tree_id(path).is_some_and(|id| id == self.hash) || self.matches(package)
    }
}

/// The value of the first of `keys` that is set and not empty.
fn field<'a>(entry: &'a Node, keys: &[&str]) -> Option<&'a str> {
    keys.iter()
        .filter_map(|key| entry.get(key).text())
        .find(|value| !value.is_empty())
}

/// None if the entry's source is of a type that kitroute does not fetch, or is not valid.
fn fetchable_origin(entry: &Node, source: &str, env: &Env, repo: &Path) -> Option<Origin> {
    let origin = match field(entry, &["sourceType"])? {
        "github" | "gitlab" => Origin::remote(source)?,
        "git" | "local" => Origin::parse(source, env, repo).ok()?,
        _ => return None,
    };
    let path = field(entry, &["skillPath"]);
    let reference = field(entry, &["pinnedRef", "ref"]);
    origin.narrowed(path, reference).ok()
}
