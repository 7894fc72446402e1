//! Settles what an address alone does not say, by asking the server.

use std::path::Path;

use anyhow::Result;

use super::fetcher::Fetcher;
use super::origin::{Origin, Via};
use super::remote::{self, Remote};
use super::{forge, site};
use crate::support::error::message_and_hint;
use crate::support::process::ProgramFailed;

impl Fetcher<'_> {
    /// The origin that a user means by `written`. Unlike one from [`Origin::parse`], it has the real
    /// ref of a page whose ref holds a slash, and the index of a site that is no repository.
    pub fn locate(&self, written: &str, base: &Path) -> Result<Origin> {
        let mut origin = Origin::parse(written, self.env, base)?;
        if origin.via != Via::Git || !origin.source.expose().starts_with("http") {
            return Ok(origin);
        }
        let location = written.trim().split('#').next().unwrap_or(written);
        match forge::page(location) {
            Some(page) if page.is_ambiguous => self.split_ref_from_path(&mut origin)?,
            None if may_be_site(&origin) => return self.repository_or_site(origin),
            _ => {}
        }
        Ok(origin)
    }

    /// Moves into the ref as much of the path as belongs to it. The longest name that the
    /// repository has wins.
    fn split_ref_from_path(&self, origin: &mut Origin) -> Result<()> {
        let first = origin.reference.clone().unwrap_or_default();
        if first == "HEAD" || remote::is_whole_commit_id(&first) {
            return Ok(());
        }
        let names = Remote::new(*self, &origin.source)?
            .ref_names()
            .map_err(|error| remote::not_fetched(&origin.source, &first, &error))?;
        let whole = format!("{first}/{}/", origin.path);
        for (slash, _) in whole.rmatch_indices('/') {
            let name = &whole[..slash];
            let is_known = ["", "refs/heads/", "refs/tags/"]
                .iter()
                .any(|prefix| names.contains(&format!("{prefix}{name}")));
            if is_known {
                origin.reference = Some(name.to_owned());
                origin.path = whole[slash..].trim_matches('/').to_owned();
                break;
            }
        }
        Ok(())
    }

    fn repository_or_site(&self, origin: Origin) -> Result<Origin> {
        let remote = Remote::new(*self, &origin.source)?;
        // An address that the user has git rewrite is one of a repository.
        if remote.real_address() != origin.source.expose() {
            return Ok(origin);
        }
        let Err(error) = remote.probe() else {
            return Ok(origin);
        };
        let mut failure = remote::not_fetched(&origin.source, "HEAD", &error);
        if error.is::<ProgramFailed>() || self.env.find_program("git").is_none() {
            match site::find_index(self, &origin.source) {
                Ok(source) => {
                    return Ok(Origin {
                        via: Via::Site,
                        source,
                        ..Origin::default()
                    });
                }
                Err(error) => {
                    let (cause, _) = message_and_hint(&error);
                    failure.message += &format!("; nor is it a site with skills: {cause}");
                }
            }
        }
        Err(failure.into())
    }
}

fn may_be_site(origin: &Origin) -> bool {
    origin.reference.is_none()
        && !origin.source.to_string().ends_with(".git")
        && matches!(origin.remote_url(), Some(Ok(url)) if !forge::is_public(&url))
}
