//! What is installed: skills, subagents and MCP servers, wherever a host or the user keeps them.
//!
//! `roots` says where to look, and `read` gives an `Item` for each helper there.

mod activation;
mod bundle;
mod card;
mod discover;
mod file;
mod ids;
mod infer;
mod item;
mod manual;
mod read;
mod roots;
mod server;

pub use self::activation::Activation;
pub use self::bundle::Bundle;
pub use self::card::Card;
pub use self::file::{instructions, name_on_disk, split};
pub use self::item::{Installation, Item, OffSwitch};
pub use self::read::read;
pub use self::roots::{Holds, Root, Scope, roots};
pub use self::server::ConfiguredServer;
