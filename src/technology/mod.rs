//! The technologies that kitroute knows: what proves each, and what people call it.

pub mod ecosystems;
mod faults;
pub mod kinds;
mod lexicon;
pub mod needs;
#[cfg(test)]
mod reference;
mod registry;
mod rule;
mod words;

pub use self::ecosystems::{ECOSYSTEMS, IMPORT_LANGUAGES};
pub use self::lexicon::Mention;
pub use self::registry::Technologies;
pub use self::rule::{Category, Inference, Rule, Tier};
pub use self::words::{Word, words};
