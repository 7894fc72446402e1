//! The skills that ship inside the project's direct dependencies.
//!
//! `locate` finds their folders by name, `contents` lists and vets them, and `needs` ties each
//! skill to its package.

mod contents;
mod locate;
mod names;
mod needs;
mod python;

pub(super) use self::contents::Contents;
pub use self::locate::dependency_roots;
pub(super) use self::needs::tie_to_package;
