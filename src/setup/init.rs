//! Sets kitroute up in a repository or for every project: its server, its hooks and its config.

use std::path::Path;

use anyhow::{Result, bail};

use super::git_exclude::keep_out_of_git;
use super::plan::{SetupPlan, record_file};
use super::upgrade::outdated_entries;
use crate::catalog::embeddings;
use crate::config::{DEFAULTS, REPOSITORY_FILE};
use crate::context::Context;
use crate::hosts::effect::Effect;
use crate::hosts::setup::Scope;
use crate::hosts::{Host, program};
use crate::records::changes::{Change, Purpose, Record, RecordedEdit};
use crate::support::edit::Edit;
use crate::support::error::Hinted;

const SKILLS_README: &str = "# Skills\n\n\
    This project's skills, one folder each with a `SKILL.md`. \
    kitroute serves them to any coding agent.\n";

pub struct InitRequest {
    /// Empty for the hosts that are on this machine.
    pub hosts: Vec<Host>,
    pub scope: Scope,
    /// The server's `--tools`. With none, a registered server keeps its sets.
    pub tools: Option<String>,
    pub with_skills_folder: bool,
}

pub fn plan_init(context: &Context, request: &InitRequest) -> Result<SetupPlan> {
    if request.scope == Scope::Project {
        ensure_is_project(context)?;
    }
    let record = record_file(context, request.scope)?.load()?;
    let mut plan = SetupPlan {
        purposes: vec![Purpose::Init],
        hosts: context.hosts(&request.hosts)?,
        scope: request.scope,
        ..SetupPlan::default()
    };
    let mut caveats = Vec::new();
    for host in plan.hosts.clone() {
        caveats.extend(want_host(context, request, host, &mut plan));
    }
    plan.outdated = outdated_entries(&plan.wanted);
    if request.scope == Scope::Project {
        want_config(context, &record, &mut plan);
        if request.with_skills_folder {
            want_skills_folder(context, &record, &mut plan);
        }
        keep_out_of_git(context, &mut plan, &record)?;
    }
    plan.preview(context, &record)?;
    // The user is meant to edit the starter files, so having done so is not worth a line.
    plan.changes
        .retain(|step| step.change != Change::Yield || step.host.is_some());
    if plan.has_work {
        plan.notes.extend(caveats.iter().cloned());
        plan.caveats = caveats;
    } else if request.scope == Scope::Project {
        note_obstacles(context, &mut plan);
    }
    plan.notes.extend(program::path_fix(&context.env));
    plan.notes.extend(embeddings::advice(context));
    Ok(plan)
}

/// Having nothing to change must not read as if all worked, where the user's own settings refuse
/// the calls.
fn note_obstacles(context: &Context, plan: &mut SetupPlan) {
    for host in &plan.hosts {
        if let Some(obstacle) = host.call_obstacle(&context.env, &context.repo) {
            let title = host.title();
            plan.notes
                .push(format!("{title} would refuse a call: {obstacle}."));
        }
    }
}

/// In the home folder, a host's files for the project are its files for every project.
pub fn ensure_is_project(context: &Context) -> Result<()> {
    if !context.is_home() {
        return Ok(());
    }
    let (cause, hint) = if context.focus.is_empty() {
        ("this is your home folder", "or run this in a project")
    } else {
        (
            "the repository's root is your home folder",
            "or add `--repo .` for this folder alone",
        )
    };
    bail!(Hinted::new(
        format!("{cause}, where a project's settings are those of every project"),
        format!("run `kitroute init --user` to set up every project, {hint}")
    ))
}

/// Adds the server, its permissions and the hooks of `host` to `plan`. Returns what the user must
/// know if that changes anything.
fn want_host(
    context: &Context,
    request: &InitRequest,
    host: Host,
    plan: &mut SetupPlan,
) -> Vec<String> {
    let Context { env, repo, .. } = context;
    let registration = host.register_server(env, repo, request.scope, request.tools.as_deref());
    if registration.server.is_empty() && request.scope == Scope::User {
        plan.notes.push(format!(
            "{} cannot be set up for every project: run `kitroute init --host {host}` in one.",
            host.title()
        ));
        return Vec::new();
    }
    for edit in registration.server {
        let reason = "Serves skills on demand";
        plan.wanted
            .push(entry(Some(host), edit, Effect::Server, reason));
    }
    for (tool, edit) in registration.permission.edits {
        let reason = format!("{tool}, without a question");
        plan.wanted
            .push(entry(Some(host), edit, Effect::Allowed, &reason));
    }
    for edit in host.register_hooks(env, repo, request.scope) {
        let reason = "Tells the model what fits";
        plan.wanted
            .push(entry(Some(host), edit, Effect::Hook, reason));
    }
    let mut caveats = Vec::from_iter(registration.permission.note);
    caveats.push(host.caveats().init.clone());
    caveats
}

/// Whether `init` would add a hook, where `init --user` has not added them all. If it could not
/// read a config, `init` is no fix, so the answer is no.
pub(super) fn lacks_hook(context: &Context, host: Host) -> bool {
    [Scope::Project, Scope::User].into_iter().all(|scope| {
        let edits = host.register_hooks(&context.env, &context.repo, scope);
        let plan = SetupPlan {
            wanted: edits
                .into_iter()
                .map(|edit| entry(Some(host), edit, Effect::Hook, ""))
                .collect(),
            ..SetupPlan::default()
        };
        plan.wanted.is_empty()
            || plan
                .reconcile(&Record::default())
                .is_ok_and(|files| files.entries_to(Change::Add).next().is_some())
    })
}

fn want_config(context: &Context, record: &Record, plan: &mut SetupPlan) {
    let path = context.repo.join(REPOSITORY_FILE);
    if path.exists() {
        keep_starter_file(&path, record, plan);
    } else {
        let edit = Edit::file(path, commented_defaults());
        let reason = "Every setting, commented out";
        plan.wanted.push(entry(None, edit, Effect::Config, reason));
    }
}

fn want_skills_folder(context: &Context, record: &Record, plan: &mut SetupPlan) {
    let readme = context.repo.join(".skills/README.md");
    if readme.exists() {
        keep_starter_file(&readme, record, plan);
    } else if !context.repo.join(".skills").exists() {
        let edit = Edit::file(readme, SKILLS_README);
        let reason = "For skills that any host can be served";
        plan.wanted.push(entry(None, edit, Effect::Folder, reason));
    }
}

/// A starter file is for the user to fill in, so one that exists is left as it is. If kitroute made
/// it, it stays on record for `undo`.
fn keep_starter_file(path: &Path, record: &Record, plan: &mut SetupPlan) {
    if let Some(entry) = record.entries.iter().find(|entry| entry.edit.path == path) {
        plan.wanted.push(entry.clone());
    }
}

fn entry(host: Option<Host>, edit: Edit, effect: Effect, reason: &str) -> RecordedEdit {
    RecordedEdit {
        purpose: Purpose::Init,
        host,
        helpers: Vec::new(),
        effect,
        reason: reason.to_owned(),
        edit,
    }
}

/// The defaults with each setting commented out, so that a later release's defaults still apply.
fn commented_defaults() -> String {
    let mut config = String::new();
    for line in DEFAULTS.lines() {
        let is_kept = line.is_empty() || line.starts_with(['#', '[']) || line.starts_with("schema");
        if !is_kept {
            config.push_str("# ");
        }
        config.push_str(line);
        config.push('\n');
    }
    config
}
