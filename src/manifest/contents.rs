//! Reads the committed files of each committed helper, and puts them through the gate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use crate::catalog::inventory::Installation;
use crate::catalog::library::Helper;
use crate::helper::{Kind, MAIN_FILE};
use crate::source::package::{File, MAX_BYTES, Package};
use crate::source::snapshot::Snapshot;
use crate::source::vet::{self, Concern};
use crate::support::ids::HelperId;
use crate::support::{disk, text};

/// Enough digits that another content cannot be made to match them.
const HASH_DIGITS: usize = 16;

/// What the committed manifest holds of a helper's files.
#[derive(Clone, Serialize, Deserialize)]
pub struct Content {
    /// Within the repository: a skill's or a plugin's folder, or any other helper's file.
    pub path: String,
    /// It does not change with line ends or learned entries. It is empty for a plugin, whose helpers
    /// each have their own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
    /// What the gate finds, each as `rule in file`. With no line, one stays the same when it moves.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub findings: BTreeSet<String>,
}

/// A committed helper as it is now.
pub struct Inspected {
    pub content: Content,
    /// Where a remark about the whole helper belongs.
    pub main_file: String,
    /// With paths within the repository, the gravest first.
    pub concerns: Vec<Concern>,
    /// Of each file. None for a server and a plugin.
    pub digests: Option<BTreeMap<String, String>>,
}

pub fn inspect_all(
    helpers: &[Helper],
    checkout: &mut Checkout<'_>,
) -> BTreeMap<HelperId, Inspected> {
    let mut all = BTreeMap::new();
    for helper in helpers {
        if let Some(installation) = &helper.installation {
            all.insert(
                helper.id.clone(),
                inspect(helper.kind, installation, checkout),
            );
        }
    }
    all
}

/// How a concern is named among a [`Content`]'s findings.
pub fn finding_name(concern: &Concern) -> String {
    format!("{} in {}", concern.rule, concern.file)
}

fn inspect(kind: Kind, installation: &Installation, checkout: &mut Checkout<'_>) -> Inspected {
    let real = disk::real_path(&installation.path);
    let main_file = disk::relative(checkout.repo, &real).unwrap_or_default();
    let is_skill_folder = real
        .file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case(MAIN_FILE));
    let folder = main_file.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut inspected = Inspected {
        content: Content {
            path: if is_skill_folder { folder } else { &main_file }.to_owned(),
            hash: String::new(),
            findings: BTreeSet::new(),
        },
        main_file: main_file.clone(),
        concerns: Vec::new(),
        digests: None,
    };
    if kind == Kind::Mcp {
        inspected.add_server(installation, checkout);
    } else if kind.has_instructions() {
        let whole = checkout.repo.join(&inspected.content.path);
        match committed_files(&whole, folder, checkout) {
            Ok(mut package) => {
                add_linked_files(&mut package, folder, checkout);
                inspected.add_files(&package, folder);
            }
            Err(error) => {
                let cause = error.root_cause();
                let message = format!("could not be read: {cause}");
                inspected.concerns = vec![Concern::block("unreadable", &main_file, message)];
            }
        }
    }
    inspected.content.findings = inspected.concerns.iter().map(finding_name).collect();
    inspected
}

/// The helper at `path` without the files that only this machine has. Its files' names are relative
/// to `folder`.
fn committed_files(path: &Path, folder: &str, checkout: &mut Checkout<'_>) -> Result<Package> {
    let (mut snapshot, within) = Snapshot::of_disk(path)?;
    snapshot.retain(|name| checkout.has_file(&joined(folder, name)));
    snapshot.package(&within)
}

/// The gate blocks a link that leaves a skill's folder. One that leads to other committed files is
/// harmless, so those files count as the skill's own.
fn add_linked_files(package: &mut Package, folder: &str, checkout: &mut Checkout<'_>) {
    for fault in std::mem::take(&mut package.faults) {
        let link = checkout.repo.join(joined(folder, &fault.file));
        match linked_files(&link, &fault.file, checkout) {
            Some(files) => {
                for (name, file) in files {
                    package.insert(name, file);
                }
            }
            None => package.faults.push(fault),
        }
    }
}

/// The files that `link` leads to, as a skill has them under `name`. None unless it is a link to
/// committed files that can all be read, and the gate's own fault then stands.
fn linked_files(
    link: &Path,
    name: &str,
    checkout: &mut Checkout<'_>,
) -> Option<Vec<(String, File)>> {
    let real = disk::canonical(link).ok()?;
    let target = disk::relative(checkout.repo, &real)?;
    if !link.is_symlink() || !checkout.has_file(&target) {
        return None;
    }
    if real.is_file() {
        let file = File {
            bytes: disk::in_repo(checkout.repo, &real)
                .ok()?
                .read_bytes(MAX_BYTES)
                .ok()?,
            is_executable: disk::is_executable(&real.metadata().ok()?),
        };
        return Some(vec![(name.to_owned(), file)]);
    }
    let linked = committed_files(&real, &target, checkout).ok()?;
    let files = linked.files().iter();
    let files = files.map(|(inner, file)| (joined(name, inner), file.clone()));
    linked.faults.is_empty().then(|| files.collect())
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

impl Inspected {
    fn add_files(&mut self, package: &Package, folder: &str) {
        let digests = package.digests();
        let lines = digests
            .iter()
            .map(|(name, digest)| format!("{digest} {name}"));
        self.content.hash = short_hash(lines);
        self.digests = Some(digests);
        for concern in vet::inspect(package) {
            let file = joined(folder, &concern.file);
            self.concerns.push(Concern { file, ..concern });
        }
    }

    /// A server has no files, so its entries in the committed configs stand for them.
    fn add_server(&mut self, installation: &Installation, checkout: &mut Checkout<'_>) {
        let mut digests = BTreeSet::new();
        for server in &installation.servers {
            let real = disk::real_path(&server.root.path);
            let Some(config) = disk::relative(checkout.repo, &real) else {
                continue;
            };
            if !checkout.has_file(&config) {
                continue;
            }
            if digests.is_empty() {
                self.content.path.clone_from(&config);
                self.main_file.clone_from(&config);
            }
            let entry = &server.entry;
            digests.insert(entry.digest());
            let words: Vec<&str> = (entry.command.iter().chain(&entry.args).chain(&entry.url))
                .map(String::as_str)
                .collect();
            for concern in vet::inspect(&Package::of_text("launch", words.join(" "))) {
                let file = config.clone();
                self.concerns.push(Concern { file, ..concern });
            }
        }
        self.concerns.sort();
        self.content.hash = short_hash(digests.into_iter());
    }
}

fn short_hash(lines: impl Iterator<Item = String>) -> String {
    let summary = lines.collect::<Vec<_>>().join("\0");
    text::prefix(&text::sha256(summary.as_bytes()), HASH_DIGITS).to_owned()
}
