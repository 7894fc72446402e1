//! `kitroute audit`.

mod draw;
mod servers;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::Status;
use super::consent::Consent;
use super::ui::{Screen, Ui};
use crate::audit::servers::{Failure, MeasurePlan, plan_measuring};
use crate::audit::{self, Audit};
use crate::context::Context;
use crate::hosts::Host;
use crate::mcp;
use crate::support::finding::Finding;
use crate::support::{disk, json};

/// An hour, which no server needs in order to start.
const MAX_TIMEOUT_SECONDS: u64 = 3600;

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
    /// First start the configured MCP servers, after a yes, and count their tools' tokens
    #[arg(long)]
    measure_servers: bool,
    /// Start this server although the repository brought it; may be repeated
    #[arg(long, value_name = "NAME", requires = "measure_servers")]
    pick: Vec<String>,
    /// How long each server has to answer
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 20,
        value_parser = clap::value_parser!(u64).range(1..=MAX_TIMEOUT_SECONDS),
        requires = "measure_servers"
    )]
    timeout: u64,
    /// Start the servers without asking
    #[arg(long, short, requires = "measure_servers")]
    yes: bool,
    /// Show the servers' commands and start none
    #[arg(long, requires = "measure_servers")]
    dry_run: bool,
}

/// What `--measure-servers` planned, and how that went.
#[derive(Serialize)]
struct Measuring {
    #[serde(flatten)]
    plan: MeasurePlan,
    started: bool,
    failures: Vec<Failure>,
}

/// The audit, or only the warnings if the servers were not to be started.
#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    audit: Option<&'a Audit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    measuring: Option<&'a Measuring>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warnings: Option<&'a [Finding]>,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    if !args.measure_servers {
        return run_audit(args, None, context, ui);
    }
    let measuring = measure(args, context, ui)?;
    let has_nothing_to_start = measuring.plan.start.is_empty() && !args.dry_run;
    if measuring.started || has_nothing_to_start {
        return run_audit(args, Some(&measuring), context, ui);
    }
    let warnings = context.findings();
    let report = Report {
        audit: None,
        measuring: Some(&measuring),
        warnings: Some(&warnings),
    };
    ui.show(&report, &warnings, |screen| {
        if args.dry_run {
            servers::draw_plan(screen, &measuring.plan);
        }
        screen.say("Nothing was started.");
    })
}

fn measure(args: &Args, context: &Context, ui: &Ui) -> Result<Measuring> {
    let plan = plan_measuring(context, &args.host, &args.pick)?;
    let preview = |screen: &mut Screen<'_>| servers::draw_plan(screen, &plan);
    // A command is shown before it runs, even when there is no question.
    if !args.dry_run && (args.yes || plan.start.is_empty()) {
        ui.tell(preview);
    }
    let mut failures = None;
    if !plan.start.is_empty() {
        let consent = Consent {
            yes: args.yes,
            dry_run: args.dry_run,
        };
        let timeout = Duration::from_secs(args.timeout);
        let attempt = consent.run(ui, preview, || {
            audit::servers::measure(context, &plan, timeout)
        })?;
        failures = attempt.result;
    }
    Ok(Measuring {
        plan,
        started: failures.is_some(),
        failures: failures.unwrap_or_default(),
    })
}

fn run_audit(
    args: &Args,
    measuring: Option<&Measuring>,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    let audit = audit::audit(context, &args.host, mcp::prompt_tokens())?;
    if let Some(folder) = &args.out {
        let json = json::pretty(&audit)?;
        save(&folder.join("audit.json"), &json, context, ui)?;
    }
    if let Some(file) = &args.html {
        let page = audit.graph.html_within(&audit)?;
        save(file, &page, context, ui)?;
    }
    let report = Report {
        audit: Some(&audit),
        measuring,
        warnings: None,
    };
    let failures = measuring.map_or(&[][..], |measuring| &measuring.failures);
    ui.show(&report, &audit.warnings, |screen| {
        draw::draw(screen, &audit, failures);
    })
}

fn save(path: &Path, contents: &str, context: &Context, ui: &Ui) -> Result<()> {
    disk::checked(&context.repo, context.env.cwd().join(path))?
        .write(contents.as_bytes(), disk::Access::Shared)
        .with_context(|| format!("{}: not written", path.display()))?;
    ui.saved(path);
    Ok(())
}
