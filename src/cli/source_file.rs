//! `kitroute estimate` and `kitroute outline`, which read one file and need no repository.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::ui::Ui;
use super::{Status, input};
use crate::support::env::Env;
use crate::support::{disk, text};
use crate::window::estimate::Estimate;
use crate::window::{outline, read_source};

#[derive(clap::Args)]
pub struct Args {
    /// A text file
    file: PathBuf,
}

#[derive(Serialize)]
struct OutlineReport<'a> {
    path: &'a Path,
    /// False if the file has no useful outline, and `content` is its source.
    is_outline: bool,
    content: &'a str,
}

impl Args {
    /// The text of the file, or of standard input for `-`.
    fn read(&self, env: &Env) -> Result<String> {
        if self.file.as_os_str() == "-" {
            input::read(env, &self.file)
        } else {
            read_source(
                &disk::followed(env.cwd().join(&self.file)),
                &self.file.to_string_lossy(),
            )
        }
    }
}

pub fn estimate(args: &Args, env: &Env, ui: &Ui) -> Result<Status> {
    let estimate = Estimate::of(&args.read(env)?);
    ui.show(&estimate, &[], |screen| {
        screen.say(&format!(
            "{} by {}, {}, {}",
            text::count(estimate.tokens, "token"),
            estimate.tokenizer,
            text::count(estimate.characters, "character"),
            text::count(estimate.lines, "line"),
        ));
    })
}

pub fn outline(args: &Args, env: &Env, ui: &Ui) -> Result<Status> {
    let source = args.read(env)?;
    let outline = outline::outline(&args.file, &source);
    let report = OutlineReport {
        path: &args.file,
        is_outline: outline.is_some(),
        content: outline.as_deref().unwrap_or(&source),
    };
    ui.show(&report, &[], |screen| screen.verbatim(report.content))
}
