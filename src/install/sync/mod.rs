//! Makes the project's helpers match its lock files, which anyone may have written.

mod differences;
mod restore;

pub use self::differences::{Differences, State, differences};
pub use self::restore::{Left, SyncPlan, plan};
