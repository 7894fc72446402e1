//! Library + transcripts → what is used, what nearly was, and what is wrong with the rest.

mod duplicates;
mod problems;
mod usage;
mod vocabulary;

pub use self::duplicates::{Duplicate, duplicates};
pub use self::problems::{Problem, problems};
pub use self::usage::{Invoked, Usage};
pub use self::vocabulary::{NearMiss, Overlap, Vocabulary};
