//! Marks the installed skills that the user has switched off in a host.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::inventory::{Item, OffSwitch};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::skill_settings::SkillSettings;
use crate::records::changes::Record;

/// What `record` shows that kitroute itself hid is not marked: it was hidden in order to be served.
pub fn mark(context: &Context, record: &Record, items: &mut [Item]) {
    let own_edits: FxHashSet<_> = record.entries.iter().map(|entry| &entry.edit).collect();
    let mut findings = Vec::new();
    for host in Host::all() {
        let settings =
            SkillSettings::read(host, &context.env, &context.repo, &own_edits, &mut findings);
        if settings.leaves_all_on() {
            continue;
        }
        for item in items.iter_mut().filter(|item| item.kind == Kind::Skill) {
            if let Some(switch) = off_switch(host, &settings, item, context.host) {
                item.installation.switched_off.push(switch);
            }
        }
    }
    context.report(findings);
}

fn off_switch(
    host: Host,
    settings: &SkillSettings,
    skill: &Item,
    caller: Option<Host>,
) -> Option<OffSwitch> {
    let installation = &skill.installation;
    let is_seen = installation
        .paths()
        .any(|(root, path)| root.shows(host, path));
    // A host's switch also holds for a skill of that name which reaches it only through kitroute.
    let file = installation
        .paths()
        .filter(|(root, path)| !is_seen || root.shows(host, path))
        .find_map(|(root, path)| {
            let name = root.name_in(host, &skill.card.name, path)?;
            settings.off_in(&name, path, root.plugin.as_ref())
        })?;
    Some(OffSwitch {
        host,
        file: Arc::clone(file),
        binds_caller: caller.map_or(is_seen, |caller| caller == host),
    })
}
