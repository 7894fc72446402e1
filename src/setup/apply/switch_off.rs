//! The edits that switch off, in one host, what does not fit.

use std::collections::BTreeSet;
use std::path::Path;

use super::plugins::disable_plugins;
use super::view::{HostView, Seen};
use crate::catalog::inventory::Scope;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::switches::{GroupSwitch, Level, ProjectSwitches, Subject, Switch};
use crate::resolve::Outcome;
use crate::setup::plan::SetupPlan;
use crate::support::ids::HelperId;
use crate::support::text;

/// A note names this many helpers, and counts the rest.
const NAMED_IN_NOTE: usize = 3;

/// Adds to `plan` a switch for each helper with a level, and a note for those that have no switch.
pub fn switch_off(context: &Context, view: &HostView<'_>, plan: &mut SetupPlan) {
    let host = view.host;
    let mut findings = Vec::new();
    let Some(switches) = ProjectSwitches::read(host, &context.env, &context.repo, &mut findings)
    else {
        return;
    };
    context.report(findings);

    let disabled_plugins = disable_plugins(&context.repo, view, plan);
    let mut unswitched = switch_each(&switches, view, &disabled_plugins, plan);
    if switches.has_skill_groups() {
        switch_skills_together(&switches, view, &unswitched, plan);
        unswitched.retain(|seen| !is_skill(seen));
    }
    if !unswitched.is_empty() {
        plan.notes.push(no_switch_note(host, &unswitched));
    }
    if plan.lazy.contains(&host)
        && let Some(caveat) = &host.caveats().lazy
    {
        plan.notes.push(caveat.clone());
    }
}

/// Switches helpers off one by one, and gives those for which the host has no switch.
fn switch_each<'a>(
    switches: &ProjectSwitches<'_>,
    view: &'a HostView<'a>,
    disabled_plugins: &BTreeSet<&str>,
    plan: &mut SetupPlan,
) -> Vec<&'a Seen<'a>> {
    // A switch goes by name, so it would also hit a helper of that name that is to stay on.
    let staying: BTreeSet<(Kind, &str)> = view
        .seen
        .iter()
        .filter(|seen| seen.level.is_none() && seen.root.prefix().is_none())
        .map(|seen| (seen.helper().kind, seen.name.as_str()))
        .collect();
    let mut unswitched = Vec::new();
    for seen in &view.seen {
        let Some(level) = seen.level else {
            continue;
        };
        let subject = subject(seen);
        let hits_another =
            subject.plugin.is_none() && staying.contains(&(subject.kind, subject.name));
        if hits_another || disabled_plugins.contains(seen.root.label.as_str()) {
            continue;
        }
        let Some(Switch { edit, effect }) = switches.switch(&subject, level) else {
            unswitched.push(seen);
            continue;
        };
        if !switches.would_overrule_user(&edit) {
            plan.wanted
                .push(view.entry(edit, effect, ids(&[seen]), reason(seen)));
        }
    }
    unswitched
}

/// For a host with no switch for a single skill, hides all skills if it is lazy, and otherwise
/// those among `unswitched`.
fn switch_skills_together(
    switches: &ProjectSwitches<'_>,
    view: &HostView<'_>,
    unswitched: &[&Seen<'_>],
    plan: &mut SetupPlan,
) {
    let skills: Vec<&Seen<'_>>;
    let group = if plan.lazy.contains(&view.host) {
        skills = view.seen.iter().filter(|seen| is_skill(seen)).collect();
        switches.unlist_all_skills()
    } else {
        skills = unswitched
            .iter()
            .copied()
            .filter(|seen| is_skill(seen))
            .collect();
        let paths: Vec<&Path> = skills.iter().map(|seen| seen.path).collect();
        switches.switch_off_skills(&paths)
    };
    let Some(GroupSwitch {
        switch,
        reason,
        note,
    }) = group
    else {
        return;
    };
    plan.wanted
        .push(view.entry(switch.edit, switch.effect, ids(&skills), reason));
    if let Some(note) = note {
        plan.notes.push(note);
    }
}

fn no_switch_note(host: Host, unswitched: &[&Seen<'_>]) -> String {
    let mut names: Vec<String> = unswitched
        .iter()
        .take(NAMED_IN_NOTE)
        .map(|seen| seen.helper().id.to_string())
        .collect();
    if unswitched.len() > NAMED_IN_NOTE {
        names.push(format!("{} more", unswitched.len() - NAMED_IN_NOTE));
    }
    format!(
        "For {host}: there is no project switch for {}. The nearest thing is to move a subagent \
         into the projects that need it, or to disable a whole plugin.",
        text::series(names, "and")
    )
}

pub fn subject<'a>(seen: &'a Seen<'_>) -> Subject<'a> {
    Subject {
        kind: seen.helper().kind,
        name: &seen.name,
        plugin: seen.root.prefix(),
        is_remote: seen.helper().is_remote,
        is_in_project: seen.root.scope == Scope::Project,
    }
}

fn reason<'a>(seen: &Seen<'a>) -> &'a str {
    if seen.verdict.outcome == Outcome::Unload {
        &seen.verdict.reason
    } else if seen.level == Some(Level::NameOnly) {
        "Only the host can start it, so it keeps its name"
    } else {
        "Served on demand"
    }
}

fn is_skill(seen: &Seen<'_>) -> bool {
    seen.helper().kind == Kind::Skill
}

fn ids(helpers: &[&Seen<'_>]) -> Vec<HelperId> {
    helpers
        .iter()
        .map(|seen| seen.helper().id.clone())
        .collect()
}
