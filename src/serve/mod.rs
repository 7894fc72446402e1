//! Hands skills to an agent: those that fit a task, one by name, or a list of them all.

pub mod activate;
mod choose;
pub mod excerpt;
mod files;
pub mod list;
pub mod load;
pub mod show;

/// Where a reply only introduces a skill, its description is cut to this many characters.
const SHORT_DESCRIPTION_CHARACTERS: usize = 200;
