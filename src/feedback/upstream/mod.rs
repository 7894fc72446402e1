//! Sends a proposal to the repository that its skill came from. All of it happens in a clone that
//! kitroute makes for the purpose.

mod plan;
mod send;

pub use self::plan::{Contribution, plan};
pub use self::send::send;
