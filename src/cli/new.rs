//! `kitroute new`.

use std::path::PathBuf;

use anyhow::Result;

use super::add::{PlacementArgs, add_candidate};
use super::offer::InstallConsent;
use super::ui::Ui;
use super::{Status, input};
use crate::context::Context;
use crate::install::obtain;

/// Write a skill of your own
///
/// Its text comes from --file, else from standard input, else from your editor.
#[derive(clap::Args)]
pub struct Args {
    /// Lowercase letters, digits and hyphens
    name: String,
    /// Its text, with or without frontmatter; - is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// What it does and when to use it [default: from its text]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    placement: PlacementArgs,
    #[command(flatten)]
    flags: InstallConsent,
}

pub fn run(mut args: Args, context: &Context, ui: &Ui) -> Result<Status> {
    // It is the user's own text, so there is no plan to agree to.
    args.flags.consent.yes = true;
    // A bad name is refused before the user has written anything in their editor.
    obtain::check_name(&args.name)?;
    let description = args.description.as_deref();
    // A JSON string is a quoted string in YAML too.
    let quoted = serde_json::to_string(description.unwrap_or(""))?;
    let template = format!("---\nname: {}\ndescription: {quoted}\n---\n\n", args.name);
    input::compose(
        &context.env,
        ui,
        args.file.as_deref(),
        &template,
        |source| {
            let candidate = obtain::author(&args.name, description, source)?;
            add_candidate(candidate, &args.placement, &args.flags, context, ui)
        },
    )
}
