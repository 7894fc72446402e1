//! What kitroute remembers between runs. Features write these records, and the catalog reads them.

pub mod addresses;
pub mod apm;
pub mod changes;
pub mod events;
pub mod foreign;
mod foreign_hashes;
pub mod helpers_lock;
pub mod installs;
pub mod measurements;
pub mod moves;
