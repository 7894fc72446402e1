//! Where installed helpers came from, and whether they or their sources have changed since.

mod outdated;
mod provenance;
mod updates;

pub use self::outdated::{Check, outdated};
pub use self::provenance::{Edits, Provenance, Upstream, provenance};
pub use self::updates::{refuse_contact, updates};
