//! Keeps an agent's context window small.
//!
//! A server cannot take text out of its client's context. It can only track what the client holds,
//! advise it on what to let go, and return less: an outline in place of a stale file.

mod advice;
pub mod budget;
pub mod estimate;
mod imports;
pub mod optimize;
pub mod outline;
mod pack;
pub mod read;
mod source;
pub mod status;
mod tokens;
pub mod track;
mod tracker;

pub use self::source::read_source;
pub use self::tracker::Tracker;
