//! Starts or reaches a configured MCP server, and asks it a few things within a deadline.
//!
//! It speaks JSON-RPC itself. It must bound all that a stranger's server sends, and take what hosts
//! take even where the schema does not, and it needs only three requests.

mod http;
pub mod secrets;
mod session;
mod stdio;
mod transport;

use std::time::Duration;

use anyhow::{Result, anyhow};

use self::http::Http;
pub use self::session::Session;
use self::stdio::Stdio;
use self::transport::{Deadline, Transport};
use crate::hosts::startup::{Endpoint, Startup};
use crate::support::{error, text};

/// An error may quote the server, so it is cut to this many characters.
const MAX_ERROR_CHARACTERS: usize = 300;

/// Opens a session as the client named `client` and gives it to `work`, all within `timeout`. By
/// the time it returns, the server's processes have ended. An error holds no secret.
pub fn with_session<T>(
    startup: &Startup,
    client: &str,
    timeout: Duration,
    work: impl FnOnce(&mut Session) -> Result<T>,
) -> Result<T> {
    let result = connect(&startup.endpoint, Deadline::after(timeout))
        .and_then(|transport| Session::open(transport, client))
        .and_then(|mut session| work(&mut session));
    result.map_err(|error| {
        let cause = secrets::scrub(&error::inline(&error), startup);
        let line = text::one_line(&text::printable(&cause));
        anyhow!("{}", text::shorten(&line, MAX_ERROR_CHARACTERS))
    })
}

fn connect(endpoint: &Endpoint, deadline: Deadline) -> Result<Box<dyn Transport>> {
    Ok(match endpoint {
        Endpoint::Program { command, args, env } => {
            Box::new(Stdio::start(command, args, env, deadline)?)
        }
        Endpoint::Remote(remote) => Box::new(Http::connect(remote, deadline)?),
    })
}
