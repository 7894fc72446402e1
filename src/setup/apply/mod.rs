//! Makes hosts follow the manifest.

mod draft;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};

use self::draft::Draft;
use self::view::{Seen, cost, see};
use super::SetupPlan;
use crate::catalog::inventory::Scope;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::switches::{self, Level};
use crate::records::changes::{Change, Purpose, Record, RecordedEdit};
use crate::resolve::{self, Inputs, Outcome, Verdict};
use crate::support::edit::{Action, Edit};
use crate::support::ids::HelperId;
use crate::support::{disk, text};

#[derive(Clone, Default, clap::Args)]
pub struct Apply {
    /// The hosts to change [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    pub host: Vec<Host>,
    /// Take every skill outside `load` out of the listing; kitroute's server still serves it
    #[arg(long)]
    pub lazy: bool,
    /// Switch off this helper although the project commits it; may be repeated
    #[arg(long, value_name = "NAME")]
    pub pick: Vec<String>,
    /// Leave this helper alone, now and later; may be repeated
    #[arg(long, value_name = "NAME")]
    pub skip: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Asked,
    /// By the start hook.
    Unattended,
    /// Only to see what it would cost.
    Hypothetical,
}

pub fn is_automatic(context: &Context) -> bool {
    context.settings.config.apply.automatic
}

pub fn propose_apply(context: &Context, request: &Apply) -> Result<SetupPlan> {
    context.record_file()?;
    propose_for(context, &catalog::survey(context), request, Occasion::Asked)
}

pub fn propose_for(
    context: &Context,
    survey: &Survey,
    request: &Apply,
    occasion: Occasion,
) -> Result<SetupPlan> {
    let (record, is_unattended) = (context.record()?, occasion == Occasion::Unattended);
    let (hosts, library) = (context.hosts(&request.host)?, &survey.library);
    let ids = |names: &[String]| {
        names
            .iter()
            .map(|name| Ok(library.find(name)?.id.clone()))
            .collect::<Result<Vec<_>>>()
    };
    let picked = ids(&request.pick)?;
    let mut proposal = SetupPlan {
        purposes: vec![Purpose::Apply],
        dismissed: ids(&request.skip)?,
        hosts: hosts.clone(),
        warnings: context.findings(),
        ..SetupPlan::default()
    };
    let verdicts = resolve::decide(Inputs::new(&context.settings, survey), &[]);
    let links: Vec<&Path> = record
        .entries
        .iter()
        .filter(|entry| entry.effect == Effect::Linked)
        .map(|entry| entry.edit.path.as_path())
        .collect();

    let mut listings = Vec::new();
    for &host in &hosts {
        let mut seen: Vec<Seen<'_>> = verdicts
            .iter()
            .filter_map(|verdict| see(host, verdict, &links))
            .collect();
        let is_lazy = request.lazy || (is_unattended && record.lazy.contains(&host));
        ensure!(
            !is_lazy
                || occasion == Occasion::Hypothetical
                || seen.iter().any(|seen| seen.verdict.helper.is_own_server()),
            "--lazy hides skills that only kitroute's server can then serve, and {0} does not have it\nhint: run `kitroute init --host {0}` first",
            text::label(&host)
        );
        proposal.lazy.extend(is_lazy.then_some(host));
        let was_picked = |id: &HelperId| {
            picked.contains(id)
                || record.entries.iter().any(|entry| {
                    entry.host == Some(host)
                        && entry.helpers.contains(id)
                        && entry.effect != Effect::Linked
                })
        };
        for seen in &mut seen {
            let helper = seen.verdict.helper;
            seen.level = level(context, seen.verdict, is_lazy)
                .filter(|_| !helper.is_dismissed && !proposal.dismissed.contains(&helper.id));
            if seen.level.is_some() && seen.root.scope == Scope::Project && !was_picked(&helper.id)
            {
                seen.level = None;
                proposal.optional.extend(
                    (seen.verdict.outcome == Outcome::Unload)
                        .then(|| (helper.id.clone(), seen.verdict.reason.clone())),
                );
            }
        }
        let mut draft = Draft {
            context: context,
            host,
            proposal: &mut proposal,
        };
        draft.switch_off(&seen, is_lazy);
        draft.bring_in(&verdicts, &seen)?;
        listings.push((host, seen));
    }
    proposal.optional.sort();
    proposal.optional.dedup();

    if is_unattended {
        restrain(context, &mut proposal, &record)?;
    }
    keep_out_of_git(context, &mut proposal, &record)?;
    let plan = proposal.preview(&record)?;
    for (host, seen) in listings {
        proposal.costs.push(cost(host, &seen, &verdicts, &plan));
        let is_changed = proposal
            .changes
            .iter()
            .any(|step| step.host == Some(host) && step.change != Change::Yield);
        proposal.notes.extend(
            (is_changed || switches::file(host, &context.repo).is_none())
                .then(|| switches::caveat(host).to_owned()),
        );
    }
    Ok(proposal)
}

