//! `kitroute why`.

use anyhow::Result;

use super::Status;
use super::ui::{self, BAD, BOLD, DIM, GOOD, NOTICE, OFFER, PLAIN, Screen, Ui, WIDTH};
use crate::context::Context;
use crate::manifest;
use crate::manifest::explain::{HelperReport, TechnologyReport};
use crate::resolve::Outcome;
use crate::scan::{Evidence, EvidenceKind};
use crate::support::text;
use crate::technology::needs::Basis;

/// Explain a helper's verdict, or why a technology was or was not detected
#[derive(clap::Args)]
pub struct Args {
    /// A helper's id or name, or a technology
    name: String,
    /// Explain the verdict of `scan --recommend --task TEXT`
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let explanation = manifest::explain::why(context, &args.name, args.task.as_deref())?;
    ui.show(&explanation, &explanation.warnings, |screen| {
        explanation
            .helpers
            .iter()
            .for_each(|helper| draw_helper(screen, helper));
        explanation
            .technology
            .iter()
            .for_each(|technology| draw_technology(screen, technology));
    })
}

fn draw_helper(screen: &mut Screen<'_>, report: &HelperReport) {
    let (style, verdict) = match report.verdict {
        Outcome::Load => (GOOD, "loaded"),
        Outcome::Unload => (BAD, "unloaded"),
        Outcome::Suggested => (OFFER, "suggested"),
        Outcome::Withheld => (NOTICE, "withheld"),
        Outcome::Standby => (BOLD, "on standby"),
        Outcome::NotSuggested => (BOLD, "not suggested"),
    };
    screen.heading(style, &format!("{} is {verdict}", report.id), "");
    let basis = match report.needs_from {
        Basis::Page => "as its page says".to_owned(),
        _ if report.needs.is_empty() => "as far as its own text tells".to_owned(),
        inferred => format!("inferred from its {}", text::label(&inferred)),
    };
    let needs = if report.needs.is_empty() {
        "no technology".to_owned()
    } else {
        text::series(&report.needs, "and")
    };
    let facts = [
        ("reason", report.reason.clone()),
        ("needs", format!("{needs}, {basis}")),
    ]
    .into_iter();
    let files = report
        .path
        .iter()
        .map(|path| ("file", path.clone()))
        .chain(report.pages.iter().map(|page| ("page", page.clone())));
    screen.table(
        [DIM, PLAIN],
        facts
            .chain(files)
            .map(|(label, value)| [label.to_owned(), value]),
    );

    if !report.signals.is_empty() {
        screen.heading(BOLD, &format!("Score {:.2}", report.score), "");
        let total: f64 = report.signals.iter().map(|signal| signal.value.abs()).sum();
        let rows = report.signals.iter().map(|signal| {
            let share = format!("{:.0}%", signal.value.abs() / total * 100.0);
            [
                signal.signal.to_owned(),
                format!("{:+.2}", signal.value),
                share,
                signal.detail.clone(),
            ]
        });
        screen.table([PLAIN, BOLD, DIM, PLAIN], rows);
    }
    for found in &report.technologies {
        screen.heading(
            BOLD,
            &format!("Evidence for {}", found.name),
            found.version.as_deref().unwrap_or(""),
        );
        draw_evidence(screen, &found.evidence);
    }
    screen.heading(
        BOLD,
        "To correct this",
        &format!(
            "put one of these between two `---` lines in {}",
            report.override_page
        ),
    );
    let corrections = [
        (
            "requires: [id, …]",
            "the technologies that it needs; [] for none",
        ),
        ("always_load: true", "load it whatever the stack"),
        ("never_load: true", "never load it"),
    ];
    screen.table(
        [PLAIN, DIM],
        corrections.map(|(line, effect)| [line.to_owned(), effect.to_owned()]),
    );
}

fn draw_technology(screen: &mut Screen<'_>, report: &TechnologyReport) {
    let title = format!(
        "{} ({}) is {}",
        report.name,
        report.id,
        if report.detected {
            "detected"
        } else {
            "not detected"
        }
    );
    screen.heading(if report.detected { GOOD } else { BOLD }, &title, "");
    let facts = match &report.detection {
        Some(found) => vec![
            (
                "confidence",
                format!(
                    "{:.2}{}",
                    found.confidence,
                    if found.primary { ", primary" } else { "" }
                ),
            ),
            (
                "version",
                found
                    .versions
                    .iter()
                    .map(|(range, file)| format!("{range} in {file}"))
                    .collect::<Vec<_>>()
                    .join("; "),
            ),
            ("packages", ui::fold(&found.packages, WIDTH - 30)),
            ("helpers", ui::fold(&report.helpers, WIDTH - 30)),
        ],
        None => vec![
            ("reason", report.reason.clone()),
            ("looked for", ui::fold(&report.looked_for, WIDTH - 30)),
            ("set aside", ui::fold(&report.set_aside, WIDTH - 30)),
        ],
    };
    screen.table(
        [DIM, PLAIN],
        facts
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(label, value)| [label.to_owned(), value]),
    );
    if !report.evidence.is_empty() {
        screen.heading(BOLD, "Evidence", "");
        draw_evidence(screen, &report.evidence);
    }
    let key = if report.detected { "deny" } else { "force" };
    screen.heading(
        BOLD,
        "To correct this",
        &format!(
            "put `{key} = [\"{}\"]` under `[scan]` in .kitroute/config.toml",
            report.id
        ),
    );
}

fn draw_evidence(screen: &mut Screen<'_>, evidence: &[Evidence]) {
    let row = |piece: &Evidence| {
        let kind = if piece.kind == EvidenceKind::Implied {
            "implied by".to_owned()
        } else {
            text::label(&piece.kind)
        };
        [piece.to_string(), kind, piece.detail.clone()]
    };
    screen.table([PLAIN, DIM, PLAIN], evidence.iter().map(row));
}
