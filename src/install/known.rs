//! The installs that kitroute can keep up: those on this machine's record, and those that the
//! project's lock names, which a teammate may have made.

use std::path::PathBuf;

use anyhow::Result;

use super::candidate::Candidate;
use super::obtain::obtain_server;
use super::places::{edits_for_any_host, project_folders};
use crate::context::Context;
use crate::helper::{Kind, MAIN_FILE};
use crate::hosts::{Host, convert};
use crate::records::helpers_lock::{CheckedEntry, HelpersLock, Locked, is_shareable};
use crate::records::installs::{Install, Installs, whole_helper};
use crate::source::package::Package;
use crate::support::disk;
use crate::support::ids::HelperId;

/// The record, brought up to date from the lock. It is for reading, and is never saved.
pub fn known_installs(context: &Context) -> Result<Installs> {
    let mut known = context.installs()?;
    for (id, locked) in &HelpersLock::read(&context.repo)?.helpers {
        // `sync` says what is wrong with an entry.
        let Ok(entry) = locked.checked(id) else {
            continue;
        };
        let recorded = known.in_project(&context.repo, id).cloned();
        if recorded
            .as_ref()
            .is_some_and(|own| own.hash == locked.hash && own.path.exists())
        {
            continue;
        }
        let shared = as_locked(context, id, locked, entry);
        if let Some(own) = &recorded {
            // Unless git has brought the locked version, the record says best what is there.
            if shared.files.is_empty() && (own.path.exists() || !shared.path.exists()) {
                continue;
            }
            known.forget(own);
        }
        known.installs.push(shared);
    }
    Ok(known)
}

/// The install that an entry describes. It has no digests unless its files are there, unedited.
fn as_locked(context: &Context, id: &HelperId, locked: &Locked, entry: CheckedEntry) -> Install {
    let mut install = Install {
        id: id.clone(),
        kind: entry.kind,
        project: Some(context.repo.clone()),
        // Where nothing is, until a copy is found.
        path: context.repo.join(".kitroute/missing").join(id.as_str()),
        hosts: Vec::new(),
        origin: entry.origin,
        hash: locked.hash.clone(),
        files: Default::default(),
        launch: None,
        findings: Vec::new(),
        installed_at: String::new(),
        updated_at: String::new(),
        is_shared: true,
        from_lock: true,
    };
    if entry.kind == Kind::Mcp {
        find_server(context, &mut install);
        return install;
    }
    let copies = copies_in_project(context, entry.kind, &entry.slug);
    if let Some(first) = copies.first() {
        install.path.clone_from(first);
    }
    for path in copies {
        // A copy that cannot be read is reported when its edits are asked for.
        if let Ok(package) = Package::read(&path)
            && locked.describes(&package.digests())
        {
            install.path = path;
            install.files = package.digests();
            break;
        }
    }
    install.hosts = locked.hosts();
    install.hosts.retain(|&host| {
        let folders = project_folders(context, host, entry.kind);
        folders
            .iter()
            .any(|folder| install.path.starts_with(folder))
    });
    install
}

/// A server's entries are known only while its page still gives the command that was locked.
fn find_server(context: &Context, install: &mut Install) {
    let page = install.origin.catalog.as_deref().unwrap_or_default();
    let Ok(candidate) = obtain_server(context, page) else {
        return;
    };
    if candidate.id() != install.id || candidate.package.hash() != install.hash {
        return;
    }
    for found in edits_for_any_host(context, &candidate, &install.path) {
        if found.edit.is_in_place() {
            if install.hosts.is_empty() {
                install.path = found.edit.path;
            }
            install.hosts.push(found.host);
            install.files = candidate.package.digests();
            install.launch.clone_from(&candidate.launch);
        }
    }
}

/// Where `host` would find the main file of the project's helper with this name.
pub fn main_files(context: &Context, host: Host, kind: Kind, slug: &str) -> Vec<PathBuf> {
    let name = match kind {
        Kind::Skill => format!("{slug}/{MAIN_FILE}"),
        _ => convert::agent(host, slug, "", "", false).0,
    };
    let folders = project_folders(context, host, kind);
    folders.iter().map(|folder| folder.join(&name)).collect()
}

/// The main file of each real copy in the project, links left out.
pub fn copies_in_project(context: &Context, kind: Kind, slug: &str) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = Host::all()
        .flat_map(|host| main_files(context, host, kind, slug))
        .collect();
    if kind == Kind::Skill {
        paths.push(context.repo.join(".skills").join(slug).join(MAIN_FILE));
    }
    paths.retain(|path| {
        let is_within = disk::in_repo(&context.repo, path).is_ok();
        is_within && path.exists() && !whole_helper(kind, path).is_symlink()
    });
    paths
}

/// What is installed, as a candidate: to give it to one more host, with nothing fetched.
pub fn as_candidate(install: &Install) -> Result<Candidate> {
    let package = match &install.launch {
        Some(launch) => Package::of_launch(launch),
        None => Package::read(&install.path)?,
    };
    let (_, slug) = install.id.split_once('/').unwrap_or_default();
    let origin = install.origin.clone();
    let mut candidate = Candidate::new(install.kind, slug.to_owned(), origin, package);
    candidate.launch.clone_from(&install.launch);
    Ok(candidate)
}

/// Puts in the lock the project's installs that an earlier release made. Gives how many there are.
pub fn share_earlier_installs(context: &Context) -> Result<usize> {
    let is_waiting = |install: &Install| {
        let is_here = install.project.as_ref() == Some(&context.repo) && install.path.exists();
        is_here && !install.is_shared && is_shareable(install.kind, &install.origin)
    };
    if !context.persists() || !context.installs()?.installs.iter().any(is_waiting) {
        return Ok(0);
    }
    let mut transaction = context.transaction()?;
    let mut installs = context.installs()?;
    let mut lock = HelpersLock::read(&context.repo)?;
    let mut count = 0;
    for install in &mut installs.installs {
        if is_waiting(install) {
            install.is_shared = true;
            // A teammate's entry stays, and `sync` brings this copy in line with it.
            if !lock.helpers.contains_key(&install.id) {
                lock.record(install);
                count += 1;
            }
        }
    }
    lock.stage(&context.repo, &mut transaction)?;
    installs.stage(&context.data_folder()?, &mut transaction)?;
    transaction.commit()?;
    Ok(count)
}
