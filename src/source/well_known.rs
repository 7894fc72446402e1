//! The addresses at which a site may keep its index of skills.

use super::address::Address;
use super::address_parts::without_query;
use super::forge;

/// The folders that may hold an index, the present one first.
const FOLDERS: [&str; 2] = ["/.well-known/agent-skills", "/.well-known/skills"];
const INDEX_FILE: &str = "index.json";

/// Where the site at `address` may have its index, the present place first.
pub fn indexes(address: &Address) -> [Address; 2] {
    let site = without_query(address.expose());
    let query = &address.expose()[site.len()..];
    let site = site.trim_end_matches('/');
    FOLDERS.map(|folder| Address::new(format!("{site}{folder}/{INDEX_FILE}{query}")))
}

/// The address of the index, and the skill's name if there is one, for an address at or just below
/// one of the well-known folders.
pub fn split_address(written: &str) -> Option<(String, String)> {
    let location = without_query(written);
    let query = &written[location.len()..];
    let location = format!("{}/", location.trim_end_matches('/'));
    for folder in FOLDERS {
        if let Some((site, rest)) = location.split_once(&format!("{folder}/")) {
            let rest = rest.trim_end_matches('/');
            let name = if rest == INDEX_FILE { "" } else { rest };
            let index = format!("{site}{folder}/{INDEX_FILE}{query}");
            return Some((index, forge::decode(name)));
        }
    }
    None
}
