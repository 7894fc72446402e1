//! What a candidate is to be installed as: under which id, for whom, and in place of what.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use crate::catalog::inventory;
use crate::catalog::library::{Helper, Library};
use crate::context::Context;
use crate::hosts::{self, Host};
use crate::records::installs::{Install, Installs};
use crate::source::package::Package;
use crate::support::ids::HelperId;
use crate::support::text;

/// Where the user has asked for a helper.
#[derive(Clone, Default)]
pub struct Placement {
    /// In the user's own folders, for every project.
    pub user: bool,
    /// With none, the hosts of an earlier install count, or else those on this machine.
    pub hosts: Vec<Host>,
}

/// A placement, reconciled with what is installed already.
pub struct Target<'a> {
    pub id: HelperId,
    /// None for the user's own folders.
    pub project: Option<PathBuf>,
    /// In order, each once.
    pub hosts: Vec<Host>,
    /// kitroute's earlier install of this helper, whose id and place are kept.
    pub earlier: Option<&'a Install>,
    /// The main file of the very same helper, where someone else has installed it.
    pub identical_copy: Option<&'a Path>,
    /// The installed helper that has `id`, whoever installed it.
    pub namesake: Option<&'a Helper>,
}

impl<'a> Target<'a> {
    pub fn find(
        context: &Context,
        installs: &'a Installs,
        library: &'a Library,
        candidate: &Candidate,
        placement: &Placement,
    ) -> Self {
        let installed: Vec<&Helper> = library
            .helpers
            .iter()
            .filter(|helper| helper.kind == candidate.kind && is_outside_dependencies(helper))
            .collect();
        let mut visible = installs.visible(&context.repo);
        // The project is to have what its lock names, whatever the user has of their own.
        let is_restoring = candidate.restoring.is_some();
        visible.retain(|install| !is_restoring || install.project.is_some());
        let earlier = earlier_install(visible, candidate, placement);
        let id = earlier.map_or_else(|| candidate.id(), |earlier| earlier.id.clone());
        let project = match earlier {
            Some(earlier) => earlier.project.clone(),
            None if placement.user => None,
            None => Some(context.repo.clone()),
        };
        let mut identical_copy = match earlier {
            Some(_) => None,
            None => identical_copy(&installed, candidate, placement),
        };
        let mut namesake = installed.into_iter().find(|helper| helper.id == id);
        if is_restoring && identical_copy.take().is_some() {
            // It hides nothing by standing in front of its twin.
            namesake = None;
        }
        Self {
            project,
            hosts: chosen_hosts(context, placement, earlier),
            earlier,
            identical_copy,
            namesake,
            id,
        }
    }

    pub fn is_for_user(&self) -> bool {
        self.project.is_none()
    }

    /// The main file of the copy that is there already, and that stays the real one.
    pub fn existing_path(&self) -> Option<&'a Path> {
        match self.earlier {
            Some(earlier) => Some(&earlier.path),
            None => self.identical_copy,
        }
    }
}

/// A skill that only a dependency has is in no host's folder, so it is in no install's way.
fn is_outside_dependencies(helper: &Helper) -> bool {
    let installation = helper.installation.as_ref();
    installation.is_some_and(|installation| installation.root.dependency().is_none())
}

/// The install that `candidate` is a version of. The same source counts for more than the same
/// scope.
fn earlier_install<'a>(
    visible: Vec<&'a Install>,
    candidate: &Candidate,
    placement: &Placement,
) -> Option<&'a Install> {
    visible
        .into_iter()
        .filter(|install| is_version_of(install, candidate, placement))
        .max_by_key(|install| {
            (
                install.origin.is_same(&candidate.origin),
                is_in_scope(install, placement),
            )
        })
}

fn is_version_of(install: &Install, candidate: &Candidate, placement: &Placement) -> bool {
    // The user's copy serves a project too, but a project's copy does not serve the user.
    if install.kind != candidate.kind || (placement.user && install.project.is_some()) {
        return false;
    }
    // Several servers may name one repository as their source, so only its name identifies one.
    let has_same_source = candidate.has_files() && install.origin.is_same(&candidate.origin);
    has_same_source || (install.id == candidate.id() && is_in_scope(install, placement))
}

/// Whether both are the user's, or both are the project's.
fn is_in_scope(install: &Install, placement: &Placement) -> bool {
    install.project.is_none() == placement.user
}

fn chosen_hosts(context: &Context, placement: &Placement, earlier: Option<&Install>) -> Vec<Host> {
    let mut chosen = placement.hosts.clone();
    if let Some(earlier) = earlier {
        chosen.extend(&earlier.hosts);
    }
    if chosen.is_empty() {
        chosen.extend(hosts::found(&context.env));
    }
    if chosen.is_empty() {
        chosen.push(Host::FALLBACK);
    }
    chosen.sort();
    chosen.dedup();
    chosen
}

/// The main file of an installed helper that is the same as `candidate`, and that already serves
/// the hosts and the scope which were asked for.
fn identical_copy<'a>(
    installed: &[&'a Helper],
    candidate: &Candidate,
    placement: &Placement,
) -> Option<&'a Path> {
    for helper in installed {
        let Some(installation) = &helper.installation else {
            continue;
        };
        let hosts = installation.hosts();
        let serves_hosts =
            !hosts.is_empty() && placement.hosts.iter().all(|host| hosts.contains(host));
        let serves_scope = !placement.user || installation.root.scope != inventory::Scope::Project;
        if serves_hosts && serves_scope && is_identical(helper, &installation.path, candidate) {
            return Some(&installation.path);
        }
    }
    None
}

/// Whether `helper`, whose main file is at `path`, has the content of `candidate`.
fn is_identical(helper: &Helper, path: &Path, candidate: &Candidate) -> bool {
    if candidate.launch.is_some() {
        let page = helper.page();
        return candidate.origin.catalog.as_deref() == Some(page.id.as_str())
            && page.fields.launch.is_some()
            && helper.is_proven;
    }
    if text::slug(&helper.name) != candidate.slug {
        return false;
    }
    // A copy that cannot be read is not known to be the same. The files' names are left out of the
    // comparison, since a subagent's file may have been renamed.
    Package::read(path).is_ok_and(|mut on_disk| {
        on_disk.remove(|name| candidate.ignored.iter().any(|ignored| ignored == name));
        let digests = on_disk.digests().into_values();
        digests.eq(candidate.package.digests().into_values())
    })
}
