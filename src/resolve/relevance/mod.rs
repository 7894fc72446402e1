//! How well each helper serves a task: the one ranker behind `search`, the server and the hook.
//!
//! A [`Task`] is the text as terms. [`Matches`] is what the index has of those terms. [`rank`]
//! orders the helpers by that and by their [`Stance`] to the repository, scores each by its
//! [`Clues`], and gives [`Hit`]s. The numbers are all in [`tuning`].

mod clues;
mod hit;
mod lookup;
mod matches;
mod rank;
mod rivals;
mod stance;
mod task;
pub mod tuning;

pub use self::clues::Clues;
pub use self::hit::Hit;
pub use self::lookup::HelperLookup;
pub use self::matches::Matches;
pub use self::rank::rank;
pub use self::stance::Stance;
pub use self::task::Task;
