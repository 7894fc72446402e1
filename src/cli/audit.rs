//! `kitroute audit`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::Status;
use super::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen, Ui, WIDTH};
use crate::audit::report::Audit;
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::listing::ListingCost;
use crate::support::env::Env;
use crate::support::{disk, text};
use crate::{audit, mcp};

const ROWS: usize = 8;

/// Show what the library costs, and what of it is used
#[derive(clap::Args)]
pub struct Args {
    /// Write audit.json, with every list in full, in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write a page that needs no network
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Only these hosts [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
}

pub fn run(args: &Args, env: &Env, context: &Context, ui: &Ui) -> Result<Status> {
    let audit = audit::report::audit(context, &args.host, mcp::prompt_tokens())?;
    let save = |path: PathBuf, contents: String| {
        disk::publish(&env.cwd().join(&path), contents.as_bytes())
            .with_context(|| format!("{}: not written", path.display()))
            .map(|()| ui.saved(&path))
    };
    args.out.iter().try_for_each(|folder| {
        save(
            folder.join("audit.json"),
            serde_json::to_string_pretty(&audit)? + "\n",
        )
    })?;
    args.html.iter().try_for_each(|file| {
        save(
            file.clone(),
            audit.graph.html(Some(serde_json::to_value(&audit)?))?,
        )
    })?;
    ui.show(&audit, &audit.warnings, |screen| {
        draw_cost(screen, &audit);
        draw_use(screen, &audit);
        draw_faults(screen, &audit);
        let lazy_pays = audit
            .cost
            .hosts
            .iter()
            .any(|cost| cost.through_server.tokens < cost.after_apply.tokens);
        let fix = if lazy_pays {
            (
                "apply --lazy",
                "list only what fits, and serve the rest on demand",
            )
        } else {
            ("apply", "switch off what does not fit here")
        };
        screen.next(&[
            fix,
            (
                "audit --html audit.html",
                "every helper, to sort and filter",
            ),
        ]);
    })
}

fn draw_cost(screen: &mut Screen<'_>, Audit { cost, .. }: &Audit) {
    screen.heading(
        BOLD,
        "Cost",
        &format!(
            "estimated tokens in every prompt, for {}",
            text::count(cost.installed, "installed helper")
        ),
    );
    let bill = |bill: &ListingCost| match bill.descriptions_dropped {
        0 => bill.tokens.to_string(),
        dropped => format!("{} ({dropped} cut)", bill.tokens),
    };
    let rows = cost.hosts.iter().map(|one| {
        let per_use = one
            .tokens_per_used_helper
            .map_or_else(|| "-".to_owned(), |tokens| tokens.to_string());
        [
            text::label(&one.host),
            one.now.whole_tokens.to_string(),
            bill(&one.now),
            bill(&one.after_apply),
            bill(&one.through_server),
            per_use,
        ]
    });
    let header = [
        "HOST",
        "IN FULL",
        "NOW",
        "AFTER APPLY",
        "THROUGH SERVER",
        "PER USED HELPER",
    ]
    .map(str::to_owned);
    screen.table(
        [BOLD, DIM, PLAIN, PLAIN, PLAIN, PLAIN],
        [header].into_iter().chain(rows),
    );
    if cost
        .hosts
        .iter()
        .any(|one| one.now.descriptions_dropped > 0)
    {
        screen.table(
            [DIM],
            [[
                "cut: skills whose description the host drops, to stay within its budget"
                    .to_owned(),
            ]],
        );
    }
}

fn draw_use(screen: &mut Screen<'_>, audit: &Audit) {
    screen.heading(
        BOLD,
        &format!("Used: {} of {}", audit.cost.used, audit.cost.installed),
        &audit.transcripts.basis,
    );
    let shown = audit
        .invoked
        .iter()
        .filter(|one| one.installed)
        .take(ROWS * 2);
    let rows = shown.map(|one| {
        let [chosen, typed, mandated] =
            [one.chosen, one.typed, one.mandated].map(|count| count.to_string());
        let last = one.last_used.map_or_else(
            || "-".to_owned(),
            |time| time.strftime("%Y-%m-%d").to_string(),
        );
        [
            one.id.to_string(),
            chosen,
            typed,
            mandated,
            format!("{:.1}%", one.share * 100.0),
            last,
        ]
    });
    let header =
        audit.invoked.iter().any(|one| one.installed).then(|| {
            ["", "CHOSEN", "TYPED", "MANDATED", "OF CALLS", "LAST USE"].map(str::to_owned)
        });
    screen.table(
        [BOLD, PLAIN, PLAIN, PLAIN, PLAIN, DIM],
        header.into_iter().chain(rows),
    );
    let skipped = &audit.transcripts.coverage.skipped;
    let skipped = [
        (skipped.damaged_lines, "damaged line"),
        (skipped.oversized_lines, "oversized line"),
        (skipped.unreadable_files, "unreadable file"),
    ];
    let skipped = text::series(
        skipped
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| text::count(*count as usize, noun)),
        "and",
    );
    screen.table(
        [NOTICE],
        (!skipped.is_empty()).then(|| [format!("Skipped {skipped}.")]),
    );

