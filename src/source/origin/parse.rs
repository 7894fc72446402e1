//! The ways in which a user can write an origin.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Origin, Via};
use crate::source::address::Address;
use crate::source::address_parts::{self, Parts, without_query};
use crate::source::{archive, forge, well_known};
use crate::support::disk;
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::text;

/// An error quotes at most this much of a text that is not a source.
const MAX_QUOTED_CHARACTERS: usize = 100;

impl Origin {
    /// Parses a path, a git address, `owner/repo[/path][@ref]`, the address of a folder's page on a
    /// forge, or that of a Markdown file, an archive or an index. A relative path starts from `base`.
    ///
    /// It contacts nobody. For what a user has typed, `Fetcher::locate` knows better.
    pub fn parse(written: &str, env: &Env, base: &Path) -> Result<Self> {
        let written = written.trim();
        let local = env.resolve(base, Path::new(written));
        // A folder named `https:` must not stand in for an address.
        let is_address = Parts::parse(written).is_some() || address_parts::is_scp_like(written);
        if !written.is_empty() && !is_address && local.exists() {
            return Self::of_local(&local);
        }
        ensure!(
            !written.starts_with(['.', '/', '~', '\\']),
            "{written}: no such file or folder"
        );
        Self::of_address(written)
    }

    /// Parses what someone else wrote. None if it is not a source, or leads to this machine's own
    /// files.
    pub fn remote(written: &str) -> Option<Self> {
        match Self::of_address(written.trim()) {
            Ok(origin) if origin.remote_url().is_some() => Some(origin),
            _ => None,
        }
    }

    fn of_local(path: &Path) -> Result<Self> {
        let is_bare_repository = path.join("HEAD").is_file() && path.join("objects").is_dir();
        let via = if is_bare_repository {
            Via::Git
        } else if path.is_file() && archive::has_extension(&path.to_string_lossy()) {
            Via::Archive
        } else {
            Via::Folder
        };
        Ok(Self {
            via,
            source: Address::new(disk::canonical(path)?.to_string_lossy()),
            ..Self::default()
        })
    }

    /// Parses any form but a local path. `#ref` may follow a repository that names no ref itself.
    fn of_address(written: &str) -> Result<Self> {
        let written = &forge::without_azure_login(written);
        // GitHub's front page of a repository, whose fragment is a heading and not a ref.
        let (written, _) = written.split_once("?tab=").unwrap_or((written, ""));
        let (location, fragment) = split_off(written, '#');
        let mut origin = if let Some(address) = Parts::parse(location) {
            check_address(&address)?;
            if address.is_web() {
                Self::of_web_address(location, &address)
            } else {
                Self::of_git(location.trim_end_matches('/'), "", None)
            }
        } else if address_parts::is_scp_like(location) && !location.starts_with('-') {
            // ssh would take a login that starts with `-` for an option.
            Self::of_git(location, "", None)
        } else {
            Self::of_github_shorthand(location).ok_or_else(|| not_a_source(written))?
        };
        if origin.via == Via::Git && origin.reference.is_none() {
            origin.reference = fragment.map(forge::decode);
        }
        Ok(origin)
    }

    /// A forge's page, a file to download, a site's index, or else a repository.
    fn of_web_address(written: &str, address: &Parts<'_>) -> Self {
        if let Some(page) = forge::page(written) {
            return Self::of_git(&page.repository, &page.path, page.reference.as_deref());
        }
        let is_archive = archive::has_extension(without_query(written));
        let (via, source, path) = if address.is_markdown_file() {
            (Via::Url, written.to_owned(), String::new())
        } else if is_archive && !forge::is_repository(written) {
            (Via::Archive, written.to_owned(), String::new())
        } else if let Some((index, name)) = well_known::split_address(written) {
            (Via::Site, index, name)
        } else {
            return Self::of_git(written.trim_end_matches('/'), "", None);
        };
        Self {
            via,
            source: Address::new(source),
            path,
            ..Self::default()
        }
    }

    /// Parses `[github:]owner/repo[/path][@ref]`.
    fn of_github_shorthand(written: &str) -> Option<Self> {
        let (location, reference) = split_off(without_query(written), '@');
        let (owner, rest) = location.trim_start_matches("github:").split_once('/')?;
        let (name, path) = rest.split_once('/').unwrap_or((rest, ""));
        if !is_github_name(owner) || !is_github_name(name) {
            return None;
        }
        let source = format!("https://github.com/{owner}/{name}");
        Some(Self::of_git(&source, path, reference))
    }

    fn of_git(source: &str, path: &str, reference: Option<&str>) -> Self {
        Self {
            via: Via::Git,
            source: Address::new(source),
            path: path.trim_matches('/').to_owned(),
            reference: reference.map(str::to_owned),
            ..Self::default()
        }
    }
}

