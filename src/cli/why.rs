//! `kitroute why`.

use anyhow::Result;

use super::Status;
use super::ui::{BAD, BOLD, DIM, GOOD, NOTICE, OFFER, PLAIN, Screen, Ui, WIDTH, fold};
use crate::config::REPOSITORY_FILE;
use crate::context::Context;
use crate::helper::Kind;
use crate::manifest::explain::{self, HelperReport, TechnologyReport};
use crate::resolve::{Outcome, Signal};
use crate::scan::{Evidence, EvidenceKind};
use crate::support::text;
use crate::technology::needs::Basis;

/// What is left for a list beside its label.
const LIST_WIDTH: usize = WIDTH - 30;
/// The lines of a page that overrule a verdict, and what each does.
const CORRECTIONS: [[&str; 2]; 3] = [
    [
        "requires: [id, …]",
        "the technologies that it needs; [] for none",
    ],
    ["always_load: true", "load it whatever the stack"],
    ["never_load: true", "never load it"],
];

/// Explain the verdict on a helper or a technology
#[derive(clap::Args)]
pub struct Args {
    /// A helper's id or name, or a technology
    name: String,
    /// Explain the verdict of `scan --recommend --task TEXT`
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let explanation = explain::why(context, &args.name, args.task.as_deref())?;
    ui.show(&explanation, &explanation.warnings, |screen| {
        for helper in &explanation.helpers {
            draw_helper(screen, helper);
        }
        if let Some(technology) = &explanation.technology {
            draw_technology(screen, technology);
        }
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
    let mut facts = vec![("reason", report.reason.clone())];
    // Unless a page says what a plugin needs, its parts tell.
    if report.kind != Kind::Plugin || report.needs_from == Basis::Page {
        facts.push(("needs", describe_needs(report)));
    }
    facts.push(("file", report.path.clone().unwrap_or_default()));
    facts.push(("not judged", fold(&report.unknown_parts, LIST_WIDTH)));
    facts.extend(report.pages.iter().map(|page| ("page", page.clone())));
    for note in &report.see_also {
        facts.push(("see also", format!("kitroute show {note}")));
    }
    screen.facts(facts);

    if !report.parts.is_empty() {
        screen.heading(BOLD, "Parts", "");
        let rows = report.parts.iter().map(|part| {
            [
                part.name.clone(),
                text::label(&part.outcome),
                part.reason.clone(),
            ]
        });
        screen.table([PLAIN, BOLD, DIM], rows);
    }
    if !report.signals.is_empty() {
        screen.heading(BOLD, &format!("Score {:.2}", report.score), "");
        draw_signals(screen, &report.signals);
        draw_paths(screen, &report.signals);
    }
    for detection in &report.technologies {
        let version = detection.version.as_deref().unwrap_or("");
        screen.heading(BOLD, &format!("Evidence for {}", detection.name), version);
        draw_evidence(screen, &detection.evidence);
    }

    let advice = format!(
        "put one of these between two `---` lines in {}",
        report.override_page
    );
    screen.heading(BOLD, "To correct this", &advice);
    screen.table([PLAIN, DIM], CORRECTIONS.map(|row| row.map(str::to_owned)));
}

/// What a helper needs, and how kitroute knows.
fn describe_needs(report: &HelperReport) -> String {
    let source = match report.needs_from {
        Basis::Page => "as its page says".to_owned(),
        _ if report.needs.is_empty() => "as far as its own text tells".to_owned(),
        inferred => format!("inferred from its {}", text::label(&inferred)),
    };
    if report.needs.is_empty() {
        format!("no technology, {source}")
    } else {
        format!("{}, {source}", text::series(&report.needs, "and"))
    }
}

/// Each signal with its value and its share of all.
fn draw_signals(screen: &mut Screen<'_>, signals: &[Signal]) {
    let total: f64 = signals.iter().map(|signal| signal.value.abs()).sum();
    let rows = signals.iter().map(|signal| {
        [
            signal.kind.to_string(),
            format!("{:+.2}", signal.value),
            format!("{:.0}%", signal.value.abs() / total * 100.0),
            signal.detail.clone(),
        ]
    });
    screen.table([PLAIN, BOLD, DIM, PLAIN], rows);
}

/// How each signal that came over the graph got here.
fn draw_paths(screen: &mut Screen<'_>, signals: &[Signal]) {
    let mut rows = Vec::new();
    for signal in signals.iter().filter(|signal| !signal.path.is_empty()) {
        rows.push([signal.kind.to_string(), signal.path.join(" -> ")]);
    }
    if !rows.is_empty() {
        screen.heading(BOLD, "Paths in the graph", "");
        screen.table([DIM, PLAIN], rows);
    }
}

fn draw_technology(screen: &mut Screen<'_>, report: &TechnologyReport) {
    let TechnologyReport { name, id, .. } = report;
    if let Some(detection) = &report.detection {
        screen.heading(GOOD, &format!("{name} ({id}) is detected"), "");
        let primary = if detection.primary { ", primary" } else { "" };
        let versions: Vec<String> = detection
            .versions
            .iter()
            .map(|(range, file)| format!("{range} in {file}"))
            .collect();
        screen.facts([
            (
                "confidence",
                format!("{:.2}{primary}", detection.confidence),
            ),
            (
                "incidental",
                detection.incidental.clone().unwrap_or_default(),
            ),
            ("version", versions.join("; ")),
            ("packages", fold(&detection.packages, LIST_WIDTH)),
            ("helpers", fold(&report.helpers, LIST_WIDTH)),
        ]);
    } else {
        screen.heading(BOLD, &format!("{name} ({id}) is not detected"), "");
        screen.facts([
            ("reason", report.reason.clone()),
            ("looked for", fold(&report.looked_for, LIST_WIDTH)),
            ("set aside", fold(&report.set_aside, LIST_WIDTH)),
        ]);
    }
    if !report.evidence.is_empty() {
        screen.heading(BOLD, "Evidence", "");
        draw_evidence(screen, &report.evidence);
    }
    let key = if report.detected { "deny" } else { "force" };
    let advice = format!("put `{key} = [\"{id}\"]` under `[scan]` in {REPOSITORY_FILE}");
    screen.heading(BOLD, "To correct this", &advice);
}

fn draw_evidence(screen: &mut Screen<'_>, evidence: &[Evidence]) {
    let mut rows = Vec::new();
    for piece in evidence {
        let kind = match piece.kind {
            EvidenceKind::Implied => "implied by".to_owned(),
            kind => text::label(&kind),
        };
        rows.push([piece.to_string(), kind, piece.detail.clone()]);
    }
    screen.table([PLAIN, DIM, PLAIN], rows);
}
