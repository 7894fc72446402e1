//! What is installed: skills, subagents, MCP servers and plugins, wherever they are kept.
//!
//! `roots` says where to look, `read` gives what is there, and that makes an `Item` of each helper.

mod activation;
mod bundle;
mod card;
mod dependencies;
mod dependency;
mod discover;
mod file;
mod ids;
mod infer;
mod item;
mod manual;
mod read;
mod root;
mod roots;
mod server;

pub use self::activation::Activation;
pub use self::bundle::Bundle;
pub use self::card::Card;
pub use self::dependencies::dependency_roots;
pub use self::dependency::Dependency;
pub use self::discover::dangling;
pub use self::file::{instructions, name_on_disk, split};
pub use self::ids::reassign_ids;
pub use self::item::{Installation, Item, OffSwitch};
pub use self::read::{Sightings, read};
pub use self::root::{Holds, Place, Root, Scope};
pub use self::roots::{package_roots, roots};
pub use self::server::ConfiguredServer;
