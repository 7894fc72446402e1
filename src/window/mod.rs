//! Keeps a context window small. A server cannot take text out of a client's context: it advises, and returns less.

pub mod budget;
pub mod files;
pub mod imports;
pub mod outline;
pub mod pack;
pub mod tokens;
pub mod tracker;

pub use self::tracker::{Advice, Tracked, Tracker};
