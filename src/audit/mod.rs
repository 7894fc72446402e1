//! Library + transcripts → what is used, what nearly was, and what is wrong with the rest.

mod cost;
mod descriptions;
mod dormant;
mod duplicates;
pub mod graph;
mod invoked;
mod names;
pub mod picture;
mod problems;
mod report;
mod rows;
pub mod servers;
mod share;
mod usage;
mod vocabulary;

pub use self::cost::Costs;
pub use self::dormant::Dormant;
pub use self::duplicates::{Duplicate, HelperCopy};
pub use self::invoked::Invoked;
pub use self::problems::Problem;
pub use self::report::{Audit, audit};
pub use self::vocabulary::NearMiss;
