//! Plumbing that knows nothing of helpers: files, formats, processes, text and diagnostics.

pub mod cache;
pub mod config_file;
pub mod disk;
pub mod edit;
pub mod env;
pub mod error;
pub mod finding;
pub mod frontmatter;
pub mod git_folder;
pub mod ids;
pub mod ignore_rules;
pub mod json;
pub mod markdown;
pub mod number;
pub mod process;
pub mod process_group;
mod process_tree;
#[cfg(test)]
pub mod reference;
pub mod reply;
pub mod stored;
pub mod text;
pub mod transaction;
pub mod tree;
pub mod version;
pub mod wildcard;
pub mod word_lists;
