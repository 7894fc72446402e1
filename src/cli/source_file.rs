//! `kitroute estimate` and `kitroute outline`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::ui::Ui;
use crate::support::env::Env;
use crate::support::text;
use crate::window::files::read_source;
use crate::window::outline;
use crate::window::tokens::Estimate;

#[derive(clap::Args)]
pub struct Args {
    /// A text file
    file: PathBuf,
}

impl Args {
    fn read(&self, env: &Env) -> Result<String> {
        if self.file.as_os_str() == "-" {
            super::install::read(env, &self.file)
        } else {
            read_source(&env.cwd().join(&self.file), &self.file.to_string_lossy())
        }
    }
}

pub fn estimate(args: &Args, env: &Env, ui: &Ui) -> Result<Status> {
    let estimate = Estimate::of(&args.read(env)?);
    let [tokens, characters, lines] = [
        (estimate.tokens, "token"),
        (estimate.characters, "character"),
        (estimate.lines, "line"),
    ]
    .map(|(count, noun)| text::count(count, noun));
    ui.show(&estimate, &[], |screen| {
        screen.say(&format!(
            "{tokens} by {}, {characters}, {lines}",
            estimate.tokenizer
        ))
    })
}

pub fn outline(args: &Args, env: &Env, ui: &Ui) -> Result<Status> {
    let source = args.read(env)?;
    let outline = outline::outline(&args.file, &source);
    let content = outline.as_deref().unwrap_or(&source);
    ui.show(
        &json!({"path": args.file, "is_outline": outline.is_some(), "content": content}),
        &[],
        |screen| screen.verbatim(content),
    )
}
