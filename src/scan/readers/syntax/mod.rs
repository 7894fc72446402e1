//! The ways of taking text apart that several readers share. JSON, TOML and YAML are parsed by
//! [`crate::support::tree`].

mod lexer;
mod lines;
mod strings;
mod tokens;
pub mod xml;

pub use self::lexer::{Dialect, Token};
pub use self::lines::{refuse_conflict, uncommented_lines};
pub use self::strings::{after_last, before, before_any, before_str, split_while};
pub use self::tokens::{Tokens, enclosed, named_argument};
