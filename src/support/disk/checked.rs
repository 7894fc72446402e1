//! Paths that may be used, and the few ways to get one.

use std::io;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use super::paths::{canonical, real_path, real_place};
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};

/// A path that may be read.
#[derive(Clone, Debug)]
pub struct ReadablePath(PathBuf);

/// A path that may be read, written and removed.
#[derive(Clone, Debug)]
pub struct CheckedPath {
    path: ReadablePath,
    /// Only its folder was checked, so a link at the path itself must not be written through.
    is_entry: bool,
}

/// Why a path in a repository may not be used.
#[derive(Debug)]
pub struct Refusal {
    path: PathBuf,
    fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// It is spelled as a path outside the repository, whatever its links are.
    Elsewhere,
    LinksOut,
    /// Writing would create the link's target, wherever that is.
    Dangles,
    AmongGitsFiles,
}

/// A file of the repository at the canonical path `repo`. No link may lead it outside, or among
/// git's own files. It need not exist.
pub fn in_repo(repo: &Path, path: impl AsRef<Path>) -> Result<CheckedPath, Refusal> {
    let path = repo.join(path);
    match fault_of(repo, &path) {
        Some(fault) => Err(Refusal { path, fault }),
        None => Ok(trusted(path)),
    }
}

/// A file that may be the repository's or the user's. It is checked if it is the repository's.
pub fn checked(repo: &Path, path: impl AsRef<Path>) -> Result<CheckedPath, Refusal> {
    match in_repo(repo, path) {
        Err(refusal) if refusal.fault == Fault::Elsewhere => Ok(trusted(refusal.path)),
        other => other,
    }
}

/// A file that no repository can have put there: one in kitroute's own folders, in the user's
/// config, or in a scratch folder.
pub fn trusted(path: impl Into<PathBuf>) -> CheckedPath {
    CheckedPath {
        path: ReadablePath(path.into()),
        is_entry: false,
    }
}

/// A file that is read wherever its links lead, and never written: one that the user has named, a
/// host's settings, or a helper that the inventory has let through.
pub fn followed(path: impl Into<PathBuf>) -> ReadablePath {
    ReadablePath(path.into())
}

/// Goes down from `repo` a part at a time. Most paths have no link, and are never resolved.
fn fault_of(repo: &Path, path: &Path) -> Option<Fault> {
    let Ok(below) = path.strip_prefix(repo) else {
        return Some(Fault::Elsewhere);
    };
    let mut real = repo.to_owned();
    for part in below.components() {
        if part == Component::ParentDir {
            real.pop();
            if !real.starts_with(repo) {
                return Some(Fault::Elsewhere);
            }
            continue;
        }
        real.push(part);
        if real.is_symlink() {
            let Ok(target) = canonical(&real) else {
                return Some(Fault::Dangles);
            };
            if !target.starts_with(repo) {
                return Some(Fault::LinksOut);
            }
            real = target;
        }
    }
    let mut parts = real.iter().skip(repo.iter().count());
    // Some file systems ignore case.
    let is_gits = parts.any(|part| part.eq_ignore_ascii_case(".git"));
    is_gits.then_some(Fault::AmongGitsFiles)
}

impl CheckedPath {
    /// What stands at `name` in this folder, be it a link. Any folder on the way is one that
    /// kitroute makes.
    pub fn entry(&self, name: impl AsRef<Path>) -> Self {
        Self {
            path: ReadablePath(self.join(name)),
            is_entry: true,
        }
    }

    /// Where bytes that are written to it go.
    pub fn destination(&self) -> Self {
        if self.is_entry {
            self.place()
        } else {
            trusted(real_path(self))
        }
    }

    /// Where it stands itself, which is what a removal takes away.
    pub fn place(&self) -> Self {
        Self {
            path: ReadablePath(real_place(self)),
            is_entry: true,
        }
    }
}

impl Refusal {
    fn cause(&self) -> &'static str {
        match self.fault {
            Fault::Elsewhere => "it is outside the repository",
            Fault::LinksOut => "it links out of the repository",
            Fault::Dangles => "it links out of the repository, or to nothing",
            Fault::AmongGitsFiles => "it links out of the work tree, to git's own files",
        }
    }

    /// The warning for a file that is left unread.
    pub fn finding(&self) -> Finding {
        let message = format!("not read: {}", self.cause());
        Finding::new(Code::OutsideRepository, &self.path, message)
    }

    /// The error, with `hint` as the way to put it right.
    pub fn with_hint(&self, hint: &str) -> Hinted {
        Hinted::new(format!("{}: {}", self.path.display(), self.cause()), hint)
    }
}

impl From<Refusal> for anyhow::Error {
    fn from(refusal: Refusal) -> Self {
        refusal.with_hint("remove the link").into()
    }
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        Self::other(refusal.cause())
    }
}

impl Deref for ReadablePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Deref for CheckedPath {
    type Target = ReadablePath;

    fn deref(&self) -> &ReadablePath {
        &self.path
    }
}

impl AsRef<Path> for ReadablePath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl AsRef<Path> for CheckedPath {
    fn as_ref(&self) -> &Path {
        &self.path.0
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn no_link_leads_out_of_a_repository_or_among_gits_files() {
        let scratch = tempfile::tempdir().unwrap();
        let repo = canonical(scratch.path()).unwrap().join("repo");
        fs::create_dir_all(repo.join(".git")).unwrap();
        fs::create_dir_all(repo.join("docs/deep")).unwrap();
        for (link, target) in [
            ("within", "docs/deep"),
            ("out", ".."),
            ("git", ".git"),
            ("nothing", "../missing"),
            ("circle", "circle"),
        ] {
            symlink(target, repo.join(link)).unwrap();
        }
        let cases = [
            ("docs/new/file", None),
            ("within/new", None),
            ("within/../../docs", None),
            ("out/new", Some(Fault::LinksOut)),
            ("out/repo/docs", Some(Fault::LinksOut)),
            ("docs/../out/new", Some(Fault::LinksOut)),
            ("nothing", Some(Fault::Dangles)),
            ("circle/new", Some(Fault::Dangles)),
            ("git/config", Some(Fault::AmongGitsFiles)),
            (".GIT/hooks/new", Some(Fault::AmongGitsFiles)),
            ("docs/../../new", Some(Fault::Elsewhere)),
            ("/etc/new", Some(Fault::Elsewhere)),
        ];
        for (path, expected) in cases {
            let fault = in_repo(&repo, path).err().map(|refusal| refusal.fault);
            assert_eq!(fault, expected, "{path}");
            let is_allowed = matches!(expected, None | Some(Fault::Elsewhere));
            assert_eq!(checked(&repo, path).is_ok(), is_allowed, "{path}");
        }
    }
}
