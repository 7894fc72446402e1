//! The event log: what was served and used, and what came of it. Append-only NDJSON.
//!
//! The user's log is private. With sharing on, usage and ratings of the repository's skills also go
//! to a log in the repository, and count from there.

mod event;
mod experience;
mod fold;
mod log;
mod means;
mod observed;
mod sketch;
mod stats;
mod tasks;
mod trend;

pub use self::event::{
    Event, EventKind, MAX_COMMENT_CHARACTERS, RATINGS, SCORES, Signal, fresh_id,
};
pub use self::experience::Experience;
pub use self::log::{EventLog, Unwritten};
pub use self::observed::Observed;
pub use self::sketch::TaskSketch;
pub use self::stats::{Stats, TrackRecord};
pub use self::trend::Trend;
