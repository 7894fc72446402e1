//! Makes a proposal. The skill itself does not change.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::skill_text::{base_hash, ensure_valid, gate_of, holds_secret, read_skill};
use super::store::{Proposal, ProposalStatus, Visibility, file_for};
use crate::catalog;
use crate::catalog::lookup::find_skill;
use crate::context::Context;
use crate::feedback::record::shares_feedback;
use crate::feedback::user_text::clean_rationale;
use crate::helper::learned;
use crate::install::diff;
use crate::records::events;
use crate::support::text;

/// People type these ids, so they are shorter than an event's.
const ID_DIGITS: usize = 12;

/// A proposal that has been stored. Its JSON starts with `"status": "ok"`.
#[derive(Serialize)]
#[serde(tag = "status", rename = "ok")]
pub struct Proposed {
    pub proposal_id: String,
    pub diff_summary: String,
    message: String,
}

/// The text of the skill with this name, for a proposal to start from.
pub fn current_text(context: &Context, name: &str) -> Result<String> {
    let library = catalog::library(context);
    let (_, text) = read_skill(find_skill(&library, name)?)?;
    Ok(text)
}

/// Stores `content` as a proposed main file for the skill with this name.
pub fn propose(
    context: &Context,
    name: &str,
    content: &str,
    rationale: Option<&str>,
) -> Result<Proposed> {
    let library = catalog::library(context);
    let skill = find_skill(&library, name)?;
    let (_, current) = read_skill(skill)?;
    // Decoding drops a byte-order mark and carriage returns, as reading the skill's file does.
    let content = text::decode(content.as_bytes().to_vec());
    ensure_valid(&content, skill)?;
    let gate = gate_of(&content, &BTreeSet::new());
    gate.refuse_if_blocked()?;
    ensure!(
        base_hash(&content) != base_hash(&current),
        "the proposal changes nothing"
    );

    // A secret must not reach the team's files before a person has seen it.
    let visibility = if shares_feedback(context, skill) && !holds_secret(&gate) {
        Visibility::Shared
    } else {
        Visibility::Private
    };
    let id = events::fresh_id()[..ID_DIGITS].to_owned();
    let proposal = Proposal {
        file: file_for(context, &id, visibility)?,
        id,
        skill_name: skill.handle().to_owned(),
        agent: context.agent.clone(),
        rationale: clean_rationale(rationale),
        base_hash: base_hash(&current),
        diff_summary: diff::summary(
            &learned::without_entries(&current),
            &learned::without_entries(&content),
        ),
        proposed_content: content,
        status: ProposalStatus::Pending,
        created_at: context.env.now(),
        resolved_at: None,
        resolved_by: None,
        upstream: None,
    };
    let mut transaction = context.transaction()?;
    proposal.stage(context, &mut transaction)?;
    transaction.commit()?;
    Ok(Proposed {
        message: format!(
            "A person decides, with `kitroute proposal accept {}`.",
            proposal.id
        ),
        proposal_id: proposal.id,
        diff_summary: proposal.diff_summary,
    })
}
