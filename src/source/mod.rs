//! Brings outside content in. An [`origin::Origin`] says where it is, a [`Fetcher`] opens that as a
//! [`snapshot::Snapshot`], a [`package::Package`] holds one helper's files from it, and [`vet`]
//! finds what to refuse or to ask about.

pub mod address;
mod address_parts;
mod archive;
mod concern;
mod fetcher;
mod folder;
mod forge;
mod git;
pub mod git_index;
mod ignored;
mod lfs;
mod links;
mod listing;
mod locate;
pub mod net;
pub mod origin;
pub mod package;
mod proxy;
mod remote;
pub mod secrets;
mod site;
pub mod snapshot;
mod store;
mod submodules;
pub mod tracked;
pub mod vet;
mod vet_keys;
mod vet_rules;
mod well_known;

pub use self::fetcher::Fetcher;
pub use self::remote::is_whole_commit_id;
