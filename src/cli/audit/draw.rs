//! The audit on screen.

use std::collections::BTreeMap;

use super::servers;
use crate::audit::servers::{Failure, ServerState};
use crate::audit::{Audit, Costs, Dormant, Duplicate, HelperCopy, Invoked, NearMiss, Problem};
use crate::cli::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen, WIDTH};
use crate::hosts::listing::ListingCost;
use crate::hosts::transcripts::Skipped;
use crate::support::text;

/// The screen shows only the start of each list. The JSON and the page have the rest.
const MAX_ROWS: usize = 8;
const MAX_USED_ROWS: usize = 16;
const MAX_REASON_CHARACTERS: usize = 70;
/// What is left of a line beside the name of a problem.
const NAMES_WIDTH: usize = WIDTH - 40;

pub fn draw(screen: &mut Screen<'_>, audit: &Audit, failures: &[Failure]) {
    draw_cost(screen, &audit.cost);
    servers::draw_costs(screen, &audit.servers, &audit.cost, failures);
    let title = format!("Used: {} of {}", audit.cost.used, audit.cost.installed);
    screen.heading(BOLD, &title, &audit.transcripts.basis);
    draw_invoked(screen, &audit.invoked);
    draw_skipped(screen, &audit.transcripts.coverage.skipped);
    draw_near_misses(screen, &audit.near_misses);
    draw_dormant(screen, &audit.dormant);
    draw_duplicates(screen, &audit.duplicates);
    draw_problems(screen, &audit.description_problems);
    draw_next(screen, audit);
}

fn draw_cost(screen: &mut Screen<'_>, costs: &Costs) {
    let helpers = text::count(costs.installed, "installed helper");
    let remark = format!("estimated tokens in every prompt, for {helpers}");
    screen.heading(BOLD, "Cost", &remark);

    let header = [
        "HOST",
        "IN FULL",
        "NOW",
        "AFTER APPLY",
        "THROUGH SERVER",
        "PER USED HELPER",
    ];
    let mut rows = vec![header.map(str::to_owned)];
    for cost in &costs.hosts {
        rows.push([
            text::label(&cost.host),
            cost.now.whole_tokens.to_string(),
            tokens_and_cuts(&cost.now),
            tokens_and_cuts(&cost.after_apply),
            tokens_and_cuts(&cost.through_server),
            ui::or_dash(cost.tokens_per_used_helper),
        ]);
    }
    screen.table([BOLD, DIM, PLAIN, PLAIN, PLAIN, PLAIN], rows);

    let mut hosts = costs.hosts.iter();
    if hosts.any(|cost| cost.now.descriptions_dropped > 0) {
        let legend = "cut: skills whose description the host drops, to stay within its budget";
        screen.indented(DIM, legend);
    }
}

/// As in `2000 (3 cut)`.
fn tokens_and_cuts(cost: &ListingCost) -> String {
    match cost.descriptions_dropped {
        0 => cost.tokens.to_string(),
        dropped => format!("{} ({dropped} cut)", cost.tokens),
    }
}

fn draw_invoked(screen: &mut Screen<'_>, invoked: &[Invoked]) {
    if !invoked.iter().any(|helper| helper.installed) {
        return;
    }
    let header = ["", "CHOSEN", "TYPED", "MANDATED", "OF CALLS", "LAST USE"];
    let mut rows = vec![header.map(str::to_owned)];
    let installed = invoked.iter().filter(|helper| helper.installed);
    for helper in installed.take(MAX_USED_ROWS) {
        rows.push([
            helper.id.to_string(),
            helper.chosen.to_string(),
            helper.typed.to_string(),
            helper.mandated.to_string(),
            format!("{:.1}%", helper.share * 100.0),
            ui::or_dash(helper.last_used.map(ui::date)),
        ]);
    }
    screen.table([BOLD, PLAIN, PLAIN, PLAIN, PLAIN, DIM], rows);
}

