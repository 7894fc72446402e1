//! One reader for each file format. A reader reports direct dependencies and names, never values.
//!
//! A reader is a function from a file's text to [`Facts`](super::facts::Facts). It runs nothing and
//! opens no other file. To add a format, write such a function and list it in [`for_file`].

mod ai;
mod apple;
mod bazel;
mod cargo;
mod ci;
mod containers;
mod cpp;
mod dart;
mod documents;
mod dotenv;
mod dotnet;
mod elixir;
mod field_lists;
mod formats;
mod foundry;
mod go;
mod import_map;
mod imports;
mod javascript;
mod julia;
mod jvm;
mod notebook;
mod npm_specifier;
mod paket;
mod php;
mod python;
mod r;
mod ruby;
mod scripts;
mod syntax;
mod terraform;
mod unity;

pub use self::formats::{Purpose, Reader, for_file, for_included};
pub use self::jvm::gradle_constants::refer_to_constants;
