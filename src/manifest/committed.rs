//! The repository as its committed files show it, and the manifest that follows from that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::checkout::Checkout;
use super::contents::{self, Inspected};
use super::lock::{Lock, Places};
use super::sparse;
use crate::catalog::inventory::{Item, Place};
use crate::catalog::{self, Survey, Wikis};
use crate::context::Context;
use crate::scan::{self, Profile};
use crate::support::ids::HelperId;

pub struct Committed {
    pub survey: Survey,
    /// By their ids in `lock`.
    pub helpers: BTreeMap<HelperId, Inspected>,
    /// The manifest that would be written now.
    pub lock: Lock,
    /// The main files of the helpers that git does not track, and that no ignore file leaves out.
    pub untracked: Vec<PathBuf>,
    /// The helpers on which git and the ignore files disagree.
    pub disputed: BTreeSet<HelperId>,
}

impl Committed {
    /// kitroute's own server is left out, since `init` writes its entry. What a sparse checkout lacks
    /// is taken from `old`.
    pub fn read(
        clone: &Context,
        checkout: &mut Checkout<'_>,
        places: Places,
        old: Option<&Lock>,
    ) -> Self {
        let profile = shared_profile(clone);
        let mut untracked = Vec::new();
        let mut disputed = BTreeSet::new();
        let library = catalog::impersonal_library(&Wikis::open(clone), &profile, |items| {
            items.retain(|item| is_in(places, item) && !item.card.is_own_server());
            items.retain(|item| {
                let is_committed = checkout.has_helper(item);
                if is_committed != checkout.is_unignored(item) {
                    disputed.insert(item.id.clone());
                    if !is_committed && !is_linked(item) {
                        untracked.push(item.installation.path.clone());
                    }
                }
                is_committed
            });
        });
        let survey = Survey {
            profile,
            library,
            packs: None,
        };
        let helpers = contents::inspect_all(&survey.library.helpers, checkout);
        let mut committed = Self {
            lock: Lock::decide(clone, &survey),
            survey,
            helpers,
            untracked,
            disputed,
        };
        let partial = old.zip(checkout.sparse_index());
        if let Some((old, _)) = partial {
            committed.restore_ids(old);
        }
        let mut contents = BTreeMap::new();
        for (id, helper) in &committed.helpers {
            contents.insert(id.clone(), helper.content.clone());
        }
        committed.lock.contents = Some(contents);
        if let Some((old, index)) = partial {
            sparse::keep_what_is_absent(&mut committed.lock, old, index, &clone.repo);
        }
        committed
    }

    /// Gives each helper the id that it has in a whole checkout.
    fn restore_ids(&mut self, old: &Lock) {
        let mut verdicts = std::mem::take(&mut self.lock.helpers);
        for (id, helper) in std::mem::take(&mut self.helpers) {
            let whole_id = sparse::committed_id(old, &id, &helper.content.path).unwrap_or(&id);
            if let Some(verdict) = verdicts.remove(&id) {
                self.lock.helpers.insert(whole_id.clone(), verdict);
            }
            self.helpers.insert(whole_id.clone(), helper);
        }
    }
}

/// The profile without what differs between machines: the coding agents, whose files `init` and
/// `apply` write, and the dependencies that happen to be installed.
fn shared_profile(clone: &Context) -> Profile {
    let mut profile = scan::profile(clone);
    profile.technologies.retain(|detection| {
        let rule = clone.settings.technologies.get(&detection.id);
        !rule.is_some_and(|rule| rule.is_coding_agent())
    });
    profile.dependencies.clear();
    profile
}

fn is_in(places: Places, item: &Item) -> bool {
    let mut paths = item.installation.paths();
    places == Places::All || paths.any(|(root, _)| matches!(root.place, Place::Usual))
}

/// The links that `apply` makes are meant to stay out of git.
fn is_linked(item: &Item) -> bool {
    let mut paths = item.installation.paths();
    paths.all(|(_, path)| path.parent().is_some_and(|folder| folder.is_symlink()))
}
