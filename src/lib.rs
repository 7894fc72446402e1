//! kitroute picks the skills, subagents and MCP servers that fit a repository.
//!
//! Its stable interfaces are the commands, their JSON and the MCP tools. The Rust API is one way in to those:
//!
//! ```
//! let env = kitroute::Env::new(std::env::temp_dir(), []);
//! assert_eq!(kitroute::run(env, ["kitroute", "--version"]), std::process::ExitCode::SUCCESS);
//! ```

mod audit;
mod cache;
mod cli;
mod config;
mod disk;
mod env;
mod finding;
mod frontmatter;
mod host;
mod index;
mod inventory;
mod kit;
mod launch;
mod learned;
mod ledger;
mod library;
mod mcp;
#[cfg(feature = "embeddings")]
mod meaning;
mod model;
mod picture;
mod plan;
mod process;
mod resolve;
mod scan;
mod skill_uri;
mod source;
mod stored;
mod technology;
mod text;
mod tree;
mod version;
mod vocabulary;
mod wiki;
mod window;

pub use cli::run;
pub use env::Env;
