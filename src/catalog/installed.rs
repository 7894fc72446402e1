//! Reads the installed helpers, with their origins and the user's own switches.
//!
//! Only a scan can tell which folders of the repository and which dependencies may have skills of
//! their own. So the rest is read first, which can go on beside the scan, and those are added at
//! the end.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::inventory::{self, Item, Root, Sightings};
use super::switched_off::{self, Switches};
use crate::context::Context;
use crate::hosts::plugins;
use crate::records::changes::Record;
use crate::records::foreign::Locks;
use crate::records::installs::Installs;
use crate::records::measurements::Measurements;
use crate::scan::{self, Profile};
use crate::source::origin::Via;
use crate::support::error;
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;

/// A folder that has none of these may be a download folder, and is not scanned for skills.
const PROJECT_SIGNS: [&str; 6] = [
    ".git",
    ".kitroute",
    "node_modules",
    ".venv",
    "venv",
    "vendor",
];

/// Every helper in a host's folders or in a configured one.
pub fn installed(context: &Context) -> Vec<Item> {
    let (profile, reading) = rayon::join(|| project_profile(context), || Reading::start(context));
    reading.finish(context, &profile)
}

/// The profile that says where else to look for skills, for a call that has none yet.
pub fn project_profile(context: &Context) -> Profile {
    if is_project(context) {
        scan::quiet_profile(context)
    } else {
        Profile::empty()
    }
}

/// The skills of the projects below a home folder are not that folder's.
fn is_project(context: &Context) -> bool {
    !context.is_shared
        && PROJECT_SIGNS
            .iter()
            .any(|sign| context.repo.join(sign).exists())
        && !context.holds_home()
}

/// All that is installed, but for the skills of the repository's inner folders and dependencies.
pub struct Reading {
    sightings: Sightings,
    switches: Switches,
    /// The helpers that the user has dismissed in this repository.
    pub dismissed: BTreeSet<HelperId>,
}

impl Reading {
    pub fn start(context: &Context) -> Self {
        let record = context.record().unwrap_or_else(|error| {
            context.report([unusable(context, "the record of dismissals", &error)]);
            Record::default()
        });
        let switches = switched_off::read(context, &record);
        let mut findings = Vec::new();
        let mut all_plugins = Vec::new();
        for (host, settings) in &switches {
            let Context { env, repo, .. } = context;
            all_plugins.extend(plugins::installed(
                *host,
                env,
                repo,
                settings,
                &mut findings,
            ));
        }
        let roots = inventory::roots(context, all_plugins, &mut findings);
        context.report(findings);
        Self {
            sightings: read(context, roots),
            switches,
            dismissed: record.dismissed,
        }
    }

    /// Adds the skills of the profile's inner folders and dependencies, and gives every helper.
    pub fn finish(mut self, context: &Context, profile: &Profile) -> Vec<Item> {
        if is_project(context) {
            let mut roots = inventory::package_roots(context, &profile.inner_folders);
            roots.extend(inventory::dependency_roots(context, profile));
            self.sightings.append(read(context, roots));
        }
        let mut findings = Vec::new();
        let mut items = self.sightings.into_items(&mut findings);
        let locks = Locks::read(&context.env, &context.repo, &mut findings);
        let installs = context.installs().unwrap_or_else(|error| {
            findings.push(unusable(context, "the record of installs", &error));
            Installs::default()
        });
        add_measurements(context, &mut items, &mut findings);
        context.report(findings);
        add_origins(&mut items, &installs, &locks);
        switched_off::mark(&self.switches, context.host, &mut items);
        items
    }
}

fn read(context: &Context, roots: Vec<Root>) -> Sightings {
    let technologies = &context.settings.technologies;
    inventory::read(roots, &context.repo, &context.cache, technologies)
}

/// They are in the user's data folder, so the committed manifest, which is decided without one,
/// never depends on them.
fn add_measurements(context: &Context, items: &mut [Item], findings: &mut Vec<Finding>) {
    let mut servers = items
        .iter_mut()
        .flat_map(|item| &mut item.installation.servers)
        .peekable();
    let (Some(_), Some(folder)) = (servers.peek(), context.env.data_dir()) else {
        return;
    };
    match Measurements::load(&folder) {
        Ok(measurements) => {
            for server in servers {
                server.look_up(&measurements, &context.repo);
            }
        }
        Err(error) => findings.push(unusable(context, "the record of servers' costs", &error)),
    }
}

/// An installer's record shows whose helper an item is, even after an edit or an update.
fn add_origins(items: &mut [Item], installs: &Installs, locks: &Locks) {
    if installs.installs.is_empty() && locks.is_empty() {
        return;
    }
    let by_path: FxHashMap<_, _> = installs
        .installs
        .iter()
        .map(|install| (install.path.as_path(), install))
        .collect();
    for item in items.iter_mut().filter(|item| item.kind.has_instructions()) {
        let install = item
            .installation
            .paths()
            .find_map(|(_, path)| by_path.get(path));
        let origin = match install {
            Some(install) => Some(&install.origin),
            None => locks
                .get(&item.card.slug, &item.installation.path)
                .map(|foreign| &foreign.origin),
        };
        if let Some(origin) = origin.filter(|origin| origin.via != Via::Written) {
            item.card.origin = Some(origin.source.to_string());
        }
        if let Some(install) = install {
            item.installation.findings = install.findings.clone();
        }
    }
}

fn unusable(context: &Context, what: &str, error: &anyhow::Error) -> Finding {
    Finding::new(
        Code::Unreadable,
        &context.repo,
        format!("{what} is not used: {}", error::inline(error)),
    )
}
