//! The whole addresses of imports. A page may be shared, so it has only a stand-in for a login or a
//! query, and the address itself is kept here, where only the user may read it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::source::address::Address;
use crate::support::env::Env;
use crate::support::transaction::Transaction;
use crate::support::{disk, stored};

/// Within the user's data folder.
const FILE: &str = "addresses.json";

#[derive(Default, Serialize, Deserialize)]
struct Addresses {
    /// By the name of the import whose pages need them.
    imports: BTreeMap<String, BTreeSet<String>>,
}

/// Keeps those of `addresses` that have a private part, in the place of the import's earlier ones.
pub fn stage(
    data_folder: &Path,
    import: &str,
    addresses: &[Address],
    transaction: &mut Transaction,
) -> Result<()> {
    let private: BTreeSet<String> = addresses
        .iter()
        .filter(|address| address.has_private_part())
        .map(|address| address.expose().to_owned())
        .collect();
    let file = disk::trusted(data_folder.join(FILE));
    let mut record: Addresses = stored::read(&file)?.unwrap_or_default();
    let earlier = record.imports.remove(import).unwrap_or_default();
    if earlier == private {
        return Ok(());
    }
    if !private.is_empty() {
        record.imports.insert(import.to_owned(), private);
    }
    transaction.store(&file, &record)
}

/// The address for which a page has `written`. That is `written` itself unless it is a stand-in
/// that is on record.
pub fn recall(env: &Env, written: &str) -> Result<Address> {
    let on_page = Address::new(written);
    if !on_page.is_stand_in() {
        return Ok(on_page);
    }
    let Some(folder) = env.data_dir() else {
        return Ok(on_page);
    };
    let record: Addresses = stored::read(&disk::trusted(folder.join(FILE)))?.unwrap_or_default();
    let mut known = record.imports.into_values().flatten().map(Address::new);
    let whole = known.find(|address| address.for_page() == written);
    Ok(whole.unwrap_or(on_page))
}
