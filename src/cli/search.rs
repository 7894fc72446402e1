//! `kitroute search`.

use anyhow::Result;

use super::Status;
use super::ui::{BOLD, DIM, GOOD, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::helper::Kind;
use crate::search::save::save_search;
use crate::search::{self, SearchRequest, SearchResult};
use crate::support::text;

const REASON_CHARACTERS: usize = 80;

/// Rank helpers for a task in this repository
#[derive(clap::Args)]
pub struct Args {
    /// What you are about to do
    #[arg(required = true, value_name = "TEXT")]
    task: Vec<String>,
    /// Rank for work on these files or folders; put it after TEXT
    #[arg(long = "file", value_name = "PATH", num_args = 1..)]
    files: Vec<String>,
    /// How many results to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Leave the catalog out
    #[arg(long)]
    installed: bool,
    /// Only helpers of this type
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<Kind>,
    /// File the result in the repository's wiki, under queries/
    #[arg(long)]
    save: bool,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let request = SearchRequest {
        task: args.task.join(" "),
        files: args.files.clone(),
        limit: args.limit,
        installed_only: args.installed,
        kind: args.kind,
    };
    let listing = search::search(context, &request)?;
    if args.save {
        ui.saved(&save_search(context, &request.task, &listing.results)?);
    }
    ui.show(&listing, &listing.warnings, |screen| {
        draw(screen, &listing.results)
    })
}

fn draw(screen: &mut Screen<'_>, results: &[SearchResult]) {
    screen.table([GOOD, DIM, BOLD, DIM, PLAIN], results.iter().map(row));
    screen.gap();
    let has_sure = results.iter().any(|result| result.confident);
    let has_candidates = results.iter().any(|result| result.candidate);
    if has_sure {
        screen.say("* what `load_skills` serves for this task");
    }
    if has_candidates {
        screen.say("? what `load_skills` names as a candidate, for the model to open or ignore");
    }
    if has_sure {
        return;
    }
    if let Some(best) = results.iter().find(|result| result.strong) {
        if let Some(command) = &best.listed.install_command {
            let fits = if has_candidates {
                "surely fits"
            } else {
                "fits"
            };
            screen.say(&format!(
                "No installed skill {fits} this task. The catalog has a helper that does: {command}"
            ));
        }
    } else if !has_candidates {
        screen.say("Nothing fits this task well.");
    }
}

fn mark(result: &SearchResult) -> &'static str {
    if result.confident {
        "*"
    } else if result.candidate {
        "?"
    } else {
        ""
    }
}

fn row(result: &SearchResult) -> [String; 5] {
    let absence = if result.listed.installed {
        ""
    } else {
        "not installed"
    };
    [
        mark(result).to_owned(),
        format!("{:.2}", result.score),
        result.listed.id.to_string(),
        absence.to_owned(),
        text::shorten(&result.reason, REASON_CHARACTERS).into_owned(),
    ]
}
