//! The MCP server, and the only user of rmcp and tokio.

mod handler;
mod http;
pub mod resources;
pub mod skill_uri;
mod stdio;
mod tool;
mod tools;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::Result;

pub use self::http::Listener;
pub use self::tool::ToolSet;
use crate::context::{Context, Locations};
use crate::records::events::Unwritten;
use crate::support::cache::Progress;
use crate::support::env::Env;
use crate::window::Tracker;

/// All that a server keeps between calls. Each call opens the repository and the library anew.
pub struct Setup {
    pub env: Env,
    pub locations: Locations,
    pub sets: Vec<ToolSet>,
    pub progress: Progress,
    /// Over HTTP the callers are other people: nothing is recorded, and no path is taken or given.
    pub is_shared: bool,
    pub unwritten: Arc<Unwritten>,
    pub tracker: Mutex<Tracker>,
    /// The slugs of the skills that needed attention when the server started.
    pub troubled: Vec<String>,
}

impl Setup {
    fn attention(&self) -> String {
        if self.troubled.is_empty() {
            return String::new();
        }
        let slugs = crate::support::text::series(self.troubled.iter().take(5), "and");
        format!(
            " These skills have had poor results and need attention, so follow them with care: {slugs}."
        )
    }

    /// `repo` is a caller's choice of repository.
    fn context(&self, repo: Option<PathBuf>) -> Result<Context> {
        let locations = Locations {
            repo: repo.or_else(|| self.locations.repo.clone()),
            ..self.locations.clone()
        };
        let mut context = Context::open(&self.env, &locations, self.progress.clone())?;
        context.is_shared = self.is_shared;
        context.unwritten = self.unwritten.clone();
        Ok(context)
    }
}

#[derive(Clone)]
struct Server(Arc<Setup>);

/// An estimate of what the server's instructions and default tools add to a prompt.
pub fn prompt_tokens() -> usize {
    let tools = tools::TOOLS
        .iter()
        .filter(|tool| tool.set == ToolSet::Core)
        .map(|tool| serde_json::json!(tool.definition(false)).to_string().len());
    (handler::INSTRUCTIONS.len() + tools.sum::<usize>()).div_ceil(4)
}

/// Serves until the input ends, or with a `listener` until the process is stopped.
pub fn serve(setup: Setup, listener: Option<Listener>) -> Result<()> {
    let server = Server(Arc::new(setup));
    // The work itself is parallel, so a few calls at a time are enough to fill the machine.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(8)
        .enable_all()
        .build()?;
    let served = match listener {
        Some(listener) => runtime.block_on(http::serve(server, listener)),
        None => runtime.block_on(stdio::serve(server)),
    };
    runtime.shutdown_background();
    served
}
