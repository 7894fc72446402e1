//! `kitroute serve`.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::Status;
use super::ui::{self, Ui};
use crate::context::{Context, Locations};
use crate::feedback;
use crate::mcp::{self, FindingsCallback, Listener, ServerOptions, ToolSet};
use crate::support::finding::Finding;

/// Run the MCP server
#[derive(clap::Args)]
pub struct Args {
    /// The sets of tools to offer
    #[arg(
        long,
        value_name = "SET,...",
        value_delimiter = ',',
        default_value = "core"
    )]
    tools: Vec<ToolSet>,
    /// Serve the library over HTTP, on HOST:PORT or on a port of loopback. Any other address needs
    /// KITROUTE_TOKEN
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "8765")]
    http: Option<String>,
    /// A name that clients reach the HTTP server by, besides its address; may be repeated
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
}

pub fn run(args: &Args, locations: Locations, context: &Context, ui: &Ui) -> Result<Status> {
    let env = &context.env;
    let token = env.var("KITROUTE_TOKEN");
    let listener = match &args.http {
        Some(address) => Some(Listener::bind(address, &args.allow_host, token)?),
        None => None,
    };
    ui.log_warnings(&context.findings());
    announce(context, listener.as_ref(), ui);

    let is_shared = listener.is_some();
    // The user's own results are not for other people to see.
    let troubled_skills = if is_shared {
        Vec::new()
    } else {
        troubled_skills(context)?
    };
    let shown = context.findings();
    ui.log_warnings(&shown);

    let options = ServerOptions {
        env: env.clone(),
        tool_sets: args.tools.clone(),
        is_shared,
        troubled_skills,
        progress: ui::progress(),
        on_findings: warn_once(context, shown),
        locations,
    };
    mcp::serve(options, listener)?;
    Ok(Status::Done)
}

fn announce(context: &Context, listener: Option<&Listener>, ui: &Ui) {
    ui.tell(|screen| {
        if !context.persists() {
            screen.say(
                "persistence is off: nothing is written to disk, and outcomes last only as long \
                 as this server",
            );
        }
        if let Some(listener) = listener {
            screen.say(&format!("serving http://{}/mcp", listener.address));
        }
    });
}

/// The slugs of the skills that have had poor results.
fn troubled_skills(context: &Context) -> Result<Vec<String>> {
    let scores = feedback::scores::needing_attention(context)?.scores;
    Ok(scores.into_iter().map(|score| score.slug).collect())
}

/// Warns on stderr of each finding the first time that a call has it, unless it has been `shown`.
fn warn_once(context: &Context, shown: Vec<Finding>) -> FindingsCallback {
    let shown = BTreeSet::from_iter(shown);
    // Calls run on other threads, so they share a `Ui` of their own, which skips repeats.
    let is_json = false;
    let mut ui = Ui::new(&context.env, is_json);
    ui.set_locations(context, &Locations::default());
    let ui = Mutex::new(ui);
    Box::new(move |findings| {
        let unseen = findings.iter().filter(|finding| !shown.contains(finding));
        let unseen: Vec<Finding> = unseen.cloned().collect();
        let ui = ui.lock().unwrap_or_else(PoisonError::into_inner);
        ui.log_warnings(&unseen);
    })
}
