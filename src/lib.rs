//! kitroute picks the skills, subagents and MCP servers that fit a repository.
//!
//! Its stable interfaces are the commands, their JSON and the MCP tools. The Rust API is one way in
//! to those:
//!
//! ```
//! let env = kitroute::Env::new(std::env::temp_dir(), []);
//! assert_eq!(kitroute::run(env, ["kitroute", "--version"]), std::process::ExitCode::SUCCESS);
//! ```

#![cfg_attr(
    test,
    allow(clippy::disallowed_methods, reason = "tests set up their own files")
)]

mod audit;
mod catalog;
mod cli;
mod compat;
mod config;
mod context;
mod feedback;
mod helper;
mod hooks;
mod hosts;
mod install;
mod manifest;
mod mcp;
mod mcp_client;
mod records;
mod resolve;
mod scan;
mod search;
mod serve;
mod setup;
mod source;
mod support;
mod technology;
mod window;

pub use cli::run;
pub use support::env::Env;
