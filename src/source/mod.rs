//! Brings outside content in. An [`origin::Origin`] says where it is, a [`Fetcher`] opens that as a
//! [`snapshot::Snapshot`], a [`package::Package`] holds one helper's files from it, and [`vet`]
//! finds what to refuse or to ask about.

pub mod address;
mod address_parts;
mod concern;
mod fetcher;
mod folder;
mod git;
mod ignored;
mod links;
mod listing;
pub mod net;
pub mod origin;
pub mod package;
mod proxy;
pub mod secrets;
pub mod snapshot;
pub mod tracked;
pub mod vet;
mod vet_keys;
mod vet_rules;

pub use self::fetcher::Fetcher;
