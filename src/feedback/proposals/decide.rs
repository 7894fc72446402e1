//! Accepts or rejects a proposal, as a person has decided.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;

use super::skill_text::{base_hash, ensure_valid, gate_of, read_skill};
use super::store::{Proposal, ProposalStatus, find, resolve};
use crate::catalog;
use crate::catalog::inventory::Dependency;
use crate::catalog::lookup::find_skill;
use crate::context::Context;
use crate::helper::{MAIN_FILE, learned};
use crate::install::{Gate, diff};
use crate::support::disk::{self, Access, CheckedPath, Refusal};
use crate::support::error::Hinted;
use crate::support::text;

/// A proposal beside the skill as it is now.
#[derive(Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub proposal: Proposal,
    /// The skill's main file.
    pub path: PathBuf,
    /// Whether the skill has changed since the proposal was made.
    pub is_stale: bool,
    pub diff: String,
    pub gate: Gate,
    /// Why the skill's file may not be written, if it may not.
    #[serde(skip)]
    file: Result<CheckedPath, Refusal>,
    /// The dependency that ships the skill, if one does.
    #[serde(skip)]
    package: Option<String>,
}

impl Comparison {
    /// Refuses what cannot be accepted, whatever a person answers.
    pub fn ensure_acceptable(&self) -> Result<()> {
        ensure_undecided(&self.proposal)?;
        self.file()?;
        let name = &self.proposal.skill_name;
        ensure!(
            !self.is_stale,
            Hinted::new(
                format!(
                    "{name} has changed since the proposal was made, \
                     and accepting it would take that back"
                ),
                format!("make it again, with `kitroute proposal new {name}`")
            )
        );
        self.gate.refuse_if_blocked()
    }

    fn file(&self) -> Result<&CheckedPath, Hinted> {
        if let Some(package) = &self.package {
            return Err(Hinted::new(
                format!("the skill ships in {package}, whose next install would undo the change"),
                "send it to the publisher, with `kitroute proposal upstream`",
            ));
        }
        let hint = "change the file that it links to yourself";
        self.file
            .as_ref()
            .map_err(|refusal| refusal.with_hint(hint))
    }
}

/// Sets the proposal with this id, or this start of one, beside its skill.
pub fn compare(context: &Context, id: &str) -> Result<Comparison> {
    let proposal = find(context, id)?;
    let library = catalog::library(context);
    let skill = find_skill(&library, &proposal.skill_name)?;
    let (path, current) = read_skill(skill)?;
    // A shared proposal may have come by git, from anyone, so it must not reach the user's skills.
    ensure!(
        !proposal.is_shared(context) || path.starts_with(&context.repo),
        "the repository's proposal is for {}, which is not the repository's",
        path.display()
    );
    let proposed = &proposal.proposed_content;
    ensure_valid(proposed, skill)?;
    let installation = skill.installation.as_ref().context("it is not installed")?;
    Ok(Comparison {
        file: installation.editable_file(&context.repo),
        package: skill.dependency().map(Dependency::package),
        path,
        is_stale: base_hash(&current) != proposal.base_hash,
        diff: diff::diff(MAIN_FILE, &learned::without_entries(&current), proposed),
        gate: gate_of(proposed, &context.installs()?.approved),
        proposal,
    })
}

/// Writes the proposal into its skill, and gives the path of the earlier text's backup.
///
/// The caller has shown `approved` to a person, who has answered the gate's questions.
pub fn accept(context: &Context, approved: &Comparison) -> Result<PathBuf> {
    let mut transaction = context.transaction()?;
    // The skill or the proposal may have changed while the person was reading.
    let current = compare(context, &approved.proposal.id)?;
    current.ensure_acceptable()?;
    ensure!(
        current.gate.hash == approved.gate.hash,
        "the proposal changed meanwhile, so nothing was changed"
    );

    let path = current.file()?.clone();
    let proposal = current.proposal;
    let old = path.read_bytes(disk::MAX_FILE_BYTES)?;
    let backup = context
        .backup_place(&proposal.skill_name)?
        .with_extension("md");
    transaction.write(&disk::trusted(&backup), old.clone(), Access::Private)?;
    let new = replacement(old, &proposal.proposed_content);
    transaction.write(&path, new, Access::Shared)?;
    resolve(context, proposal, ProposalStatus::Accepted, transaction)?;
    Ok(backup)
}

/// `proposed`, with the learned entries and the line ends of the file that it replaces.
fn replacement(old: Vec<u8>, proposed: &str) -> String {
    let has_crlf = old.windows(2).any(|pair| pair == b"\r\n");
    let new = learned::carried_over(&text::decode(old), proposed);
    if has_crlf {
        new.replace('\n', "\r\n")
    } else {
        new
    }
}

/// Rejects the proposal with this id, or this start of one.
pub fn reject(context: &Context, id: &str) -> Result<Proposal> {
    let transaction = context.transaction()?;
    let proposal = find(context, id)?;
    ensure_undecided(&proposal)?;
    ensure!(
        proposal.status != ProposalStatus::Upstream,
        Hinted::new(
            format!("proposal {} has been sent upstream", proposal.id),
            "close its pull request there"
        )
    );
    resolve(context, proposal, ProposalStatus::Rejected, transaction)
}

fn ensure_undecided(proposal: &Proposal) -> Result<()> {
    match proposal.status {
        ProposalStatus::Pending | ProposalStatus::Upstream => Ok(()),
        ProposalStatus::Accepted | ProposalStatus::Rejected => bail!(
            "proposal {} was {} already, by {}",
            proposal.id,
            text::label(&proposal.status),
            proposal.resolved_by.as_deref().unwrap_or("someone")
        ),
    }
}
