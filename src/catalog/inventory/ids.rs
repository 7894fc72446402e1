//! Gives each installed helper an id of its own.
//!
//! Of the copies that share a name, one wins the plain id, such as `skill/x`. It shadows the
//! others, which are told apart by their folder or their root, as in `skill/x@user-codex`.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::file::name_on_disk;
use super::item::Item;
use crate::helper::Kind;
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::{disk, text};

/// Fewer ids than this are made faster than they are handed to another thread.
const MIN_ITEMS_PER_THREAD: usize = 1000;

/// The positions of two items with the same plain id.
struct Shadowing {
    winner: usize,
    shadowed: usize,
}

/// `items` are in order of precedence.
pub fn assign_ids(items: &mut [Item], findings: &mut Vec<Finding>) {
    items
        .par_iter_mut()
        .with_min_len(MIN_ITEMS_PER_THREAD)
        .for_each(|item| item.id = plain_id(item));

    let mut taken = FxHashSet::default();
    for shadowing in shadowings(items) {
        let winner = &items[shadowing.winner];
        let copy = &items[shadowing.shadowed];
        // Each package's skill is for that package, whatever other skill has its name.
        let is_for_package =
            copy.installation.root.package().is_some() || package_of(copy) != package_of(winner);
        // A workspace may well have two versions of a dependency.
        if !is_for_package && package_of(copy).is_none() && has_drifted(copy, winner) {
            findings.push(drift_finding(copy, winner));
        }
        let id = unused_id(
            &format!("{}@{}", winner.id, qualifier(copy, winner)),
            &taken,
        );
        taken.insert(id.clone());
        let winner_id = winner.id.clone();
        let is_replaced = !is_for_package && !share_root(copy, winner);

        let copy = &mut items[shadowing.shadowed];
        copy.id = id;
        copy.installation.shadowed_by = Some(winner_id);
        copy.installation.is_replaced = is_replaced;
    }
}

/// Gives the ids that `items` would have had if no other helper had been found with them.
pub fn reassign_ids(items: &mut [Item]) {
    for item in items.iter_mut() {
        item.installation.shadowed_by = None;
        item.installation.is_replaced = false;
    }
    // What there is to find was reported when the ids were first given.
    assign_ids(items, &mut Vec::new());
}

/// The dependency that ships it, if one does.
fn package_of(item: &Item) -> Option<String> {
    Some(item.installation.dependency()?.package())
}

/// `skill/name`, or `skill/plugin:name` for a plugin's helper.
fn plain_id(item: &Item) -> HelperId {
    match &item.installation.root.plugin {
        Some(plugin) if item.kind != Kind::Plugin => {
            let plugin = text::slug(&plugin.name);
            item.kind.id(&format!("{plugin}:{}", item.card.slug))
        }
        _ => item.kind.id(&item.card.slug),
    }
}

/// One for each item that loses its plain id to another, in the order of those items.
fn shadowings(items: &[Item]) -> Vec<Shadowing> {
    let mut winners: FxHashMap<&HelperId, usize> =
        FxHashMap::with_capacity_and_hasher(items.len(), FxBuildHasher);
    let mut losers = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let winner = winners.entry(&item.id).or_insert(position);
        if *winner == position {
            continue;
        }
        if outranks(item, &items[*winner]) {
            losers.push(*winner);
            *winner = position;
        } else {
            losers.push(position);
        }
    }
    losers.sort_unstable();
    losers
        .into_iter()
        .map(|shadowed| Shadowing {
            winner: winners[&items[shadowed].id],
            shadowed,
        })
        .collect()
}

/// Whether a later copy wins all the same. Within one root, the copy in the folder of its own name
/// is the original.
fn outranks(later: &Item, earlier: &Item) -> bool {
    share_root(later, earlier)
        && slug_on_disk(earlier) != earlier.card.slug
        && slug_on_disk(later) == later.card.slug
}

fn share_root(first: &Item, second: &Item) -> bool {
    Arc::ptr_eq(&first.installation.root, &second.installation.root)
}

/// The slug of the folder or file that holds a helper. A server or a plugin has only its name.
fn slug_on_disk(item: &Item) -> String {
    if item.kind.has_instructions() {
        text::slug(&name_on_disk(&item.installation.path))
    } else {
        item.card.slug.clone()
    }
}

/// What tells `copy` from `winner`: its name on disk, or else its root, or else its path in the
/// root that they share.
fn qualifier(copy: &Item, winner: &Item) -> String {
    let on_disk = slug_on_disk(copy);
    if on_disk != copy.card.slug {
        return on_disk;
    }
    let root = &copy.installation.root;
    if !share_root(copy, winner) {
        return root.label.clone();
    }
    let folder = copy.installation.path.parent().unwrap_or(&root.path);
    text::slug(&disk::relative(&root.path, folder).unwrap_or_default())
}

/// `wanted`, or else the first of `wanted-2`, `wanted-3` and so on that is not taken.
fn unused_id(wanted: &str, taken: &FxHashSet<HelperId>) -> HelperId {
    let mut id = HelperId::new(wanted);
    let mut number = 1;
    while taken.contains(&id) {
        number += 1;
        id = HelperId::new(format!("{wanted}-{number}"));
    }
    id
}

/// Copies for several hosts are usual, and are a concern only once their texts differ.
fn has_drifted(copy: &Item, winner: &Item) -> bool {
    let is_same_format = copy.installation.path.extension() == winner.installation.path.extension();
    !share_root(copy, winner)
        && is_same_format
        && copy.kind.has_instructions()
        && copy.card.sha256 != winner.card.sha256
}

fn drift_finding(copy: &Item, winner: &Item) -> Finding {
    let message = format!(
        "shadowed by {}, which has the same name and another text; \
         hosts differ in which they load, so keep one",
        winner.installation.path.display()
    );
    Finding::new(Code::Shadowed, &copy.installation.path, message)
}
