//! `kitroute eval`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::ui::{self, BAD, BOLD, DIM, NOTICE, PLAIN, Screen, Ui, WIDTH, fold};
use crate::context::{Context, Locations};
use crate::search::evaluate::{Evaluation, Suite, Trial, evaluate};
use crate::support::text;

const TASK_CHARACTERS: usize = 80;
/// A miss takes about four lines, and these should fit on a screen with the figures.
const MISSES_SHOWN: usize = 8;
/// The room for a list of skills, after its label.
const LIST_WIDTH: usize = WIDTH - 30;

/// Test that skills fire for their tasks; exit 1 under a floor
#[derive(clap::Args)]
pub struct Args {
    /// A file with lines of `task => skill, another`, an evals.json or trigger-eval.json, a
    /// skill's folder, or a folder of skills
    ///
    /// Nothing after `=>` means that no skill should fire. `?skill` is acceptable, and `!skill`
    /// is forbidden.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The least Hit@1 that passes, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    floor: f64,
    /// The least share of served skills that must be right
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_precision: Option<f64>,
    /// The least share of the cases that expect a skill in which one must be served
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_recall: Option<f64>,
    /// The same, where a candidate counts too
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_reach: Option<f64>,
    /// The greatest share of needless or forbidden cases that may be served a wrong skill
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_wrong: Option<f64>,
    /// Print every miss, and not only the worst few
    #[arg(long)]
    all: bool,
}

fn share(written: &str) -> Result<f64, &'static str> {
    match written.parse() {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err("give a number from 0 to 1, such as 0.9"),
    }
}

pub fn run(args: &Args, mut locations: Locations, context: &Context, ui: &Ui) -> Result<Status> {
    let suite = Suite::read(context, &args.paths)?;
    // Only the cases can tell which skills must join the library, so it is opened again with them.
    locations.skills_dirs.extend_from_slice(&suite.skills_dirs);
    let with_skills = Context::open(&context.env, &locations, ui::progress())?;
    with_skills.report(context.findings());
    let report = evaluate(&with_skills, &suite);
    context.report(with_skills.findings());
    let report = report?;

    ui.show(&report, &report.warnings, |screen| {
        draw_misses(screen, &report, args.all);
        draw_figures(screen, &report);
    })?;
    // These go to stderr, so that the reason for exit 1 shows with `--json` too.
    let failures = failures(args, &report);
    ui.tell(|screen| {
        for failure in &failures {
            screen.line(&[(BAD, failure)]);
        }
    });
    Ok(Status::found_if(!failures.is_empty()))
}

/// A sentence for each limit that is not kept. A limit on a figure that could not be measured
/// fails, since it would otherwise pass while it checks nothing.
fn failures(args: &Args, report: &Evaluation) -> Vec<String> {
    let floors = [
        ("Hit@1", Some(report.hit_at_1), Some(args.floor)),
        ("Precision", report.precision, args.min_precision),
        ("Recall", report.recall, args.min_recall),
        ("Reach", report.reach, args.min_reach),
    ];
    let mut failures = Vec::new();
    for (name, figure, floor) in floors {
        match (figure, floor) {
            (Some(figure), Some(floor)) if figure < floor => {
                failures.push(format!(
                    "{name} is under the floor of {floor}: it is {figure:.3}"
                ));
            }
            (None, Some(_)) => failures.push(format!(
                "{name} has a floor, but nothing counts towards it; add cases, or drop the floor"
            )),
            _ => {}
        }
    }
    match (report.wrong, args.max_wrong) {
        (Some(wrong), Some(limit)) if wrong > limit => {
            failures.push(format!(
                "Wrong is over the limit of {limit}: it is {wrong:.3}"
            ));
        }
        (None, Some(_)) => failures.push(
            "Wrong has a limit, but every case expects a skill; add cases, or drop the limit"
                .to_owned(),
        ),
        _ => {}
    }
    failures
}

fn draw_misses(screen: &mut Screen<'_>, report: &Evaluation, shows_all: bool) {
    let mut misses: Vec<&Trial> = report.misses.iter().chain(&report.near_misses).collect();
    // A wrong skill's text does the most harm, and then a right skill that the model never sees.
    misses.sort_by_key(|miss| (miss.wrong.is_empty(), miss.reached));
    let shown = if shows_all {
        misses.len()
    } else {
        MISSES_SHOWN
    };
    for miss in misses.iter().take(shown) {
        draw_miss(screen, miss);
    }
    if misses.len() <= shown {
        return;
    }
    let title = format!("{} more", misses.len() - shown);
    screen.heading(BOLD, &title, "--all prints them");
    let wrong = misses.iter().flat_map(|miss| &miss.wrong);
    let unserved = misses
        .iter()
        .filter(|miss| miss.right.is_empty())
        .flat_map(|miss| &miss.expected);
    screen.facts([
        ("most often wrong", most_frequent(wrong)),
        ("most often not served", most_frequent(unserved)),
    ]);
}

fn draw_miss(screen: &mut Screen<'_>, miss: &Trial) {
    let label = if miss.is_hit_at(1) {
        (NOTICE, "near miss ")
    } else {
        (BAD, "miss ")
    };
    let place = format!("{}:{}: ", miss.file, miss.line);
    let task = text::one_line(&miss.task);
    screen.line(&[
        label,
        (PLAIN, &place),
        (BOLD, &text::shorten(&task, TASK_CHARACTERS)),
    ]);
    let mut expected = names_or_nothing(&miss.expected);
    if let Some(rank) = miss.rank {
        expected += &format!(" (in place {rank})");
    } else if miss.expected.is_empty() && !miss.forbidden.is_empty() {
        expected = format!("anything but {}", miss.forbidden.join(", "));
    }
    screen.facts([
        ("expected", expected),
        ("served", names_or_nothing(&miss.served)),
        ("candidates", miss.candidates.join(", ")),
    ]);
}

fn draw_figures(screen: &mut Screen<'_>, report: &Evaluation) {
    screen.gap();
    let cases = text::count(report.cases, "case");
    screen.say(&format!(
        "{cases}: Hit@1 {:.2}, Hit@5 {:.2}",
        report.hit_at_1, report.hit_at_5
    ));
    let counts = &report.counts;
    let rows = [
        figure_row(
            "precision",
            report.precision,
            counts.right_skills,
            counts.judged_skills(),
            "served skills are right",
        ),
        figure_row(
            "recall",
            report.recall,
            counts.positives_served,
            counts.positives,
            "cases that expect a skill were served a right one",
        ),
        figure_row(
            "reach",
            report.reach,
            counts.positives_reached,
            counts.positives,
            "were served one, or had it as a candidate",
        ),
        figure_row(
            "wrong",
            report.wrong,
            counts.negatives_served,
            counts.negatives,
            "needless or forbidden cases were served a wrong skill",
        ),
    ];
    screen.table([PLAIN, BOLD, DIM], rows);
}

fn figure_row(
    name: &str,
    share: Option<f64>,
    part: usize,
    whole: usize,
    what: &str,
) -> [String; 3] {
    let share = ui::or_dash(share.map(|share| format!("{share:.2}")));
    [name.to_owned(), share, format!("{part} of {whole} {what}")]
}

/// As many of the names as fit on a line, each with its count, the most frequent first.
fn most_frequent<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name).or_insert(0_usize) += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let counted: Vec<String> = counts
        .iter()
        .map(|(name, count)| format!("{name} ({count})"))
        .collect();
    fold(&counted, LIST_WIDTH)
}

fn names_or_nothing(names: &[String]) -> String {
    if names.is_empty() {
        "nothing".to_owned()
    } else {
        names.join(", ")
    }
}
