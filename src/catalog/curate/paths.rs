//! Where kitroute may write in a wiki.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::context::Context;
use crate::support::disk;
use crate::support::error::Hinted;

/// One of the two wikis that kitroute writes in.
#[derive(Clone, Copy, PartialEq)]
pub enum WikiLayer {
    User,
    Repo,
}

/// The path of `place` in that wiki, for a caller that is about to write there.
pub fn in_wiki(context: &Context, layer: WikiLayer, place: &str) -> Result<PathBuf> {
    context.ensure_persists()?;
    match layer {
        WikiLayer::User => match context.env.config_dir() {
            Some(folder) => Ok(folder.join("wiki").join(place)),
            None => bail!(Hinted::new(
                "there is no home folder for your wiki",
                "set HOME or XDG_CONFIG_HOME"
            )),
        },
        WikiLayer::Repo => {
            let path = context.repo.join(".kitroute/wiki").join(place);
            if disk::leads_out(&context.repo, &path) {
                bail!(links_out(&path));
            }
            Ok(path)
        }
    }
}

/// The error for a path in a repository's wiki that leads out of the repository.
pub(super) fn links_out(path: &Path) -> Hinted {
    Hinted::new(
        format!("{}: it links out of the repository", path.display()),
        "remove the link",
    )
}
