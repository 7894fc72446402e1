//! What exists: wiki pages, the installed inventory, the graph, the text index and embeddings.

pub mod curate;
#[cfg(feature = "embeddings")]
pub mod embeddings;
#[cfg(not(feature = "embeddings"))]
#[path = "embeddings/disabled.rs"]
pub mod embeddings;
pub mod graph;
pub mod index;
mod installed;
pub mod instructions;
pub mod inventory;
pub mod library;
pub mod listing;
mod load;
pub mod lookup;
mod placeholders;
pub mod sketch;
pub mod slot;
mod switched_off;
pub mod wiki;

pub use self::installed::installed;
pub use self::load::{Survey, Wikis, impersonal_library, library, library_naming, survey};
