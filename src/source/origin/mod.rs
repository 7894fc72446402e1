//! Where a helper comes from.

mod parse;

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize, Serializer};
use url::{ParseError, Url};

use super::address::Address;
use super::address_parts::{self, Parts};
use crate::helper::MAIN_FILE;
use crate::support::error::Hinted;
use crate::support::text;

/// How many digits of a commit's id are shown.
const SHORT_COMMIT_DIGITS: usize = 10;

/// How a source is fetched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Git,
    Folder,
    /// One file, over HTTP.
    Url,
    /// A zip or a tar archive, on this machine or over HTTP.
    Archive,
    /// A site's index of skills, in which a skill's path is its name.
    Site,
    /// It is not fetched: `new` wrote it, or it was made from a page's launch command.
    #[default]
    Written,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub via: Via,
    /// A path is absolute.
    pub source: Address,
    /// The place within the source. It is empty for all of it.
    pub path: String,
    /// The branch, tag or commit that was asked for.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The commit that was fetched.
    pub commit: Option<String>,
    /// The id of the catalog's page that led here.
    pub catalog: Option<String>,
}

impl Origin {
    /// The folder or the file at `path`, taken as it is.
    pub fn of_folder(path: &Path) -> Self {
        Self {
            via: Via::Folder,
            source: Address::new(path.to_string_lossy()),
            ..Self::default()
        }
    }

    /// Applies the flags `--path` and `--ref`, or the same keys of a page. A path that ends in
    /// `SKILL.md` becomes the skill's folder.
    pub fn narrowed(mut self, path: Option<&str>, reference: Option<&str>) -> Result<Self> {
        let path = match path {
            Some(path) => path.trim_start_matches("./").trim_matches('/'),
            None => &self.path,
        };
        self.path = helper_path(path).to_owned();
        ensure!(
            self.path.split(['/', '\\']).all(|part| part != ".."),
            "`{}` leads out of the source",
            self.path
        );
        if let Some(reference) = reference {
            ensure!(
                !matches!(self.via, Via::Url | Via::Archive | Via::Site),
                Hinted::new(
                    "one file, an archive or a site has no ref",
                    "give its repository instead"
                )
            );
            self.via = Via::Git;
            self.reference = Some(reference.to_owned());
        }
        Ok(self)
    }

    /// What fetching it would contact, as an https URL if it is reached by ssh. None if the source
    /// is on this machine.
    pub(super) fn remote_url(&self) -> Option<Result<Url, ParseError>> {
        let source = self.source.expose();
        if matches!(self.via, Via::Folder | Via::Written) || Path::new(source).is_absolute() {
            return None;
        }
        match Parts::parse(source) {
            Some(address) if address.scheme == "file" => None,
            Some(address) => Some(address.to_web_url()),
            None => Some(address_parts::scp_to_web_url(source)),
        }
    }

    /// Serialises it with its whole address, which a later fetch needs. This is only for a record
    /// that nobody but the user may read.
    pub fn serialize_exposed<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serde_json::json!(self);
        json["source"] = self.source.expose().into();
        json.serialize(serializer)
    }

    /// Whether both name one thing, at whatever version.
    pub fn is_same(&self, other: &Self) -> bool {
        !self.source.is_empty()
            && comparable(&self.source) == comparable(&other.source)
            && self.path == other.path
    }

    /// Where its newer versions appear. A ref from the catalog pins a version, and is not a branch
    /// to follow.
    pub fn upstream(&self) -> Self {
        let mut upstream = self.clone();
        upstream.commit = None;
        if self.catalog.is_some() {
            upstream.reference = None;
        }
        upstream
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.source.is_empty() {
            write!(f, "{}", self.source)?;
        } else if self.catalog.is_some() {
            f.write_str("its page")?;
        } else {
            f.write_str("your own text")?;
        }
        if !self.path.is_empty() {
            write!(f, ", {}", self.path)?;
        }
        if let Some(commit) = &self.commit {
            write!(f, " at {}", text::prefix(commit, SHORT_COMMIT_DIGITS))?;
        }
        Ok(())
    }
}

/// `path` without a final `SKILL.md` or slash. The root of the source is the empty path.
fn helper_path(path: &str) -> &str {
    let path = match path.strip_suffix(MAIN_FILE) {
        Some(folder) if folder.is_empty() || folder.ends_with('/') => folder,
        _ => path,
    };
    match path.trim_end_matches('/') {
        "." => "",
        path => path,
    }
}

/// One spelling for the addresses of a repository that differ only in case, in `.git`, or in
/// reaching GitHub by ssh.
fn comparable(source: &Address) -> String {
    source
        .for_page()
        .trim_end_matches(".git")
        .replace("git@github.com:", "https://github.com/")
        .to_lowercase()
}
