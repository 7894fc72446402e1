//! Repository → profile. A scan runs nothing, writes nothing and follows no link out of the
//! repository.
//!
//! `pipeline` runs the stages in this order:
//!
//! 1. `walk` lists the files, and `folders` gives each folder a role, such as product or example.
//! 2. `reading` runs the `readers` over the manifests, which yields `facts`.
//!    `inheritance` and `compiled` settle those that depend on another file.
//! 3. `sightings` matches the facts and the file names against the rules.
//! 4. `languages` counts the source files into a `census`.
//! 5. `claims` weighs all that into the detections and traces of a `profile`. `usage` tells
//!    it how much of the source imports a technology.
//!
//! Afterwards `narrow` can cut a profile down to the `parts` that some work is on.

mod census;
mod claims;
mod compiled;
mod confidence;
mod declared;
mod dependencies;
mod detection;
mod digest;
mod facts;
mod file;
mod file_patterns;
mod folder_patterns;
mod folder_table;
mod folders;
mod git_files;
mod inheritance;
mod kinds;
mod languages;
mod layout;
mod markers;
mod matcher;
mod names;
mod narrow;
mod notebook_text;
mod parts;
pub mod paths;
mod pipeline;
mod profile;
mod readers;
mod reading;
mod sampling;
mod sidelines;
mod sightings;
#[cfg(test)]
mod tests;
mod unread;
mod usage;
mod walk;
mod workspace;

pub use self::declared::{Declared, Ecosystem};
pub use self::narrow::{Rest, narrow};
pub use self::pipeline::{profile, quiet_profile};
pub use self::profile::{Detection, Evidence, EvidenceKind, Profile, ProjectKind};
