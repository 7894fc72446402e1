//! The ways to say where a helper is.

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Git,
    Folder,
    /// One file, over HTTP.
    Url,
    /// By `new`, or from a page's launch command.
    #[default]
    Written,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub via: Via,
    /// An address, or an absolute path.
    pub source: String,
    /// Within the source; empty for all of it.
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
    /// A path, a git address, `owner/repo[/path][@ref]`, a forge's page of a folder, or the address of a Markdown file.
    pub fn parse(written: &str, env: &Env, base: &Path) -> Result<Self> {
        let written = written.trim();
        let local = env.resolve(base, Path::new(written));
        // A folder named `https:` must not stand in for an address.
        let is_address = written.contains("://")
            || written
                .split_once(':')
                .is_some_and(|(login, _)| login.contains('@') && !login.contains('/'));
        if !written.is_empty() && !is_address && local.exists() {
            let is_bare = local.join("HEAD").is_file() && local.join("objects").is_dir();
            let via = if is_bare { Via::Git } else { Via::Folder };
            return Ok(Self {
                via,
                source: local.canonicalize()?.to_string_lossy().into_owned(),
                ..Self::default()
            });
        }
        ensure!(
            !written.starts_with(['.', '/', '~', '\\']),
            "{written}: no such file or folder"
        );
        Self::of_address(written)
    }

    /// For what someone else wrote, which must not lead to this machine's own files.
    pub fn remote(written: &str) -> Option<Self> {
        Self::of_address(written.trim())
            .ok()
            .filter(|origin| origin.host_address().is_some())
    }

    /// What fetching it would contact, as an https address where it is reached by ssh. None on this machine.
    pub fn host_address(&self) -> Option<String> {
        match self.source.split_once("://") {
            _ if !matches!(self.via, Via::Git | Via::Url)
                || Path::new(&self.source).is_absolute() =>
            {
                None
            }
            Some(("file", _)) => None,
            Some(("http" | "https", _)) => Some(self.source.clone()),
            Some((_, rest)) => Some(format!("https://{rest}")),
            None => Some(format!("https://{}", self.source.replacen(':', "/", 1))),
        }
    }

    /// Its source without a login or a query, either of which may be a key.
    pub fn shown(&self) -> String {
        let Some((scheme, rest)) = self.source.split_once("://") else {
            return self.source.clone();
        };
        let host_end = rest.find('/').unwrap_or(rest.len());
        let start = rest[..host_end]
            .rfind('@')
            .filter(|_| scheme != "ssh")
            .map_or(0, |at| at + 1);
        format!(
            "{scheme}://{}",
            rest[start..].split('?').next().unwrap_or("")
        )
    }

    fn of_address(written: &str) -> Result<Self> {
        let (address, reference) = written
            .split_once('#')
            .map_or((written, None), |(address, at)| (address, Some(at)));
        let git = |source: String, path: &str, named: Option<&str>| Self {
            via: Via::Git,
            source,
            path: path.trim_matches('/').to_owned(),
            reference: named.or(reference).map(str::to_owned),
            ..Self::default()
        };
        if let Some((scheme, rest)) = address.split_once("://") {
            let is_web = matches!(scheme, "http" | "https");
            ensure!(
                is_web || matches!(scheme, "ssh" | "git" | "file"),
                Hinted::new(
                    format!("`{scheme}` addresses are not supported"),
                    "use https, ssh or file"
                )
            );
            let has_login = is_web
                && rest
                    .split('/')
                    .next()
                    .is_some_and(|host| host.contains('@'));
            ensure!(
                !has_login,
                Hinted::new(
                    "the address holds a login, which would be stored",
                    "use a git credential helper, or ssh"
                )
            );
            let page = ["/-/tree/", "/-/blob/", "/tree/", "/blob/"]
                .iter()
                .find_map(|mark| address.split_once(mark));
            return Ok(match page.filter(|_| is_web) {
                Some((repository, rest)) => {
                    let (at, path) = rest.split_once('/').unwrap_or((rest, ""));
                    git(repository.to_owned(), path, Some(at))
                }
                None if is_web
                    && address
                        .split('?')
                        .next()
                        .is_some_and(|file| file.to_lowercase().ends_with(".md")) =>
                {
                    Self {
                        via: Via::Url,
                        source: address.to_owned(),
                        ..Self::default()
                    }
                }
                None => git(address.trim_end_matches('/').to_owned(), "", None),
            });
        }
        if address.split_once(':').is_some_and(|(login, _)| {
            login.contains('@') && !login.contains('/') && !login.starts_with('-')
        }) {
            return Ok(git(address.to_owned(), "", None));
        }
        let (address, at) = address
            .split_once('@')
            .map_or((address, None), |(address, at)| (address, Some(at)));
        let is_name = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        match address
            .trim_start_matches("github:")
            .splitn(3, '/')
            .collect::<Vec<_>>()[..]
        {
            [owner, name, ref path @ ..] if is_name(owner) && is_name(name) => Ok(git(
                format!("https://github.com/{owner}/{name}"),
                &path.concat(),
                at,
            )),
            _ => bail!(Hinted::new(
                format!("`{}` is not a source", text::shorten(written, 100)),
                "give a catalog id, a path, a git address, owner/repo, or the address of a SKILL.md"
            )),
        }
    }

    /// With the flags `--path` and `--ref`, or a page's keys.
    pub fn narrowed(mut self, path: Option<&str>, reference: Option<&str>) -> Result<Self> {
        self.path = path.map_or(self.path, |path| {
            path.trim_start_matches("./").trim_matches('/').to_owned()
        });
        self.path = self
            .path
            .strip_suffix(crate::helper::MAIN_FILE)
            .filter(|rest| rest.is_empty() || rest.ends_with('/'))
            .unwrap_or(&self.path)
            .trim_end_matches('/')
            .to_owned();
        if self.path == "." {
            self.path.clear();
        }
        ensure!(
            self.path.split(['/', '\\']).all(|part| part != ".."),
            "`{}` leads out of the source",
            self.path
        );
        if let Some(reference) = reference {
            ensure!(
                self.via != Via::Url,
                Hinted::new(
                    "the address of one file has no ref",
                    "give its repository instead"
                )
            );
            (self.via, self.reference) = (Via::Git, Some(reference.to_owned()));
        }
        Ok(self)
    }

    /// Whether both name one thing, at whatever version.
    pub fn is_same(&self, other: &Self) -> bool {
        let plain = |source: &str| {
            source
                .trim_end_matches(".git")
                .replace("git@github.com:", "https://github.com/")
                .to_lowercase()
        };
        !self.source.is_empty()
            && plain(&self.source) == plain(&other.source)
            && self.path == other.path
    }

    /// Where its newer versions appear. The catalog's pin is a version, not a branch to follow.
    pub fn upstream(&self) -> Self {
        let reference = self.reference.clone().filter(|_| self.catalog.is_none());
        Self {
            reference,
            commit: None,
            ..self.clone()
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fallback = if self.catalog.is_some() {
            "its page"
        } else {
            "your own text"
        };
        f.write_str(&if self.source.is_empty() {
            fallback.to_owned()
        } else {
            self.shown()
        })?;
        if !self.path.is_empty() {
            write!(f, ", {}", self.path)?;
        }
        self.commit
            .iter()
            .try_for_each(|commit| write!(f, " at {}", text::prefix(commit, 10)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gives_its_repository_path_and_ref() {
        let cases = [
            ("o/r", "Git https://github.com/o/r  None"),
            (
                "o/r/skills/x@v1",
                "Git https://github.com/o/r skills/x Some(\"v1\")",
            ),
            (
                "https://github.com/o/r/blob/main/x/SKILL.md",
                "Git https://github.com/o/r x Some(\"main\")",
            ),
            (
                "https://gitlab.com/g/s/r/-/tree/v2/x",
                "Git https://gitlab.com/g/s/r x Some(\"v2\")",
            ),
            (
                "git@host.invalid:o/r.git#dev",
                "Git git@host.invalid:o/r.git  Some(\"dev\")",
            ),
            (
                "https://host.invalid/x/SKILL.md",
                "Url https://host.invalid/x/SKILL.md  None",
            ),
        ];
        let env = Env::new("/nowhere".into(), []);
        for (written, expected) in cases {
            let origin = Origin::parse(written, &env, env.cwd())
                .unwrap()
                .narrowed(None, None)
                .unwrap();
            assert_eq!(
                format!(
                    "{:?} {} {} {:?}",
                    origin.via, origin.source, origin.path, origin.reference
                ),
                expected
            );
        }
        for refused in [
            "",
            "name",
            "ext::sh -c x",
            "ftp://host.invalid/x",
            "https://me:pw@host.invalid/r",
            "./gone",
            "-u@h:x",
        ] {
            assert!(
                Origin::parse(refused, &env, env.cwd()).is_err(),
                "{refused}"
            );
        }
    }
}
