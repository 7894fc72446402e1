//! Settings. They come in layers, of which a later one wins: the defaults, the user's config, other
//! tools' files in the repository, the repository's config, and `KITROUTE_*` variables.

mod check;
mod defaults;
mod edit;
mod layer;
mod load;
mod merge;
pub mod peers;
pub mod role;
mod rules;
mod sections;
#[cfg(test)]
mod tests;

pub use self::defaults::{DEFAULTS, variable_names};
pub use self::edit::add_to_lists;
pub use self::load::{REPOSITORY_FILE, Settings};
pub use self::sections::*;
