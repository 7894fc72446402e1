//! Sets kitroute up in a repository, and finds what is wrong with a set-up.

use anyhow::Result;

use super::SetupPlan;
use super::apply::keep_out_of_git;
use crate::config::{DEFAULTS, REPOSITORY_FILE};
use crate::context::Context;
use crate::hosts::effect::Effect;
use crate::hosts::{Host, setup};
use crate::records::changes::{Change, Purpose, RecordedEdit};
use crate::support::edit::Edit;

const SKILLS_README: &str = "# Skills\n\nThis project's skills, one folder each with a `SKILL.md`. kitroute serves them to any coding agent.\n";

/// `tools` is the server's `--tools`, unless that is the default.
pub fn propose_init(
    context: &Context,
    hosts: &[Host],
    tools: Option<&str>,
    with_skills_folder: bool,
) -> Result<SetupPlan> {
    let record = context.record_file()?.load()?;
    let mut proposal = draft_setup(context, context.hosts(hosts)?, tools);
    let mut own = vec![(
        REPOSITORY_FILE,
        commented_defaults(),
        Effect::Config,
        "Every setting, commented out",
    )];
    own.extend(with_skills_folder.then(|| {
        (
            ".skills/README.md",
            SKILLS_README.to_owned(),
            Effect::Folder,
            "For skills that any host can be served",
        )
    }));
    for (file, text, effect, reason) in own {
        let path = context.repo.join(file);
        // These are for the user to fill in, so one that exists is left as it is.
        match record.entries.iter().find(|entry| entry.edit.path == path) {
            Some(entry) if path.exists() => proposal.wanted.push(entry.clone()),
            _ if path.exists()
                || (effect == Effect::Folder && context.repo.join(".skills").exists()) => {}
            _ => proposal
                .wanted
                .push(entry(None, Edit::file(path, text), effect, reason)),
        }
    }
    keep_out_of_git(context, &mut proposal, &record)?;
    proposal.preview(&record)?;
    proposal
        .changes
        .retain(|step| step.change != Change::Yield || step.host.is_some());
    if proposal.has_work {
        proposal.notes.extend(
            proposal
                .hosts
                .iter()
                .map(|&host| setup::caveat(host).to_owned()),
        );
    }
    proposal.notes.extend(path_fix(context));
    Ok(proposal)
}

pub fn draft_setup(context: &Context, hosts: Vec<Host>, tools: Option<&str>) -> SetupPlan {
    let arguments: Vec<&str> = ["serve"]
        .into_iter()
        .chain(tools.into_iter().flat_map(|sets| ["--tools", sets]))
        .collect();
    let mut wanted = Vec::new();
    for &host in &hosts {
        let server = setup::server(host, &context.env, &context.repo, &arguments).into_iter();
        wanted.extend(
            server.map(|edit| entry(Some(host), edit, Effect::Server, "Serves skills on demand")),
        );
        wanted.extend(
            setup::hooks(host, &context.repo)
                .into_iter()
                .map(|edit| entry(Some(host), edit, Effect::Hook, "Tells the model what fits")),
        );
    }
    SetupPlan {
        purposes: vec![Purpose::Init],
        hosts,
        wanted,
        ..SetupPlan::default()
    }
}

pub fn path_fix(context: &Context) -> Option<String> {
    context.env.find_program("kitroute").is_none().then(|| {
        "Hosts start `kitroute` by name, and it is not on PATH: add its folder.".to_owned()
    })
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
    let is_kept =
        |line: &str| line.is_empty() || line.starts_with(['#', '[']) || line.starts_with("schema");
    DEFAULTS
        .lines()
        .map(|line| format!("{}{line}\n", if is_kept(line) { "" } else { "# " }))
        .collect()
}
