//! Proposed improvements to skills. Anyone may make one, and only a person accepts it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{handle, is_teams, tidy};
use crate::catalog;
use crate::catalog::library::Helper;
use crate::catalog::listing::Listing;
use crate::catalog::lookup::find_skill;
use crate::context::Context;
use crate::helper::{MAIN_FILE, learned};
use crate::install::{Gate, diff};
use crate::records::events;
use crate::source::package::Package;
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};
use crate::support::{disk, frontmatter, stored, text};

const SHARED_FOLDER: &str = ".kitroute/proposals";
const LISTED: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ProposalStatus {
    Pending,
    Accepted,
    Rejected,
    Upstream,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub id: String,
    /// The skill's id less its type.
    pub skill_name: String,
    pub agent: String,
    pub rationale: String,
    pub proposed_content: String,
    /// Of the text that it was made from, less learned entries. Empty where that is not known.
    pub base_hash: String,
    pub diff_summary: String,
    pub status: ProposalStatus,
    pub created_at: Timestamp,
    pub resolved_at: Option<Timestamp>,
    pub resolved_by: Option<String>,
    /// The pull request, or the branch that awaits one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    #[serde(skip)]
    pub file: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Propose {
    /// The skill's slug.
    pub skill_name: String,
    /// The whole new SKILL.md, frontmatter included.
    pub proposed_content: String,
    /// What was wrong, and why this is better.
    pub rationale: Option<String>,
}

#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListProposals {
    /// Only this skill's
    #[arg(value_name = "NAME")]
    pub skill_name: Option<String>,
    /// Only those in this state
    #[arg(long)]
    pub status: Option<ProposalStatus>,
}

/// A proposal beside the skill as it is now.
#[derive(Serialize)]
pub struct Acceptance {
    #[serde(flatten)]
    pub proposal: Proposal,
    pub path: PathBuf,
    pub is_stale: bool,
    pub diff: String,
    pub gate: Gate,
}

pub fn base_hash(source: &str) -> String {
    text::sha256(learned::without(source).trim_end().as_bytes())
}

pub fn text_of(skill: &Helper) -> Result<(PathBuf, String)> {
    let path = &skill
        .installation
        .as_ref()
        .context("it is not installed")?
        .path;
    Ok((
        path.clone(),
        disk::read_text(path).with_context(|| format!("{}: not read", path.display()))?,
    ))
}

fn check_valid(content: &str, skill: &Helper) -> Result<()> {
    let hint = "hint: give the whole SKILL.md, with `name` and `description` between two `---` lines, and then the instructions";
    let frontmatter::Document { keys, body, .. } = frontmatter::parse(content);
    let is_whole = keys
        .get("description")
        .text()
        .is_some_and(|words| !words.trim().is_empty())
        && !body.trim().is_empty();
    ensure!(
        is_whole && crate::support::tree::SyntaxError::conflict(content).is_none(),
        "the proposal is not a valid skill\n{hint}"
    );
    let name = keys.get("name").text().unwrap_or(&skill.name);
    ensure!(
        text::slug(name) == text::slug(&skill.name),
        Hinted::new(
            "the proposal would rename the skill",
            format!("keep `name: {}`", skill.name)
        )
    );
    Ok(())
}

pub fn skill_text(context: &Context, name: &str) -> Result<String> {
    Ok(text_of(find_skill(&catalog::library(context), name)?)?.1)
}

pub fn proposal_file(context: &Context, id: &str, is_teams: bool) -> Result<PathBuf> {
    let folder = if is_teams {
        context.repo.join(SHARED_FOLDER)
    } else {
        context.data_folder()?.join("proposals")
    };
    let file = folder.join(format!("{}.json", text::slug(id)));
    ensure!(
        !is_teams || !disk::leads_out(&context.repo, &file),
        Hinted::new(
            format!("{}: it links out of the repository", file.display()),
            "remove the link"
        )
    );
    Ok(file)
}

