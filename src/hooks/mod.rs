//! What the hooks tell a model.
//!
//! The prompt hook runs on every prompt, so it scans nothing and builds nothing. It reads the
//! briefing and the index that the last scan left, and with none it is silent.

pub mod briefing;
mod cache;
mod prompt;
mod start;

pub use self::cache::brief;
pub use self::prompt::{preload, suggest};
pub use self::start::{open_session, open_subagent};
