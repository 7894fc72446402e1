//! The servers' part of `kitroute audit`: the commands that it would start, and their cost.

use crate::audit::Costs;
use crate::audit::servers::{Failure, MeasurePlan, PlannedServer, ServerCost, ServerState};
use crate::cli::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen};
use crate::support::text;

/// The JSON and the page have the rest.
const MAX_ROWS: usize = 12;
/// The room for a list of names, so that its row stays within 80 columns.
const NAMES_WIDTH: usize = 32;

/// Every command is shown whole, since the user's yes is to it.
pub fn draw_plan(screen: &mut Screen<'_>, plan: &MeasurePlan) {
    if plan.start.is_empty() {
        screen.say("There is no server to start.");
    } else {
        let title = format!("Start {}", text::count(plan.start.len(), "server"));
        screen.heading(BOLD, &title, "with your rights, to list their tools");
        for server in &plan.start {
            draw_command(screen, server);
        }
    }
    if !plan.not_picked.is_empty() {
        let remark = "the repository's own; if you trust one, add --pick NAME";
        screen.heading(NOTICE, "Not started", remark);
        for server in &plan.not_picked {
            draw_command(screen, server);
        }
    }
}

fn draw_command(screen: &mut Screen<'_>, server: &PlannedServer) {
    let name = text::one_line(server.id.handle());
    let place = format!("  in {}", server.config);
    screen.line(&[(PLAIN, "  "), (BOLD, &name), (DIM, &place)]);
    let verb = if server.is_remote { "contact " } else { "" };
    screen.say(&format!("    {verb}{}", text::one_line(&server.command)));
    let mut details = Vec::new();
    if let Some(folder) = &server.folder {
        details.push(format!("from the folder {folder}"));
    }
    if !server.sets.is_empty() {
        details.push(format!("with {}", server.sets.join(", ")));
    }
    for detail in details {
        screen.line(&[(PLAIN, "    "), (DIM, &text::one_line(&detail))]);
    }
}

pub fn draw_costs(
    screen: &mut Screen<'_>,
    servers: &[ServerCost],
    costs: &Costs,
    failures: &[Failure],
) {
    if servers.is_empty() {
        return;
    }
    let (measured, others): (Vec<_>, Vec<_>) =
        servers.iter().partition(|server| server.tokens.is_some());
    let remark = format!("{} of {} measured", measured.len(), servers.len());
    screen.heading(BOLD, "Servers", &remark);
    if !measured.is_empty() {
        let header = ["", "TOOLS", "TOKENS", "UNUSED TOOLS"].map(str::to_owned);
        let rows = measured.iter().take(MAX_ROWS).map(|server| row(server));
        screen.table(
            [BOLD, PLAIN, PLAIN, PLAIN],
            [header].into_iter().chain(rows),
        );
        if measured.len() > MAX_ROWS {
            let rest = format!("and {} more", measured.len() - MAX_ROWS);
            screen.indented(DIM, &rest);
        }
        draw_totals(screen, &measured, costs);
    }
    draw_unmeasured(screen, &others, failures);
}

fn row(server: &ServerCost) -> [String; 4] {
    let unused = match server.unused_tools.as_deref() {
        None => "-".to_owned(),
        Some([]) => "none".to_owned(),
        Some(names) if names.len() == server.tools.len() => "all".to_owned(),
        Some(names) => ui::fold(names, NAMES_WIDTH),
    };
    [
        server.id.handle().to_owned(),
        server.tools.len().to_string(),
        server.tokens.unwrap_or(0).to_string(),
        unused,
    ]
}

/// What the measured servers add to each host's prompts, which may be far less than their sum.
fn draw_totals(screen: &mut Screen<'_>, measured: &[&ServerCost], costs: &Costs) {
    let mut rows = Vec::new();
    for cost in &costs.hosts {
        let mut uses = measured.iter().flat_map(|server| &server.hosts);
        let Some(first) = uses.find(|in_host| in_host.host == cost.host) else {
            continue;
        };
        let remark = if first.defers_schemas {
            "it defers schemas until needed"
        } else {
            ""
        };
        let total = format!("{} tokens in every prompt", cost.server_tokens);
        rows.push([cost.host.to_string(), total, remark.to_owned()]);
    }
    if !rows.is_empty() {
        screen.gap();
        screen.table([BOLD, PLAIN, DIM], rows);
    }
}

fn draw_unmeasured(screen: &mut Screen<'_>, servers: &[&ServerCost], failures: &[Failure]) {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for server in servers {
        let why = if failures.iter().any(|failure| failure.id == server.id) {
            "failed"
        } else if server.state == ServerState::Stale {
            "changed since measured"
        } else if server.from_repository {
            "not measured, needs --pick"
        } else {
            "not measured"
        };
        match groups.iter_mut().find(|(reason, _)| *reason == why) {
            Some((_, names)) => names.push(server.id.handle()),
            None => groups.push((why, vec![server.id.handle()])),
        }
    }
    let rows = groups
        .into_iter()
        .map(|(why, names)| [format!("{why}: {}", ui::fold(&names, NAMES_WIDTH))]);
    screen.table([NOTICE], rows);
}
