//! Sets kitroute up in a repository: its config, its server and its hooks.

use std::path::Path;

use anyhow::Result;

use super::git_exclude::keep_out_of_git;
use super::plan::SetupPlan;
use crate::catalog::embeddings;
use crate::config::{DEFAULTS, REPOSITORY_FILE};
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::records::changes::{Change, Purpose, Record, RecordedEdit};
use crate::support::edit::Edit;

const SKILLS_README: &str = "# Skills\n\n\
    This project's skills, one folder each with a `SKILL.md`. \
    kitroute serves them to any coding agent.\n";

pub struct InitRequest {
    /// Empty for the hosts that are on this machine.
    pub hosts: Vec<Host>,
    /// The server's `--tools`, unless that is the default.
    pub tools: Option<String>,
    pub with_skills_folder: bool,
}

pub fn plan_init(context: &Context, request: &InitRequest) -> Result<SetupPlan> {
    let record = context.record_file()?.load()?;
    let hosts = context.hosts(&request.hosts)?;
    let mut plan = registration(context, hosts, request.tools.as_deref());
    want_config(context, &record, &mut plan);
    if request.with_skills_folder {
        want_skills_folder(context, &record, &mut plan);
    }
    keep_out_of_git(context, &mut plan, &record)?;
    plan.preview(&record)?;
    // The user is meant to edit the starter files, so having done so is not worth a line.
    plan.changes
        .retain(|step| step.change != Change::Yield || step.host.is_some());
    if plan.has_work {
        for host in &plan.hosts {
            plan.notes.push(host.caveats().init.clone());
        }
    }
    if let Some(fix) = path_fix(context) {
        plan.notes.push(fix);
    }
    plan.notes.extend(embeddings::advice(context));
    Ok(plan)
}

/// A plan that wants the server and the hooks registered with each of `hosts`.
pub(super) fn registration(context: &Context, hosts: Vec<Host>, tools: Option<&str>) -> SetupPlan {
    let mut arguments = vec!["serve"];
    if let Some(tools) = tools {
        arguments.extend(["--tools", tools]);
    }
    let mut wanted = Vec::new();
    for &host in &hosts {
        for edit in host.register_server(&context.env, &context.repo, &arguments) {
            wanted.push(entry(
                Some(host),
                edit,
                Effect::Server,
                "Serves skills on demand",
            ));
        }
        for edit in host.register_hooks(&context.env, &context.repo) {
            wanted.push(entry(
                Some(host),
                edit,
                Effect::Hook,
                "Tells the model what fits",
            ));
        }
    }
    SetupPlan {
        purposes: vec![Purpose::Init],
        hosts,
        wanted,
        ..SetupPlan::default()
    }
}

/// What the user must do if hosts would not find the program.
pub(super) fn path_fix(context: &Context) -> Option<String> {
    if context.env.find_program("kitroute").is_some() {
        return None;
    }
    Some("Hosts start `kitroute` by name, and it is not on PATH: add its folder.".to_owned())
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