pub fn propose(context: &Context, request: &Propose) -> Result<Value> {
    let library = catalog::library(context);
    let skill = find_skill(&library, &request.skill_name)?;
    let (content, (_, current)) = (
        text::decode(request.proposed_content.clone().into_bytes()),
        text_of(skill)?,
    );
    check_valid(&content, skill)?;
    let gate = Gate::new(
        &Package::of_text(MAIN_FILE, content.clone()),
        None,
        &Default::default(),
    );
    gate.refuse_if_blocked()?;
    ensure!(
        base_hash(&content) != base_hash(&current),
        "the proposal changes nothing"
    );
    // A secret must not reach the team's files before a person has seen it.
    let is_teams = is_teams(context, skill)
        && gate
            .findings
            .iter()
            .all(|concern| concern.rule != "embedded-secret");
    let id = events::fresh_id()[..12].to_owned();
    let proposal = Proposal {
        skill_name: skill.handle().to_owned(),
        agent: context.agent.clone(),
        rationale: tidy(request.rationale.as_deref(), 2000).unwrap_or_default(),
        base_hash: base_hash(&current),
        diff_summary: diff::summary(&learned::without(&current), &learned::without(&content)),
        proposed_content: content,
        status: ProposalStatus::Pending,
        created_at: context.env.now(),
        resolved_at: None,
        resolved_by: None,
        upstream: None,
        file: proposal_file(context, &id, is_teams)?,
        id,
    };
    stored::write(&proposal.file, &proposal)?;
    let message = format!(
        "A person decides, with `kitroute proposal accept {}`.",
        proposal.id
    );
    Ok(
        json!({"status": "ok", "proposal_id": proposal.id, "diff_summary": proposal.diff_summary, "message": message}),
    )
}

/// Newest first.
pub fn proposals(context: &Context, request: &ListProposals) -> Listing<Proposal> {
    let folders = context
        .env
        .data_dir()
        .map(|folder| folder.join("proposals"))
        .into_iter();
    let shared = stored::files(&context.repo.join(SHARED_FOLDER))
        .into_iter()
        .filter(|file| !disk::escapes(&context.repo, file));
    let (mut results, mut warnings) = (Vec::new(), Vec::new());
    for file in folders
        .flat_map(|folder| stored::files(&folder))
        .chain(shared)
    {
        match stored::read::<Proposal>(&file) {
            Ok(proposal) => results.extend(proposal.map(|proposal| Proposal { file, ..proposal })),
            Err(error) => warnings.push(Finding::new(
                Code::Syntax,
                &file,
                format!("left out: {error}").replace("\nhint:", ";"),
            )),
        }
    }
    results.retain(|proposal| {
        request
            .status
            .is_none_or(|status| status == proposal.status)
    });
    results.retain(|proposal| {
        request
            .skill_name
            .as_deref()
            .is_none_or(|name| handle(name).eq_ignore_ascii_case(&proposal.skill_name))
    });
    results.sort_by(|a, b| b.created_at.cmp(&a.created_at).then(a.id.cmp(&b.id)));
    Listing { results, warnings }
}

pub fn list_proposals(context: &Context, request: &ListProposals) -> Result<Value> {
    let all = proposals(context, request).results;
    let brief = all.iter().take(LISTED).map(|one| {
        let [id, skill_name, agent, diff_summary, rationale] = [&one.id, &one.skill_name, &one.agent, &one.diff_summary, &one.rationale].map(|words| text::prefix(words, 100));
        json!({"id": id, "skill_name": skill_name, "agent": agent, "status": one.status, "diff_summary": diff_summary, "rationale": rationale, "created_at": one.created_at})
    });
    let mut reply = json!({"proposals": brief.collect::<Vec<_>>(), "total": all.len()});
    if all.len() > LISTED {
        reply["message"] =
            "These are the newest; narrow by skill_name or status for the rest.".into();
    }
    Ok(reply)
}

/// By its id, or the start of one.
pub fn proposal(context: &Context, id: &str) -> Result<Proposal> {
    let mut found = proposals(
        context,
        &ListProposals {
            skill_name: None,
            status: None,
        },
    )
    .results;
    let is_whole = found.iter().any(|proposal| proposal.id == id);
    found.retain(|proposal| {
        if is_whole {
            proposal.id == id
        } else {
            !id.is_empty() && proposal.id.starts_with(id)
        }
    });
    ensure!(
        found.len() < 2,
        Hinted::new(
            format!("several proposals start with `{id}`"),
            "give more of the id"
        )
    );
    found.pop().with_context(|| {
        format!("no proposal has the id `{id}`\nhint: `kitroute proposal list` shows them")
    })
}