    if !audit.near_misses.is_empty() {
        screen.heading(
            BOLD,
            "Near misses",
            "never used, though your prompts have their words",
        );
        let rows = audit.near_misses.iter().take(ROWS).map(|near| {
            [
                near.id.clone(),
                text::count(near.prompts as usize, "prompt"),
                near.matched.join(", "),
            ]
        });
        screen.table([BOLD, DIM, PLAIN], rows);
    }
    if !audit.dormant.shortlist.is_empty() {
        screen.heading(
            BOLD,
            "Dormant",
            &format!(
                "{} not seen in that period; some helpers are rightly rare",
                audit.dormant.total
            ),
        );
        let rows = audit.dormant.shortlist.iter().take(ROWS).map(|row| {
            [
                row.id.to_string(),
                format!("{} tokens", row.listing_tokens),
                text::shorten(&row.reason, 70).into_owned(),
            ]
        });
        screen.table([BOLD, DIM, PLAIN], rows);
    }
}

fn draw_faults(screen: &mut Screen<'_>, audit: &Audit) {
    if !audit.duplicates.is_empty() {
        screen.heading(
            BOLD,
            "Duplicates",
            &format!(
                "{}, of which {} have diverged",
                audit.duplicates.len(),
                audit.duplicates.iter().filter(|one| one.diverged).count()
            ),
        );
        let mut duplicates: Vec<_> = audit.duplicates.iter().collect();
        duplicates.sort_by_key(|one| !one.diverged);
        let rows = duplicates.into_iter().take(ROWS).map(|one| {
            let copies = one.copies.iter().map(|copy| {
                let hosts = copy.loaded_by.iter().map(text::label).chain(
                    copy.maybe_loaded_by
                        .iter()
                        .map(|host| format!("maybe {}", text::label(host))),
                );
                format!(
                    "{} ({})",
                    copy.root,
                    Some(text::series(hosts, "and"))
                        .filter(|hosts| !hosts.is_empty())
                        .unwrap_or_else(|| "not loaded".to_owned())
                )
            });
            [
                one.name.clone(),
                if one.diverged { "diverged" } else { "same" }.to_owned(),
                copies.collect::<Vec<_>>().join(", "),
            ]
        });
        screen.table([BOLD, NOTICE, PLAIN], rows);
    }
    if !audit.description_problems.is_empty() {
        screen.heading(BOLD, "Descriptions", "");
        let mut by_problem: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        audit
            .description_problems
            .iter()
            .for_each(|one| by_problem.entry(one.problem).or_default().push(&one.name));
        screen.table(
            [NOTICE, PLAIN],
            by_problem
                .iter()
                .map(|(problem, names)| [(*problem).to_owned(), ui::fold(names, WIDTH - 40)]),
        );
    }
}