fn draw_skipped(screen: &mut Screen<'_>, skipped: &Skipped) {
    let mut parts = Vec::new();
    for (count, noun) in [
        (skipped.damaged_lines, "damaged line"),
        (skipped.oversized_lines, "oversized line"),
        (skipped.unreadable_files, "unreadable file"),
    ] {
        if count > 0 {
            parts.push(text::count(count as usize, noun));
        }
    }
    if !parts.is_empty() {
        let notice = format!("Skipped {}.", text::series(parts, "and"));
        screen.indented(NOTICE, &notice);
    }
}

fn draw_near_misses(screen: &mut Screen<'_>, near_misses: &[NearMiss]) {
    if near_misses.is_empty() {
        return;
    }
    let remark = "never used, though your prompts have their words";
    screen.heading(BOLD, "Near misses", remark);
    let rows = near_misses.iter().take(MAX_ROWS).map(|skill| {
        [
            skill.id.to_string(),
            text::count(skill.prompts as usize, "prompt"),
            skill.matched.join(", "),
        ]
    });
    screen.table([BOLD, DIM, PLAIN], rows);
}

fn draw_dormant(screen: &mut Screen<'_>, dormant: &Dormant) {
    if dormant.shortlist.is_empty() {
        return;
    }
    let total = dormant.total;
    let remark = format!("{total} not seen in that period; some helpers are rightly rare");
    screen.heading(BOLD, "Dormant", &remark);
    let rows = dormant.shortlist.iter().take(MAX_ROWS).map(|helper| {
        [
            helper.id.to_string(),
            format!("{} tokens", helper.listing_tokens),
            text::shorten(&helper.reason, MAX_REASON_CHARACTERS).into_owned(),
        ]
    });
    screen.table([BOLD, DIM, PLAIN], rows);
}

fn draw_duplicates(screen: &mut Screen<'_>, duplicates: &[Duplicate]) {
    if duplicates.is_empty() {
        return;
    }
    let (diverged, same): (Vec<_>, Vec<_>) =
        duplicates.iter().partition(|duplicate| duplicate.diverged);
    let total = duplicates.len();
    let remark = format!("{total}, of which {} have diverged", diverged.len());
    screen.heading(BOLD, "Duplicates", &remark);

    let mut rows = Vec::new();
    for duplicate in diverged.into_iter().chain(same).take(MAX_ROWS) {
        let state = if duplicate.diverged {
            "diverged"
        } else {
            "same"
        };
        let copies: Vec<String> = duplicate.copies.iter().map(describe_copy).collect();
        rows.push([duplicate.name.clone(), state.to_owned(), copies.join(", ")]);
    }
    screen.table([BOLD, NOTICE, PLAIN], rows);
}

/// The copy's root, and in brackets the hosts that load it.
fn describe_copy(copy: &HelperCopy) -> String {
    let mut hosts: Vec<String> = copy.loaded_by.iter().map(text::label).collect();
    for host in &copy.maybe_loaded_by {
        hosts.push(format!("maybe {}", host.name()));
    }
    if hosts.is_empty() {
        return format!("{} (not loaded)", copy.root);
    }
    format!("{} ({})", copy.root, text::series(hosts, "and"))
}

fn draw_problems(screen: &mut Screen<'_>, problems: &[Problem]) {
    if problems.is_empty() {
        return;
    }
    screen.heading(BOLD, "Descriptions", "");
    let mut names_by_kind: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for problem in problems {
        let names = names_by_kind.entry(text::label(&problem.kind)).or_default();
        names.push(&problem.name);
    }
    let rows = names_by_kind
        .into_iter()
        .map(|(kind, names)| [kind, ui::fold(&names, NAMES_WIDTH)]);
    screen.table([NOTICE, PLAIN], rows);
}

fn draw_next(screen: &mut Screen<'_>, audit: &Audit) {
    let apply = if audit.cost.is_cheaper_through_server() {
        (
            "apply --lazy",
            "list only what fits, and serve the rest on demand",
        )
    } else {
        ("apply", "switch off what does not fit here")
    };
    let page = (
        "audit --html audit.html",
        "every helper, to sort and filter",
    );
    let mut commands = vec![apply, page];
    let mut servers = audit.servers.iter();
    if servers.any(|server| server.state != ServerState::Measured && !server.hosts.is_empty()) {
        commands.push(("audit --measure-servers", "count the servers' tools"));
    }
    screen.next(&commands);
}
