//! `kitroute dismiss`.

use anyhow::Result;

use crate::cli::Status;
use crate::cli::ui::{BOLD, PLAIN, Ui};
use crate::context::Context;
use crate::setup;

/// Stop recommending a helper in this repository
#[derive(clap::Args)]
pub struct DismissArgs {
    /// A helper's id or name; with none, list what is dismissed
    name: Option<String>,
    /// Recommend it again
    #[arg(long, requires = "name")]
    undo: bool,
}

pub fn dismiss(args: &DismissArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let report = match &args.name {
        Some(name) if args.undo => setup::restore_dismissed(context, name)?,
        Some(name) => setup::dismiss(context, name)?,
        None => setup::dismissed(context)?,
    };
    ui.show(&report, &[], |screen| {
        let remark = if report.dismissed.is_empty() {
            "nothing"
        } else {
            "`kitroute dismiss --undo NAME` takes one back"
        };
        screen.heading(BOLD, "Dismissed here", remark);
        screen.table([PLAIN], report.dismissed.iter().map(|id| [id.to_string()]));
    })
}