/// With nobody watching, nothing is installed, written outside the repository, or put back after the user removed it.
fn restrain(context: &Context, proposal: &mut SetupPlan, record: &Record) -> Result<()> {
    let is_recorded =
        |entry: &RecordedEdit| record.entries.iter().any(|old| old.edit == entry.edit);
    let plan = proposal.plan(record)?;
    let is_forbidden = |entry: &RecordedEdit| {
        let is_outside = entry
            .edit
            .path
            .ancestors()
            .any(|path| path.starts_with(&context.repo) && disk::escapes(&context.repo, path));
        is_recorded(entry)
            || is_outside
            || [Effect::Linked, Effect::Converted].contains(&entry.effect)
    };
    let forbidden: Vec<&Edit> = plan
        .steps
        .iter()
        .filter(|(change, entry)| *change == Change::Add && is_forbidden(entry))
        .map(|(_, entry)| &entry.edit)
        .collect();
    proposal
        .wanted
        .retain(|entry| !forbidden.contains(&&entry.edit));
    Ok(())
}

fn level(context: &Context, verdict: &Verdict<'_>, is_lazy: bool) -> Option<Level> {
    match verdict.outcome {
        Outcome::Load => None,
        Outcome::Unload if context.settings.config.apply.claude_off => Some(Level::Off),
        _ if is_lazy && verdict.helper.kind == Kind::Skill => Some(Level::Unlisted),
        Outcome::Unload => Some(Level::NameOnly),
        _ => None,
    }
}

/// The files that `apply` makes hold one person's choices, so git is told to pass over them on this machine.
pub fn keep_out_of_git(context: &Context, proposal: &mut SetupPlan, record: &Record) -> Result<()> {
    let exclude = context.repo.join(".git/info/exclude");
    if !context.repo.join(".git").is_dir() || disk::escapes(&context.repo, &exclude) {
        return Ok(());
    }
    let plan = proposal.plan(record)?;
    let made: BTreeSet<&Path> = plan.made_files().collect();
    let is_teams = |path: &Path| {
        record
            .entries
            .iter()
            .any(|entry| entry.purpose == Purpose::Init && entry.edit.path == path)
    };
    let mut lines: BTreeMap<(Option<Host>, String), RecordedEdit> = BTreeMap::new();
    for entry in proposal
        .wanted
        .iter()
        .filter(|entry| made.contains(entry.edit.path.as_path()))
    {
        let Some(name) = disk::relative(&context.repo, &entry.edit.path) else {
            continue;
        };
        if name.contains(".local.")
            || (entry.purpose == Purpose::Apply && !is_teams(&entry.edit.path))
        {
            let edit = Edit {
                path: exclude.clone(),
                action: Action::Line(format!("/{name}")),
            };
            let line = RecordedEdit {
                helpers: Vec::new(),
                effect: Effect::IgnoredByGit,
                reason: name.clone(),
                edit,
                ..entry.clone()
            };
            lines.insert((entry.host, name), line);
        }
    }
    proposal.wanted.extend(lines.into_values());
    Ok(())
}