pub fn weigh_proposal(context: &Context, id: &str) -> Result<Acceptance> {
    let (proposal, library) = (proposal(context, id)?, catalog::library(context));
    let skill = find_skill(&library, &proposal.skill_name)?;
    let (path, current) = text_of(skill)?;
    // It may have come by git, from anyone.
    let is_shared = proposal.file.starts_with(context.repo.join(SHARED_FOLDER));
    ensure!(
        !is_shared || path.starts_with(&context.repo),
        "the repository's proposal is for {}, which is not the repository's",
        path.display()
    );
    check_valid(&proposal.proposed_content, skill)?;
    Ok(Acceptance {
        path,
        is_stale: base_hash(&current) != proposal.base_hash,
        diff: diff::diff(
            MAIN_FILE,
            &learned::without(&current),
            &proposal.proposed_content,
        ),
        gate: Gate::new(
            &Package::of_text(MAIN_FILE, proposal.proposed_content.clone()),
            None,
            &context.installs()?.approved,
        ),
        proposal,
    })
}

/// The caller has had the gate's questions answered. Gives the backup.
pub fn accept_proposal(context: &Context, weighed: &Acceptance) -> Result<PathBuf> {
    let _lock = context.record_file()?.lock()?;
    let now = weigh_proposal(context, &weighed.proposal.id)?;
    now.check()?;
    ensure!(
        now.gate.hash == weighed.gate.hash,
        "the proposal changed meanwhile, so nothing was changed"
    );
    let (old, backup) = (
        std::fs::read(&now.path)?,
        context
            .backup_place(&now.proposal.skill_name)?
            .with_extension("md"),
    );
    disk::keep(&backup, &old).with_context(|| format!("{}: not written", backup.display()))?;
    let is_crlf = old.windows(2).any(|pair| pair == b"\r\n");
    let new = learned::carried_over(&text::decode(old), &now.proposal.proposed_content);
    disk::publish(
        &now.path,
        if is_crlf {
            new.replace('\n', "\r\n")
        } else {
            new
        }
        .as_bytes(),
    )
    .with_context(|| format!("{}: not written", now.path.display()))?;
    resolve_proposal(context, now.proposal, ProposalStatus::Accepted)?;
    Ok(backup)
}

pub fn reject_proposal(context: &Context, id: &str) -> Result<Proposal> {
    let _lock = context.record_file()?.lock()?;
    let proposal = proposal(context, id)?;
    proposal.check_pending()?;
    ensure!(
        proposal.status != ProposalStatus::Upstream,
        Hinted::new(
            format!("proposal {} has been sent upstream", proposal.id),
            "close its pull request there"
        )
    );
    resolve_proposal(context, proposal, ProposalStatus::Rejected)
}

pub fn resolve_proposal(
    context: &Context,
    proposal: Proposal,
    status: ProposalStatus,
) -> Result<Proposal> {
    let named = context
        .fetcher()
        .program("git")
        .run(Path::new(&context.repo), &["config", "user.name"])
        .ok();
    let person = named
        .or_else(|| {
            context
                .env
                .var("USER")
                .or(context.env.var("USERNAME"))
                .map(str::to_owned)
        })
        .unwrap_or_else(|| "cli".to_owned());
    let resolved = Proposal {
        status,
        resolved_at: Some(context.env.now()),
        resolved_by: Some(person),
        ..proposal
    };
    stored::write(&resolved.file, &resolved)?;
    Ok(resolved)
}

impl Proposal {
    fn check_pending(&self) -> Result<()> {
        if matches!(
            self.status,
            ProposalStatus::Accepted | ProposalStatus::Rejected
        ) {
            bail!(
                "proposal {} was {} already, by {}",
                self.id,
                text::label(&self.status),
                self.resolved_by.as_deref().unwrap_or("someone")
            );
        }
        Ok(())
    }
}

impl Acceptance {
    /// Refuses what cannot be accepted, whatever a person answers.
    pub fn check(&self) -> Result<()> {
        self.proposal.check_pending()?;
        let name = &self.proposal.skill_name;
        ensure!(
            !self.is_stale,
            Hinted::new(
                format!(
                    "{name} has changed since the proposal was made, and accepting it would take that back"
                ),
                format!("make it again, with `kitroute proposal new {name}`")
            )
        );
        self.gate.refuse_if_blocked()
    }
}
