//! `kitroute eval`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Status;
use super::ui::{BAD, BOLD, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::search::evaluate::{Miss, evaluate};
use crate::support::text;

const TASK_CHARACTERS: usize = 80;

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
    match written.parse() {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err("give a number from 0 to 1, such as 0.9"),
    }
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let report = evaluate(context, &args.file)?;
    let passes = report.hit_at_1 >= args.floor;
    ui.show(&report, &report.warnings, |screen| {
        for miss in &report.misses {
            draw_miss(screen, &args.file, miss);
        }
        screen.gap();
        let cases = text::count(report.cases, "case");
        screen.say(&format!(
            "{cases}: Hit@1 {:.2}, Hit@5 {:.2}",
            report.hit_at_1, report.hit_at_5
        ));
        if !passes {
            screen.line(&[(BAD, &format!("Hit@1 is under the floor of {}", args.floor))]);
        }
    })?;
    Ok(Status::found_if(!passes))
}

fn draw_miss(screen: &mut Screen<'_>, file: &Path, miss: &Miss) {
    let place = format!("{}:{}: ", file.display(), miss.line);
    let task = text::one_line(&miss.task);
    screen.line(&[
        (BAD, "miss "),
        (PLAIN, &place),
        (BOLD, &text::shorten(&task, TASK_CHARACTERS)),
    ]);
    let mut expected = names_or_nothing(&miss.expected);
    if let Some(rank) = miss.rank {
        expected += &format!(" (in place {rank})");
    }
    screen.facts([("expected", expected), ("got", names_or_nothing(&miss.got))]);
}

fn names_or_nothing(names: &[String]) -> String {
    if names.is_empty() {
        "nothing".to_owned()
    } else {
        names.join(", ")
    }
}
