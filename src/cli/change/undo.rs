//! `kitroute undo`.

use anyhow::Result;

use super::report::run_plan;
use crate::cli::Status;
use crate::cli::consent::Consent;
use crate::cli::ui::Ui;
use crate::context::Context;
use crate::hosts::Host;
use crate::setup::{self, UndoScope};

/// Take back what `apply` or `init` wrote
///
/// It takes back `apply` first. With nothing applied, it takes back `init`.
#[derive(clap::Args)]
pub struct UndoArgs {
    /// Only for these hosts
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// Take back both at once
    #[arg(long)]
    all: bool,
    /// Take back what `init --user` wrote, and nothing of this project
    #[arg(long, conflicts_with = "all")]
    user: bool,
    #[command(flatten)]
    consent: Consent,
}

pub fn undo(args: &UndoArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let scope = if args.user {
        UndoScope::User
    } else if args.all {
        UndoScope::All
    } else {
        UndoScope::Latest
    };
    let plan = setup::plan_undo(context, &args.host, scope)?;
    run_plan(&plan, args.consent, context, ui)
}
