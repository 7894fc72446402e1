//! Plugins and the helpers that they hold.

use super::helper::Helper;
use crate::catalog::inventory::Installation;
use crate::catalog::slot::{Slot, with_slots};
use crate::helper::Kind;
use crate::hosts::plugins::Plugin;

/// The slots, among the library's `helpers`, of those that these copies of a plugin hold.
pub fn parts_of(helpers: &[Helper], copies: &[&Plugin]) -> Vec<Slot> {
    with_slots(helpers)
        .filter(|(_, helper)| is_part(helper, copies))
        .map(|(slot, _)| slot)
        .collect()
}

fn is_part(helper: &Helper, copies: &[&Plugin]) -> bool {
    let Some(installation) = &helper.installation else {
        return false;
    };
    helper.kind != Kind::Plugin && copies.iter().any(|copy| installation.belongs_to(copy))
}

/// Lets the page of each plugin speak for its parts too.
pub fn pass_pages_down(helpers: &mut [Helper]) {
    let mut pages = Vec::new();
    for helper in helpers.iter() {
        if helper.kind == Kind::Plugin && !helper.page().pages.is_empty() {
            pages.push((helper.installation.clone(), helper.page().clone()));
        }
    }
    for (installation, page) in &pages {
        let copies: Vec<&Plugin> = installation
            .iter()
            .flat_map(Installation::plugins)
            .collect();
        for helper in helpers.iter_mut().filter(|helper| is_part(helper, &copies)) {
            helper.inherit(page);
        }
    }
}
