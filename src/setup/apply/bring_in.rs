//! The edits that give one host the loaded helpers that it does not see.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::view::HostView;
use crate::catalog::instructions::instructions;
use crate::catalog::inventory::{Holds, Root};
use crate::catalog::library::Helper;
use crate::hosts::effect::Effect;
use crate::hosts::{self, Host, convert, plugins};
use crate::resolve::Outcome;
use crate::setup::plan::SetupPlan;
use crate::support::edit::{Action, Edit};
use crate::support::text;

/// Adds to `plan` a link for each such skill, a copy for each subagent and a note for each server.
pub fn bring_in(repo: &Path, view: &HostView<'_>, plan: &mut SetupPlan) -> Result<()> {
    let host = view.host;
    let skills_folder = project_folder(repo, &host.table().skills);
    let agents_folder = project_folder(repo, &host.table().agents);
    for verdict in view.verdicts {
        let helper = verdict.helper;
        if let Some(objection) = helper.gate_objection() {
            let note = format!("{} is not linked. {objection}.", helper.id);
            if !plan.notes.contains(&note) {
                plan.notes.push(note);
            }
        }
        if verdict.outcome != Outcome::Load || plan.leaves_alone(helper) {
            continue;
        }
        let slug = text::slug(&helper.name);
        if slug.is_empty() || sees_namesake(view, helper) {
            continue;
        }
        let Some((root, path)) = original(helper) else {
            continue;
        };
        let (edit, effect) = match (&root.holds, &skills_folder, &agents_folder) {
            (Holds::Skills, ..)
                if plugins::loads_as_plugin(host, path.parent().unwrap_or(path)) =>
            {
                plan.notes.push(plugin_note(host, helper));
                continue;
            }
            (Holds::Skills, Some(folder), _) => (link(repo, folder, &slug, path), Effect::Linked),
            (Holds::Agents, _, Some(folder)) => {
                (copy(host, folder, &slug, helper)?, Effect::Converted)
            }
            (Holds::Servers(_) | Holds::DeclaredServers, ..) => {
                plan.notes.push(missing_server_note(host, helper));
                continue;
            }
            _ => continue,
        };
        plan.wanted
            .push(view.entry(edit, effect, vec![helper.id.clone()], &verdict.reason));
    }
    Ok(())
}

/// The first of `places` that is in the project.
fn project_folder(repo: &Path, places: &[String]) -> Option<PathBuf> {
    let place = places.iter().find(|place| !hosts::is_user_place(place))?;
    Some(repo.join(place))
}

/// Whether the host sees this helper, or another of its type and name.
fn sees_namesake(view: &HostView<'_>, helper: &Helper) -> bool {
    view.seen
        .iter()
        .any(|seen| seen.helper().kind == helper.kind && seen.helper().name == helper.name)
}

/// The root and main file by which to reach an installed helper. A path through a link is the last
/// resort, since that link may be kitroute's own.
fn original(helper: &Helper) -> Option<(&Root, &Path)> {
    let installation = helper.installation.as_ref()?;
    // pnpm's versions of a package share the files that are the same, and the first is the one here.
    if let Some(shipped) = installation
        .paths()
        .find(|(root, _)| root.dependency().is_some())
    {
        return Some(shipped);
    }
    installation
        .paths()
        .filter(|(_, path)| !path.parent().is_some_and(Path::is_symlink))
        .last()
        .or_else(|| installation.paths().last())
}

fn link(repo: &Path, folder: &Path, slug: &str, main_file: &Path) -> Edit {
    let skill_folder = main_file.parent().unwrap_or(main_file);
    Edit {
        path: folder.join(slug),
        action: Action::Link(hosts::link_target(repo, folder, skill_folder)),
    }
}

fn copy(host: Host, folder: &Path, slug: &str, agent: &Helper) -> Result<Edit> {
    let instructions = instructions(agent)?.unwrap_or_default();
    let (name, text) = convert::agent(host, slug, &agent.description, &instructions, true);
    Ok(Edit::file(folder.join(name), text))
}

fn plugin_note(host: Host, skill: &Helper) -> String {
    format!(
        "{} fits, but is not linked: {host} would load its folder as a plugin, \
         and run any hooks and servers in it.",
        skill.id
    )
}

fn missing_server_note(host: Host, server: &Helper) -> String {
    format!(
        "{} fits, but {host} does not have it. \
         Add it there yourself: its settings may hold keys, so they are not copied.",
        server.id
    )
}
