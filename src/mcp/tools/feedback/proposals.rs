//! The tools that make and list proposals. No tool accepts one: that is for a person.

use anyhow::Result;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::feedback::proposals::{self, Filter, Proposal, ProposalStatus, Proposed};
use crate::support::text;

/// A list is cut to this many proposals, and each of their texts to this length, to keep it short.
const MAX_LISTED: usize = 40;
const MAX_TEXT_BYTES: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Propose {
    /// The skill's slug.
    skill_name: String,
    /// The whole new SKILL.md, frontmatter included.
    proposed_content: String,
    /// What was wrong, and why this is better.
    rationale: Option<String>,
}

pub fn propose_skill_improvement(context: &Context, request: &Propose) -> Result<Proposed> {
    proposals::propose(
        context,
        &request.skill_name,
        &request.proposed_content,
        request.rationale.as_deref(),
    )
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListProposals {
    /// Only this skill's
    skill_name: Option<String>,
    /// Only those in this state
    status: Option<ProposalStatus>,
}

#[derive(Serialize)]
pub struct ProposalsReply {
    proposals: Vec<Summary>,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'static str>,
}

#[derive(Serialize)]
struct Summary {
    id: String,
    skill_name: String,
    agent: String,
    status: ProposalStatus,
    diff_summary: String,
    rationale: String,
    created_at: Timestamp,
}

pub fn list_skill_proposals(context: &Context, request: &ListProposals) -> Result<ProposalsReply> {
    let filter = Filter {
        skill_name: request.skill_name.as_deref(),
        status: request.status,
    };
    let listing = proposals::list(context, filter);
    context.report(listing.warnings);
    let all = listing.results;
    Ok(ProposalsReply {
        proposals: all.iter().take(MAX_LISTED).map(summarize).collect(),
        total: all.len(),
        message: (all.len() > MAX_LISTED)
            .then_some("These are the newest; narrow by skill_name or status for the rest."),
    })
}

fn summarize(proposal: &Proposal) -> Summary {
    Summary {
        id: cut(&proposal.id),
        skill_name: cut(&proposal.skill_name),
        agent: cut(&proposal.agent),
        status: proposal.status,
        diff_summary: cut(&proposal.diff_summary),
        rationale: cut(&proposal.rationale),
        created_at: proposal.created_at,
    }
}

fn cut(words: &str) -> String {
    text::prefix(words, MAX_TEXT_BYTES).to_owned()
}
