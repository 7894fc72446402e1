//! Markdown with YAML frontmatter: read as people write it, and edited without moving a byte that
//! need not move.

mod block;
mod entry;
mod read;
mod write;

pub use self::read::{Document, parse, strict, written_keys};
pub use self::write::{line, render, with_key};
