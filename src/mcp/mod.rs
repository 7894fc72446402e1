//! The MCP server, and the only user of rmcp and tokio.
//!
//! A request comes in through a transport (`stdio` or `http`) to the `handler`, which speaks the
//! protocol. The `server` opens a context for it, and one of the `tools` or `resources` answers.

mod arguments;
mod handler;
mod http;
mod lines;
mod local_paths;
mod malformed;
#[cfg(test)]
mod reference;
mod resources;
mod schema;
mod server;
mod short_manifest;
mod skill_uri;
mod stdio;
mod tool;
mod tools;

use anyhow::Result;

use self::handler::Handler;
pub use self::http::Listener;
use self::server::Server;
pub use self::server::{FindingsCallback, ServerOptions, prompt_tokens};
pub use self::tool::ToolSet;

/// The work of a call is itself parallel, so a few calls at a time are enough to fill the machine.
const MAX_CONCURRENT_CALLS: usize = 8;

/// Serves on standard input and output until the input ends, or with a `listener` over HTTP until
/// the process is stopped.
pub fn serve(options: ServerOptions, listener: Option<Listener>) -> Result<()> {
    let handler = Handler::new(Server::new(options));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MAX_CONCURRENT_CALLS)
        .enable_all()
        .build()?;
    let result = match listener {
        Some(listener) => runtime.block_on(http::serve(handler, listener)),
        None => runtime.block_on(stdio::serve(handler)),
    };
    runtime.shutdown_background();
    result
}
