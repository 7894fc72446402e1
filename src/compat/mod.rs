//! Eases the move from context-steward and context-teleport: imports their files, and knows the
//! names that their clients call.
//!
//! Their files are only read, and a second import adds nothing.

mod migration;
pub mod steward;
pub mod teleport;
pub mod tool_names;

pub use self::migration::{Migrated, Migration, migrate};
