//! Installs, updates and removes helpers, and imports collections of them into the catalog.
//!
//! An install has four steps. [`obtain`] fetches a [`Candidate`] into memory. [`offer`] works out
//! what installing it would do, and puts it through the [`Gate`]. [`approval`] says who may agree
//! to that. [`install`] writes exactly what was offered.

pub mod approval;
pub mod batch;
mod candidate;
mod carry_out;
pub mod collection;
pub mod diff;
mod entries;
mod gate;
pub mod import;
mod known;
mod lookup;
pub mod manage;
pub mod obtain;
pub mod offer;
mod places;
mod products;
pub mod reviews;
mod sources;
mod standing;
mod subagent;
pub mod sync;
mod target;
pub mod upkeep;
pub mod vet;

pub use self::candidate::Candidate;
pub use self::carry_out::{Done, install, removable, remove};
pub use self::gate::{Answers, Gate, GateVerdict};
pub use self::known::share_earlier_installs;
pub use self::lookup::Copies;
pub use self::offer::Offer;
pub use self::standing::Standing;
pub use self::target::Placement;
pub use self::upkeep::{Edits, Provenance, Upstream};
