//! `kitroute eval`.

use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::ui::{BAD, BOLD, DIM, PLAIN, Ui};
use crate::context::Context;
use crate::search;
use crate::support::text;

/// Test that skills fire for their tasks; exit 1 under a floor
#[derive(clap::Args)]
pub struct Args {
    /// Lines of `task => skill, another`; nothing after `=>` means that no skill should fire
    file: PathBuf,
    /// The least Hit@1 that passes, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    floor: f64,
}

fn share(written: &str) -> Result<f64, &'static str> {
    written
        .parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a number from 0 to 1, such as 0.9")
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let report = search::evaluate::evaluate(context, &args.file)?;
    let passes = report.hit_at_1 >= args.floor;
    ui.show(&report, &report.warnings, |screen| {
        for miss in &report.misses {
            let place = format!("{}:{}: ", args.file.display(), miss.line);
            screen.line(&[
                (BAD, "miss "),
                (PLAIN, &place),
                (BOLD, &text::shorten(&text::one_line(&miss.task), 80)),
            ]);
            let listed = |names: &[String]| {
                if names.is_empty() {
                    "nothing".to_owned()
                } else {
                    names.join(", ")
                }
            };
            let rank = miss
                .rank
                .map(|rank| format!(" (in place {rank})"))
                .unwrap_or_default();
            screen.table(
                [DIM, PLAIN],
                [
                    ["expected".to_owned(), listed(&miss.expected) + &rank],
                    ["got".to_owned(), listed(&miss.got)],
                ],
            );
        }
        screen.gap();
        screen.say(&format!(
            "{}: Hit@1 {:.2}, Hit@5 {:.2}",
            text::count(report.cases, "case"),
            report.hit_at_1,
            report.hit_at_5
        ));
        if !passes {
            screen.line(&[(BAD, &format!("Hit@1 is under the floor of {}", args.floor))]);
        }
    })?;
    Ok(Status::found_if(!passes))
}
