//! Installs a harness with the command on its page, and registers kitroute with it.

use std::process::Stdio;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;

use crate::catalog;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::setup::Scope;
use crate::resolve::eligibility;
use crate::setup::init::{InitRequest, plan_init};
use crate::setup::plan::{SetupPlan, carry_out};
use crate::source::address::Address;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;

/// A command with one of these needs a shell, and kitroute starts none.
const SHELL_SYNTAX: [char; 7] = ['|', ';', '&', '$', '`', '<', '>'];

#[derive(Serialize)]
pub struct HarnessPlan {
    pub id: HelperId,
    /// None if there is nothing to run.
    pub command: Option<String>,
    pub source: Option<Address>,
    /// Only the repository's own wiki vouches for the command, so a person must see it first.
    pub from_repository: bool,
    /// None for a harness whose config kitroute does not know.
    pub attachment: Option<SetupPlan>,
    pub notes: Vec<String>,
}

pub fn plan_harness(context: &Context, name: &str) -> Result<HarnessPlan> {
    let library = catalog::library_naming(context, name);
    let harness = library.find(&Kind::Harness.id(name.trim_start_matches("harness/")))?;
    if let Some(ban) = eligibility::ban(harness) {
        bail!("{} is ruled out. {ban}", harness.id);
    }
    let page = harness.page();
    let mut plan = HarnessPlan {
        id: harness.id.clone(),
        command: None,
        source: page.fields.source_url.as_deref().map(Address::new),
        from_repository: page.is_repository_only(),
        attachment: None,
        notes: Vec::new(),
    };
    match &page.fields.install {
        Some(script) if script.contains(SHELL_SYNTAX) => plan.notes.push(format!(
            "Its installer needs a shell, so read it and run it yourself: {script}"
        )),
        Some(command) => plan.command = Some(command.clone()),
        None => plan
            .notes
            .push("Its page gives no install command.".to_owned()),
    }
    match host_of(harness) {
        Some(host) => plan.attachment = Some(plan_attachment(context, host)?),
        None => plan.notes.push(manual_attachment_note(harness).to_owned()),
    }
    Ok(plan)
}

/// The host that a harness is, if kitroute knows it. A page may add `-cli` to the host's name.
fn host_of(harness: &Helper) -> Option<Host> {
    let handle = harness.handle().to_ascii_lowercase();
    Host::from_name(&handle).or_else(|| Host::from_name(handle.trim_end_matches("-cli")))
}

fn plan_attachment(context: &Context, host: Host) -> Result<SetupPlan> {
    let request = InitRequest {
        hosts: vec![host],
        scope: Scope::Project,
        tools: None,
        // This makes no folder, and does not take back the one that `init` made.
        with_skills_folder: context.repo.join(".skills").exists(),
    };
    plan_init(context, &request)
}

fn manual_attachment_note(harness: &Helper) -> &'static str {
    if harness.page().fields.mcp == Some(false) {
        "It does not speak MCP. `kitroute search` and `kitroute show` give skills in a terminal."
    } else {
        "To attach kitroute, add a stdio MCP server with the command `kitroute serve` in its \
         settings."
    }
}

/// Runs the install command, whose standard output goes to `output`, and then attaches kitroute.
pub fn install_harness(context: &Context, plan: &HarnessPlan, output: Stdio) -> Result<()> {
    if let Some(command) = &plan.command {
        run_installer(context, command, output)?;
    }
    if let Some(attachment) = &plan.attachment {
        carry_out(context, attachment)?;
    }
    Ok(())
}

fn run_installer(context: &Context, command: &str, output: Stdio) -> Result<()> {
    let Some(words) = shlex::split(command) else {
        bail!(Hinted::new(
            "the install command ends within a quote or an escape, so nothing was run",
            "correct `install` on the harness's page"
        ));
    };
    let Some((program, arguments)) = words.split_first() else {
        return Ok(());
    };
    let status = context
        .env
        .command(program)?
        .args(arguments)
        .current_dir(&context.repo)
        .stdout(output)
        .status()
        .with_context(|| format!("`{program}` did not start"))?;
    ensure!(
        status.success(),
        "the install command failed ({status}), so nothing was attached"
    );
    Ok(())
}
