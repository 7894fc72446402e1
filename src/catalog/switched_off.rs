//! Marks the installed helpers that the user has switched off in a host.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::inventory::{Item, OffSwitch, Root, Scope};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::user_switches::UserSwitches;
use crate::records::changes::Record;

/// The user's own switches in every host.
pub type Switches = Vec<(Host, UserSwitches)>;

/// What `record` shows that kitroute itself hid is left out: it was hidden in order to be served.
pub fn read(context: &Context, record: &Record) -> Switches {
    let own_edits: FxHashSet<_> = record.entries.iter().map(|entry| &entry.edit).collect();
    let mut findings = Vec::new();
    let mut switches = Vec::new();
    for host in Host::all() {
        let settings =
            UserSwitches::read(host, &context.env, &context.repo, &own_edits, &mut findings);
        switches.push((host, settings));
    }
    context.report(findings);
    switches
}

/// `caller` is the host that is calling, if one is.
pub fn mark(switches: &Switches, caller: Option<Host>, items: &mut [Item]) {
    for item in items {
        let is_in_plugin = item.installation.plugins().next().is_some();
        for (host, settings) in switches {
            if (is_in_plugin || settings.switches_off_any(item.kind))
                && let Some(switch) = off_switch(*host, settings, item, caller)
            {
                item.installation.switched_off.push(switch);
            }
        }
    }
}

fn off_switch(
    host: Host,
    settings: &UserSwitches,
    item: &Item,
    caller: Option<Host>,
) -> Option<OffSwitch> {
    let installation = &item.installation;
    let is_seen = installation
        .paths()
        .any(|(root, path)| root.shows(host, path));
    // A host's switch also holds for a skill of that name which reaches it only through kitroute.
    if !is_seen && item.kind != Kind::Skill {
        return None;
    }
    let (file, stays_listed) = match plugin_switch(host, item) {
        Some(file) => (file, false),
        None => installation
            .paths()
            .filter(|(root, path)| !is_seen || root.shows(host, path))
            .find_map(|(root, path)| own_switch(host, settings, item, root, path))?,
    };
    Some(OffSwitch {
        host,
        file: Arc::clone(file),
        binds_caller: caller.map_or(is_seen, |caller| caller == host),
        stays_listed,
    })
}

/// The file that switches off the item's plugin in `host`. Of several that hold it, one that is on
/// is enough to keep it on.
fn plugin_switch(host: Host, item: &Item) -> Option<&Arc<Path>> {
    let mut file = None;
    for plugin in item
        .installation
        .plugins()
        .filter(|plugin| plugin.host == host)
    {
        file = Some(plugin.off_in.as_ref()?);
    }
    file
}

/// The file that switches off the item as `root` reaches it, and whether it stays listed.
fn own_switch<'a>(
    host: Host,
    settings: &'a UserSwitches,
    item: &Item,
    root: &Root,
    path: &Path,
) -> Option<(&'a Arc<Path>, bool)> {
    if item.kind == Kind::Plugin {
        return None;
    }
    let mut name = root.name_in(host, &item.card.name, path)?;
    if let Some(prefix) = root.prefix() {
        name = format!("{prefix}:{name}");
    }
    let off = settings.helper_off(item.kind, &name, path, root.scope == Scope::Project)?;
    Some((&off.setting.file, off.stays_listed))
}
