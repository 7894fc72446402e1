//! `kitroute serve`.

use anyhow::Result;

use super::Status;
use super::ui::{self, Ui};
use crate::context::{Context, Locations};
use crate::feedback;
use crate::mcp::{self, Listener, Setup, ToolSet};
use crate::support::env::Env;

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
    /// Serve the library over HTTP, on HOST:PORT or on a port of loopback. Any other address needs KITROUTE_TOKEN
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "8765")]
    http: Option<String>,
    /// A name that clients reach the HTTP server by, besides its address; may be repeated
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
}

pub fn run(
    args: &Args,
    env: &Env,
    locations: Locations,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    let listener = args
        .http
        .as_ref()
        .map(|address| Listener::bind(address, &args.allow_host, env.var("KITROUTE_TOKEN")))
        .transpose()?;
    ui.warn(&context.findings());
    ui.tell(|screen| {
        if !context.persists() {
            screen.say("persistence is off: nothing is written to disk, and outcomes last only as long as this server");
        }
        listener.iter().for_each(|listener| screen.say(&format!("serving http://{}/mcp", listener.address)));
    });
    let is_shared = listener.is_some();
    let troubled = if is_shared {
        Vec::new()
    } else {
        feedback::scores::troubled(context)?
            .scores
            .into_iter()
            .map(|score| score.slug)
            .collect()
    };
    mcp::serve(
        Setup {
            env: env.clone(),
            locations,
            sets: args.tools.clone(),
            progress: ui::progress(),
            is_shared,
            unwritten: Default::default(),
            tracker: Default::default(),
            troubled,
        },
        listener,
    )?;
    Ok(Status::Done)
}
