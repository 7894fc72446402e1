//! Where kitroute may write in a wiki.

use anyhow::{Result, bail};

use crate::context::Context;
use crate::support::disk::{self, CheckedPath};
use crate::support::error::Hinted;

/// One of the two wikis that kitroute writes in.
#[derive(Clone, Copy, PartialEq)]
pub enum WikiLayer {
    User,
    Repo,
}

/// The path of `place` in that wiki, for a caller that is about to write there.
pub fn in_wiki(context: &Context, layer: WikiLayer, place: &str) -> Result<CheckedPath> {
    context.ensure_persists()?;
    match layer {
        WikiLayer::User => match context.env.config_dir() {
            Some(folder) => Ok(disk::trusted(folder.join("wiki").join(place))),
            None => bail!(Hinted::new(
                "there is no home folder for your wiki",
                "set HOME or XDG_CONFIG_HOME"
            )),
        },
        WikiLayer::Repo => Ok(disk::in_repo(
            &context.repo,
            format!(".kitroute/wiki/{place}"),
        )?),
    }
}
