//! Keeps a context window small. A server cannot take text out of a client's context: it advises, and returns less.

pub mod imports;
pub mod outline;
pub mod pack;
pub mod tokens;
mod tracker;

pub use self::tracker::{Advice, Tracked, Tracker};
