//! Makes the members of a workspace product, whatever their names suggest.
//!
//! There are two exceptions, `examples` at the top and a collection such as `examples/*`, whose
//! names do say what they are for. They keep their role unless the repository has no other source.

use std::collections::BTreeSet;

use super::facts::Member;
use super::folder_patterns;
use super::folder_table::TABLE;
use super::folders::Folders;
use super::paths::{depth, file_name};
use crate::config::role::Role;
use crate::support::wildcard::Wildcard;

/// `has_other_source` says whether the folders that are product already hold any source.
/// Returns the folders that a `**` admitted at another depth than one level.
pub fn admit_members(
    folders: &mut Folders<'_>,
    members: &[Member],
    has_other_source: bool,
) -> Vec<String> {
    let mut admitted = BTreeSet::new();
    let mut deep = Vec::new();
    for member in members.iter().filter(|member| !member.is_exclusion) {
        for folder in folder_patterns::expand(folders.root, &member.pattern, member.manifest) {
            if outranks_guess(member, &folder, folders, has_other_source)
                && folders
                    .root
                    .exists(&format!("{folder}/{}", member.manifest))
            {
                if depth(&folder) != depth(&member.pattern) {
                    deep.push(folder.clone());
                }
                admitted.insert(folder);
            }
        }
    }
    if admitted.is_empty() {
        return deep;
    }
    for exclusion in members.iter().filter(|member| member.is_exclusion) {
        // An exclusion is matched against the whole path, so here `*` spans any number of levels.
        let pattern = Wildcard::new(&exclusion.pattern);
        admitted.retain(|folder| !pattern.matches(folder));
    }
    for folder in &admitted {
        folders.prove(folder, Role::Product);
    }
    deep
}

/// Whether `folder` has a role that its being matched by `member` should overrule.
fn outranks_guess(
    member: &Member,
    folder: &str,
    folders: &Folders<'_>,
    has_other_source: bool,
) -> bool {
    let place = folders.place(folder);
    if matches!(place.role, Role::Product | Role::Tests | Role::Runner) {
        return false;
    }
    if has_other_source && TABLE.conventional.iter().any(|path| path == folder) {
        return false;
    }
    // A submodule is the project's own where its workspace says so.
    if folders.is_declared(folder) {
        return true;
    }
    let is_judged_by_own_name = place.decided_at == folder.len();
    if is_judged_by_own_name && !TABLE.is_never_member(file_name(folder)) {
        return true;
    }
    // What lies in vendored or generated code stays so, even if a workspace names it.
    let is_collection = member.pattern.contains('*');
    place.role < Role::Vendored && !(is_collection && has_other_source)
}
