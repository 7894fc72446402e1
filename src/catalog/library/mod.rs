//! The library: what is installed and what the wiki describes, as the one list of helpers that
//! every decision is made over.

mod copies;
mod helper;
mod join;
mod plugins;
mod proof;
mod server;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use self::copies::prefer_dependencies;
pub use self::helper::Helper;
pub use self::join::page_ids;
use self::join::{InstalledIds, join_installed};
pub use self::plugins::parts_of;
pub use self::proof::{proofs_for, proofs_of};
use super::inventory::Item;
use super::slot::Slot;
use super::wiki::{Page, Wiki};
use crate::support::ids::HelperId;

/// `admit` looks for a repeat among only this many admitted helpers, to keep its cost bounded. A
/// question touches fewer pages than that, and a command that lists them all repeats none.
const MAX_SEARCHED_FOR_REPEAT: usize = 1000;

pub struct Library {
    /// The installed helpers and then those of the loose pages, each part in the order of its ids.
    /// After them come those that were admitted from packs.
    pub helpers: Vec<Helper>,
    /// How many helpers there are before the admitted ones, and so whatever the question is.
    pub settled: usize,
    installed_ids: InstalledIds,
    dismissed: BTreeSet<HelperId>,
}

impl Library {
    pub fn new(items: Vec<Item>, wiki: Wiki, dismissed: BTreeSet<HelperId>) -> Self {
        let (mut helpers, installed_ids) = join_installed(items, &wiki);
        plugins::pass_pages_down(&mut helpers);
        let listed = wiki
            .entries
            .into_par_iter()
            .filter_map(|(_, pages)| Helper::listed(pages));
        helpers.par_extend(listed.filter(|helper| !installed_ids.covers(helper)));
        if !dismissed.is_empty() {
            for helper in &mut helpers {
                helper.is_dismissed = dismissed.contains(&helper.id);
            }
        }
        Self {
            settled: helpers.len(),
            helpers,
            installed_ids,
            dismissed,
        }
    }

    /// Adds the helper of a pack's page, unless it was admitted before, and gives its slot. None if
    /// the library had that helper from the start, or if the page describes no helper.
    pub fn admit(&mut self, page: Page) -> Option<Slot> {
        if self.has_loose_page(&page.id) {
            return None;
        }
        let mut admitted = self.helpers[self.settled..]
            .iter()
            .take(MAX_SEARCHED_FOR_REPEAT);
        if let Some(position) = admitted.position(|helper| helper.id == page.id) {
            return Some(Slot::new(self.settled + position));
        }
        let mut helper = Helper::listed(vec![page])?;
        if self.installed_ids.covers(&helper) {
            return None;
        }
        helper.is_dismissed = self.dismissed.contains(&helper.id);
        self.helpers.push(helper);
        Some(Slot::new(self.helpers.len() - 1))
    }

    /// Whether a loose page has already given the library an uninstalled helper with this id.
    fn has_loose_page(&self, id: &str) -> bool {
        let settled = &self.helpers[..self.settled];
        let installed = settled.partition_point(|helper| helper.installation.is_some());
        settled[installed..]
            .binary_search_by(|helper| helper.id.as_str().cmp(id))
            .is_ok()
    }
}

impl Drop for Library {
    /// Freeing ten thousand helpers takes milliseconds, which no answer should wait for.
    fn drop(&mut self) {
        let helpers = std::mem::take(&mut self.helpers);
        rayon::spawn(move || drop(helpers));
    }
}
