//! Disables, in one host, the plugins that are unloaded and those that the user has picked.

use std::collections::BTreeSet;
use std::path::Path;

use super::view::HostView;
use crate::catalog::inventory::{Root, Scope};
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::plugins::Plugin;
use crate::records::changes::Record;
use crate::resolve::{Outcome, Verdict};
use crate::setup::plan::SetupPlan;
use crate::support::ids::HelperId;

/// Records hold this reason, by which a later `apply` knows a pick. So it never changes.
const PICKED: &str = "You picked it";

/// The plugins among `picked`, and those picked for `host` before that `plan` does not spare.
pub fn picked_plugins(
    host: Host,
    picked: &[HelperId],
    record: &Record,
    plan: &SetupPlan,
) -> Vec<HelperId> {
    let earlier = record
        .entries
        .iter()
        .filter(|entry| entry.host == Some(host) && entry.effect == Effect::PluginOff)
        .filter(|entry| entry.reason == PICKED)
        .flat_map(|entry| &entry.helpers);
    picked
        .iter()
        .chain(earlier)
        .filter(|id| id.starts_with(Kind::Plugin.prefix()) && !is_spared(id, plan))
        .cloned()
        .collect()
}

/// Whether the user has asked for the helper to be left as it is.
fn is_spared(id: &HelperId, plan: &SetupPlan) -> bool {
    plan.dismissed.contains(id) || plan.kept.contains(id)
}

/// Adds the switches to `plan`, and gives the labels of those plugins' roots. Each entry names the
/// plugin first, and then the helpers that go with it.
pub fn disable_plugins<'a>(
    repo: &Path,
    view: &HostView<'a>,
    plan: &mut SetupPlan,
) -> BTreeSet<&'a str> {
    let mut disabled = BTreeSet::new();
    for verdict in view.verdicts {
        let Some((root, plugin)) = enabled_copy(verdict.helper, view.host) else {
            continue;
        };
        let mut ids = vec![verdict.helper.id.clone()];
        ids.extend(helpers_in(plugin, view));
        let Some(reason) = reason_to_disable(verdict, root, &ids, view, plan) else {
            continue;
        };
        if let Some(edit) = plugin.disable(repo) {
            plan.wanted
                .push(view.entry(edit, Effect::PluginOff, ids, reason));
            disabled.insert(root.label.as_str());
        } else if reason == PICKED {
            plan.notes.push(no_switch_note(verdict.helper, view.host));
        }
    }
    disabled
}

/// The id under which the library has `plugin`.
pub fn id_of<'a>(plugin: &Plugin, view: &HostView<'a>) -> Option<&'a HelperId> {
    for verdict in view.verdicts {
        let copy = enabled_copy(verdict.helper, view.host);
        if copy.is_some_and(|(_, other)| other.folder == plugin.folder) {
            return Some(&verdict.helper.id);
        }
    }
    None
}

/// None unless `helper` is a plugin that `host` has, and that the user has left on.
fn enabled_copy(helper: &Helper, host: Host) -> Option<(&Root, &Plugin)> {
    if helper.kind != Kind::Plugin {
        return None;
    }
    let mut roots = helper.installation.as_ref()?.paths().map(|(root, _)| root);
    let root = roots.find(|root| root.hosts.contains(&host))?;
    let plugin = root.plugin.as_deref()?;
    plugin.off_in.is_none().then_some((root, plugin))
}

fn helpers_in(plugin: &Plugin, view: &HostView<'_>) -> Vec<HelperId> {
    let mut ids = Vec::new();
    for seen in &view.seen {
        let helper = seen.helper();
        if let Some(installation) = &helper.installation
            && installation.belongs_to(plugin)
        {
            ids.push(helper.id.clone());
        }
    }
    ids
}

/// None if the plugin is to stay on. One that the project commits is only offered, in `plan`.
fn reason_to_disable<'a>(
    verdict: &'a Verdict<'_>,
    root: &Root,
    ids: &[HelperId],
    view: &HostView<'_>,
    plan: &mut SetupPlan,
) -> Option<&'a str> {
    let plugin = verdict.helper;
    if view.picked_plugins.contains(&plugin.id) {
        return Some(PICKED);
    }
    let is_left_alone = plugin.is_dismissed || ids.iter().any(|id| is_spared(id, plan));
    if verdict.outcome != Outcome::Unload || is_left_alone {
        return None;
    }
    if root.scope == Scope::Project {
        plan.optional
            .push((plugin.id.clone(), verdict.reason.clone()));
        return None;
    }
    Some(&verdict.reason)
}

fn no_switch_note(plugin: &Helper, host: Host) -> String {
    format!(
        "For {host}: there is no project switch for {}. Disable it with {}'s own command.",
        plugin.id,
        host.title()
    )
}
