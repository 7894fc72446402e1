//! The manifest on screen.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Lists;
use crate::cli::ui::{BAD, BOLD, DIM, GOOD, NOTICE, OFFER, PLAIN, Screen, WIDTH, fold, quoted};
use crate::manifest::{Manifest, ManifestEntry};
use crate::scan::Profile;
use crate::support::text;

// How many rows of each long list the folded view has.
const UNLOAD_ROWS: usize = 4;
const SUGGESTION_ROWS: usize = 5;
// The widths that are left for each folded list, beside the rest of its row.
const UNLOADED_NAMES_WIDTH: usize = 50;
const MORE_SUGGESTIONS_WIDTH: usize = WIDTH - 20;

pub fn draw(screen: &mut Screen<'_>, manifest: &Manifest, profile: &Profile, lists: Lists) {
    let installed = manifest.load.len() + manifest.unload.len() + manifest.standby;
    let remark = match (installed, manifest.load.len()) {
        (0, _) => "no helper is installed".to_owned(),
        (_, 0) => format!("none of the {installed} installed is for this stack"),
        (_, loaded) => format!("{loaded} of {installed} installed"),
    };
    screen.heading(GOOD, "Load", &remark);
    draw_scored(screen, &manifest.load);

    if !manifest.unload.is_empty() {
        screen.heading(
            BAD,
            "Unload",
            &format!("{} of {installed} installed", manifest.unload.len()),
        );
        draw_unload(screen, &manifest.unload, lists);
    }
    if !manifest.suggestions.is_empty() {
        screen.heading(OFFER, "Worth installing", "");
        draw_suggestions(screen, &manifest.suggestions, lists);
    }
    if lists == Lists::Whole && !manifest.withheld.is_empty() {
        screen.heading(NOTICE, "Withheld", "");
        draw_scored(screen, &manifest.withheld);
    }

    screen.gap();
    if manifest.standby > 0 {
        screen.say(&format!(
            "On standby, left as they are: {}.",
            manifest.standby
        ));
    }
    if !manifest.gaps.is_empty() {
        let uncovered = manifest
            .gaps
            .iter()
            .filter_map(|gap| profile.get(&gap.technology));
        let names = text::series(uncovered.map(|detection| &detection.name), "or");
        screen.say(&format!("No general helper covers {names}."));
    }
}

/// Helpers with their scores and reasons.
fn draw_scored(screen: &mut Screen<'_>, entries: &[ManifestEntry]) {
    let mut rows = Vec::new();
    for entry in entries {
        let origin = if entry.from_repository {
            " (from this repository's wiki)"
        } else {
            ""
        };
        rows.push([
            entry.id.to_string(),
            format!("{:.2}", entry.score.unwrap_or(0.0)),
            format!("{}{origin}", entry.reason),
        ]);
    }
    screen.table([BOLD, DIM, PLAIN], rows);
}

fn draw_suggestions(screen: &mut Screen<'_>, suggestions: &[ManifestEntry], lists: Lists) {
    let (shown, rest) = suggestions.split_at(suggestions.len().min(lists.limit(SUGGESTION_ROWS)));
    draw_scored(screen, shown);
    if !rest.is_empty() {
        let ids: Vec<&str> = rest.iter().map(|entry| entry.id.as_str()).collect();
        screen.indented(DIM, &format!("and {}", fold(&ids, MORE_SUGGESTIONS_WIDTH)));
    }
}

/// In a long list, helpers with one reason share a row, and the commonest reasons come first.
fn draw_unload(screen: &mut Screen<'_>, unload: &[ManifestEntry], lists: Lists) {
    // Folding takes a row to say "and 1 more", so it would save nothing on one row too many.
    if unload.len() <= lists.limit(UNLOAD_ROWS + 1) {
        let rows = unload
            .iter()
            .map(|entry| [entry.id.to_string(), entry.reason.clone()]);
        screen.table([BOLD, PLAIN], rows);
        return;
    }
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for entry in unload {
        by_reason
            .entry(&entry.reason)
            .or_default()
            .push(&entry.name);
    }
    let mut groups: Vec<(&str, Vec<&str>)> = by_reason.into_iter().collect();
    groups.sort_by_key(|(_, names)| Reverse(names.len()));
    let (shown, rest) = groups.split_at(groups.len().min(UNLOAD_ROWS));

    let rows = shown
        .iter()
        .map(|(reason, names)| [(*reason).to_owned(), fold(names, UNLOADED_NAMES_WIDTH)]);
    screen.table([PLAIN, BOLD], rows);
    if !rest.is_empty() {
        let more: usize = rest.iter().map(|(_, names)| names.len()).sum();
        screen.indented(DIM, &format!("and {more} more"));
    }
}

pub fn draw_next(screen: &mut Screen<'_>, manifest: &Manifest, lists: Lists, is_set_up: bool) {
    let example = manifest
        .load
        .first()
        .or(manifest.suggestions.first())
        .or(manifest.unload.first());
    let why = match example {
        Some(entry) => format!("why {}", quoted(&entry.id)),
        None => "why NAME".to_owned(),
    };
    let mut commands = Vec::new();
    if !is_set_up {
        commands.push(("setup", "install what fits, and set your coding agent up"));
    } else if !manifest.suggestions.is_empty() {
        commands.push(("add --suggested", "install those; `add NAME` takes one"));
    }
    commands.push((why.as_str(), "the signals and the evidence"));
    if lists == Lists::Folded {
        commands.push(("scan --recommend --all", "every list in full"));
    }
    screen.next(&commands);
}
