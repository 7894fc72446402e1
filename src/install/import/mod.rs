//! Brings someone's collection into the catalog: deduplicate, vet, validate, and then swap its pack
//! in.

mod admit;
mod files;
mod run;

pub use self::files::origin_of;
pub use self::run::{Imported, Request, drop_import, import, locate};
