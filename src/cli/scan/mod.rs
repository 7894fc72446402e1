//! `kitroute scan`.

mod manifest;
mod profile;

use anyhow::Result;

use super::Status;
use super::ui::{Screen, Ui};
use crate::catalog::curate;
use crate::context::Context;
use crate::manifest::{Recommendation, recommend};
use crate::setup::first_run;
use crate::{hooks, scan};

/// Show the stack, and with --recommend the helpers that fit it
#[derive(clap::Args)]
pub struct Args {
    /// Say which helpers to load, unload and install
    #[arg(long)]
    recommend: bool,
    /// Favour the helpers for what you are about to do
    #[arg(long, value_name = "TEXT", requires = "recommend")]
    task: Option<String>,
    /// Fold no list
    #[arg(long)]
    all: bool,
    /// File the profile in the repository's wiki, under raw/scans/
    #[arg(long)]
    save: bool,
}

/// How much of each long list is shown.
#[derive(Clone, Copy, PartialEq)]
enum Lists {
    Folded,
    Whole,
}

impl Lists {
    /// `folded` is the limit on a width or a count that holds unless the lists are shown whole.
    fn limit(self, folded: usize) -> usize {
        match self {
            Self::Folded => folded,
            Self::Whole => usize::MAX,
        }
    }
}

/// Draws the technologies in a few rows of a narrow terminal.
pub fn draw_stack(screen: &mut Screen<'_>, profile: &scan::Profile) {
    profile::draw_summary(screen, profile, profile::NARROW_SUMMARY_WIDTH);
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let lists = if args.all {
        Lists::Whole
    } else {
        Lists::Folded
    };
    if !args.recommend {
        let mut profile = scan::profile(context);
        // The config's findings belong in this report too.
        profile.warnings = context.findings();
        if args.save {
            ui.saved(&curate::save_scan(context, &profile)?);
        }
        return ui.show(&profile, &profile.warnings, |screen| {
            profile::draw(screen, &profile, lists)
        });
    }

    let Recommendation {
        mut survey,
        manifest,
    } = recommend(context, args.task.as_deref())?;
    // The prompt hook never scans, so it works from what the last recommendation leaves for it.
    hooks::brief(context, &mut survey);
    if args.save {
        ui.saved(&curate::save_scan(context, &survey.profile)?);
    }
    ui.show(&manifest, &manifest.warnings, |screen| {
        profile::draw_summary(screen, &survey.profile, lists.limit(profile::SUMMARY_WIDTH));
        manifest::draw(screen, &manifest, &survey.profile, lists);
        manifest::draw_next(screen, &manifest, lists, first_run::is_set_up(context));
    })
}
