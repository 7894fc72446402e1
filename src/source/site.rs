//! A site that publishes skills through `/.well-known/agent-skills/index.json`.
//!
//! In the present format a skill has a `type`, a `url` and a `digest`. In the drafts before it,
//! some of which are under `/.well-known/skills/`, a skill lists its `files`.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use url::Url;

use super::address::Address;
use super::archive;
use super::fetcher::Fetcher;
use super::listing::{ListedFile, Listing};
use super::net::{Refused, Request};
use super::package::{File, MAX_BYTES, MAX_FILES, Package};
use super::{package, well_known};
use crate::helper::MAIN_FILE;
use crate::support::error::Hinted;
use crate::support::{disk, text};

/// What the `$schema` of an index that this release can read starts with.
const KNOWN_SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.";

#[derive(Deserialize)]
struct Index {
    #[serde(rename = "$schema")]
    schema: Option<String>,
    skills: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: String,
    #[serde(rename = "type")]
    kind: Option<String>,
    url: Option<String>,
    digest: Option<String>,
    files: Vec<EntryFile>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum EntryFile {
    Path(String),
    WithDigest { path: String, digest: String },
}

/// The address of the index of the site at `address`.
pub fn find_index(fetcher: &Fetcher<'_>, address: &Address) -> Result<Address> {
    let [present, earlier] = well_known::indexes(address);
    match Site::open(*fetcher, &present) {
        Ok(_) => Ok(present),
        Err(_) if Site::open(*fetcher, &earlier).is_ok() => Ok(earlier),
        Err(error) => Err(error),
    }
}

/// An index. Each skill is downloaded when it is read.
pub struct Site<'a> {
    fetcher: Fetcher<'a>,
    /// Where the index was found, after redirects. The addresses in it are relative to this.
    base: Url,
    /// By name, which is also the skill's path.
    skills: BTreeMap<String, Entry>,
}

impl<'a> Site<'a> {
    pub fn open(fetcher: Fetcher<'a>, address: &Address) -> Result<Self> {
        let (base, bytes) = fetcher.send(Request::get(address)?, disk::MAX_FILE_BYTES)?;
        // The parser's own message may quote the text.
        let index: Index = serde_json::from_str(&text::decode(bytes)).map_err(|error| {
            Hinted::new(
                format!("{address}:{}: it is not an index of skills", error.line()),
                "an index is JSON with a list of `skills`; check the address",
            )
        })?;
        ensure!(
            index.schema.is_none_or(|uri| uri.starts_with(KNOWN_SCHEMA)),
            Hinted::new(
                format!("{address}: its `$schema` is not one that this release knows"),
                "upgrade kitroute, or give the address of the skill itself"
            )
        );
        let mut skills = BTreeMap::new();
        for entry in index.skills {
            ensure!(
                package::is_safe_name(&entry.name) && !entry.name.contains('/'),
                "{address}: a skill in it has no name that a folder could have"
            );
            skills.entry(entry.name.clone()).or_insert(entry);
        }
        Ok(Self {
            fetcher,
            base,
            skills,
        })
    }

    /// A folder for each skill, in which only the main file is listed.
    pub fn list(&self) -> Listing {
        let files = self.skills.keys().map(|name| ListedFile {
            path: format!("{name}/{MAIN_FILE}"),
            ..ListedFile::default()
        });
        Listing::new(files.collect())
    }

    /// Downloads a skill. What is wrong with that skill alone is a fault of the package, and only a
    /// failure to reach the site is an error. `unpack` reads a skill that comes as an archive.
    pub fn package(&self, name: &str, unpack: fn(&[u8]) -> Result<Package>) -> Result<Package> {
        let Some(entry) = self.skills.get(name) else {
            let index = Address::new(self.base.as_str());
            bail!("{index} has no skill named `{name}`");
        };
        let mut package = Package::new(MAIN_FILE);
        let digest = entry.digest.as_deref();
        match (entry.kind.as_deref(), &entry.url) {
            (None, None) => self.add_listed_files(entry, &mut package)?,
            (Some("skill-md" | "archive"), Some(_)) if digest.is_none() => {
                package.block(
                    "hash-mismatch",
                    MAIN_FILE,
                    "has no digest in the site's index",
                );
            }
            (Some("skill-md"), Some(url)) => self.add_file(url, MAIN_FILE, digest, &mut package)?,
            (Some("archive"), Some(url)) => {
                let limit = archive::MAX_BYTES;
                if let Some(bytes) = self.download(url, MAIN_FILE, digest, limit, &mut package)? {
                    match unpack(&bytes) {
                        Ok(unpacked) => package = unpacked,
                        Err(error) => package.block_for(MAIN_FILE, &error),
                    }
                }
            }
            _ => {
                let message = "has no `url`, or an unknown `type`, in the site's index";
                package.block("unreadable", MAIN_FILE, message);
            }
        }
        Ok(package)
    }

    fn add_listed_files(&self, entry: &Entry, package: &mut Package) -> Result<()> {
        let mut files = BTreeMap::from([(MAIN_FILE, None)]);
        for file in &entry.files {
            match file {
                EntryFile::Path(path) => files.insert(path, None),
                EntryFile::WithDigest { path, digest } => files.insert(path, Some(digest.as_str())),
            };
        }
        if files.len() > MAX_FILES {
            package.block_as_too_large();
            return Ok(());
        }
        for (path, digest) in files {
            if !package::is_safe_name(path) {
                package.block_as_leading_out(path);
            } else if package.faults.is_empty() {
                let escaped = path
                    .replace('%', "%25")
                    .replace('#', "%23")
                    .replace('?', "%3F");
                self.add_file(
                    &format!("./{}/{escaped}", entry.name),
                    path,
                    digest,
                    package,
                )?;
            }
        }
        Ok(())
    }

    fn add_file(
        &self,
        url: &str,
        name: &str,
        digest: Option<&str>,
        package: &mut Package,
    ) -> Result<()> {
        let room = MAX_BYTES.saturating_sub(package.size());
        if let Some(bytes) = self.download(url, name, digest, room, package)? {
            let file = File {
                bytes,
                is_executable: false,
            };
            package.insert(name.to_owned(), file);
        }
        Ok(())
    }

    /// None, with a fault for the file `name`, if the site does not have what its index promises.
    fn download(
        &self,
        url: &str,
        name: &str,
        digest: Option<&str>,
        limit: u64,
        package: &mut Package,
    ) -> Result<Option<Vec<u8>>> {
        let request = Request::linked(&self.base, url);
        let bytes = match request.and_then(|request| self.fetcher.send(request, limit)) {
            Ok((_, bytes)) => bytes,
            Err(error) if error.is::<Refused>() => {
                package.block_for(name, &error);
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let actual = format!("sha256:{}", text::sha256(&bytes));
        if digest.is_some_and(|digest| !digest.eq_ignore_ascii_case(&actual)) {
            let message = "does not have the digest that the site's index gives";
            package.block("hash-mismatch", name, message);
            return Ok(None);
        }
        Ok(Some(bytes))
    }
}
