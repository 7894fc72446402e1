//! How well each helper serves a task: the one ranker behind `search`, the server and the hook.
//!
//! A [`Task`] is the text as terms. [`Matches`] is what the index has of those terms. [`rank`]
//! weighs that with each helper's [`Stance`] to the repository, and gives [`Hit`]s.

mod matches;
mod rank;
mod stance;
mod task;

pub use self::matches::Matches;
pub use self::rank::{Contestants, Hit, SERVED, rank};
pub use self::stance::Stance;
pub use self::task::Task;
