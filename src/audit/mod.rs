//! Library + transcripts → what is used, what nearly was, and what is wrong with the rest.

pub mod duplicates;
pub mod graph;
pub mod picture;
pub mod problems;
pub mod report;
pub mod usage;
pub mod vocabulary;

pub use self::duplicates::{Duplicate, duplicates};
pub use self::problems::{Problem, problems};
pub use self::usage::{Invoked, Usage};
pub use self::vocabulary::{NearMiss, Overlap, Vocabulary};
