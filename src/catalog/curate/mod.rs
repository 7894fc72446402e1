//! Looking after the wiki: checking it, editing it, and filing things in it.

mod edit;
mod export;
pub mod index_page;
mod lint;
mod log;
mod paths;
mod relink;
mod save;

pub use self::edit::{Edited, edit_page};
pub use self::export::export_wiki;
pub use self::lint::lint;
pub use self::log::log;
pub use self::paths::{WikiLayer, in_wiki};
pub use self::save::{save_file, save_scan};
