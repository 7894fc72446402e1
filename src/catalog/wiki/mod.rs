//! The catalog: Markdown pages in layers, of which a later one wins key by key.

mod fields;
mod layer;
mod links;
mod lint;
mod merge;
mod names;
pub mod pack;
mod page;
mod reread;
mod shipped;
mod source;
mod values;

pub use self::fields::{Fields, Origin, Publisher, Scope, Status};
pub use self::layer::Layer;
pub use self::links::{Link, LinkKind};
pub use self::lint::lint;
pub use self::merge::{Entity, Wiki};
pub use self::names::{RESERVED_PAGES, place, targets};
pub use self::page::{Page, parse};
pub use self::reread::text_of;
pub use self::shipped::shipped_text;
pub use self::source::Source;