/// Refuses an unknown scheme, and a web address with a login.
fn check_address(address: &Parts<'_>) -> Result<()> {
    ensure!(
        address.is_web() || matches!(address.scheme, "ssh" | "git" | "file"),
        Hinted::new(
            format!("`{}` addresses are not supported", address.scheme),
            "use https, ssh or file"
        )
    );
    ensure!(
        !(address.is_web() && address.has_login()),
        Hinted::new(
            "the address holds a login, which would be stored",
            "use a git credential helper, or ssh"
        )
    );
    Ok(())
}

fn not_a_source(written: &str) -> Hinted {
    let quoted = text::shorten(without_query(written), MAX_QUOTED_CHARACTERS);
    Hinted::new(
        format!("`{quoted}` is not a source"),
        "give a catalog id, a path, a git address, owner/repo, or the address of a SKILL.md, an archive or a site",
    )
}

/// What stands before the first `separator`, and what follows it if there is one.
fn split_off(text: &str, separator: char) -> (&str, Option<&str>) {
    match text.split_once(separator) {
        Some((before, after)) => (before, Some(after)),
        None => (text, None),
    }
}

fn is_github_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..")
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(written: &str) -> Result<Origin> {
        let env = Env::new("/nowhere".into(), []);
        Origin::parse(written, &env, env.cwd())
    }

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
                "https://gitlab.com/g/r/-/tree/v2/x?token=1",
                "Git https://gitlab.com/g/r x Some(\"v2\")",
            ),
            (
                "git@host.invalid:o/r.git#dev",
                "Git git@host.invalid:o/r.git  Some(\"dev\")",
            ),
            (
                "https://host.invalid/x/SKILL.md",
                "Url https://host.invalid/x/SKILL.md  None",
            ),
            (
                "https://github.com/o/tree/blob/main/tree/a%20b?plain=1#L3",
                "Git https://github.com/o/tree tree/a b Some(\"main\")",
            ),
            (
                "https://github.com/o/r?tab=readme-ov-file#usage",
                "Git https://github.com/o/r  None",
            ),
            (
                "https://github.com/o/r/releases/tag/v1",
                "Git https://github.com/o/r  Some(\"v1\")",
            ),
            (
                "https://github.com/o/r.skill",
                "Git https://github.com/o/r.skill  None",
            ),
            (
                "https://github.com/o/r/archive/main.zip",
                "Archive https://github.com/o/r/archive/main.zip  None",
            ),
            (
                "https://codeberg.org/o/r/src/branch/dev/x",
                "Git https://codeberg.org/o/r x Some(\"dev\")",
            ),
            (
                "https://bitbucket.org/o/r/src/dev/x/",
                "Git https://bitbucket.org/o/r x Some(\"dev\")",
            ),
            (
                "https://o@dev.azure.com/o/p/_git/r",
                "Git https://dev.azure.com/o/p/_git/r  None",
            ),
            (
                "https://dev.azure.com/o/p/_git/r?path=%2Fa%20b&version=GTv/1&_a=contents",
                "Git https://dev.azure.com/o/p/_git/r a b Some(\"v/1\")",
            ),
            (
                "https://h.invalid/.well-known/skills/x/",
                "Site https://h.invalid/.well-known/skills/index.json x None",
            ),
        ];
        for (written, expected) in cases {
            let origin = parse(written).unwrap().narrowed(None, None).unwrap();
            let parts = format!(
                "{:?} {} {} {:?}",
                origin.via, origin.source, origin.path, origin.reference
            );
            assert_eq!(parts, expected);
        }
    }

    #[test]
    fn what_is_no_source_or_holds_a_login_is_refused() {
        for written in [
            "",
            "name",
            "ext::sh -c x",
            "ftp://host.invalid/x",
            "https://me:pw@host.invalid/r",
            "https://me\\@host.invalid/r",
            "./gone",
            "-u@h:x",
        ] {
            assert!(parse(written).is_err(), "{written}");
        }
    }

    #[test]
    fn an_address_is_stored_as_written_and_shown_without_secrets() {
        let cases = [
            (
                "https://Host.invalid:443/é r",
                "https://Host.invalid:443/é r",
            ),
            (
                "https://Host.invalid/a.md?key=1",
                "https://Host.invalid/a.md",
            ),
            ("git://me@host.invalid/r", "git://host.invalid/r"),
            ("ssh://git@host.invalid/r", "ssh://git@host.invalid/r"),
        ];
        for (written, shown) in cases {
            let origin = parse(written).unwrap();
            assert_eq!(origin.source.expose(), written);
            assert_eq!(origin.source.to_string(), shown);
        }
    }
}
