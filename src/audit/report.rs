//! What the library costs, and what of it is used.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::picture::Graph;
use super::{Duplicate, Invoked, NearMiss, Problem, Usage, Vocabulary};
use crate::audit;
use crate::catalog::library::Helper;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::instruction_lines::InstructionLines;
use crate::hosts::listing::ListingCost;
use crate::hosts::transcripts::{self, Coverage};
use crate::records::events::Observed;
use crate::resolve::{self, Inputs, Outcome};
use crate::scan::Detection;
use crate::setup::apply::{Apply, Occasion, propose_for};
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::text;

const NEAR_MISSES: usize = 25;
const DORMANT: usize = 25;
const ESTIMATES: &str = "Tokens are estimates: characters / 4, in each host's own format. A server's tools are not counted, since no server is started.";

#[derive(Serialize)]
pub struct Audit {
    schema: u32,
    pub generated_at: Timestamp,
    pub transcripts: Transcripts,
    pub cost: Costs,
    pub invoked: Vec<Invoked>,
    pub near_misses: Vec<NearMiss>,
    pub duplicates: Vec<Duplicate>,
    pub description_problems: Vec<Problem>,
    pub dormant: Dormant,
    /// Every installed helper.
    pub helpers: Vec<Row>,
    pub stack: Vec<Detection>,
    #[serde(skip)]
    pub graph: Graph,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Transcripts {
    #[serde(flatten)]
    pub coverage: Coverage,
    pub prompts: u64,
    pub tool_calls: u64,
    /// What the usage figures rest on.
    pub basis: String,
}

#[derive(Serialize)]
pub struct Costs {
    pub hosts: Vec<HostCost>,
    pub installed: usize,
    pub used: usize,
    pub estimates: &'static str,
}

#[derive(Serialize)]
pub struct HostCost {
    pub host: Host,
    /// Whether the host's format was seen in its requests.
    pub measured: bool,
    /// What it leaves for the user's skills, in characters.
    pub budget: Option<usize>,
    pub now: ListingCost,
    pub after_apply: ListingCost,
    /// After `apply --lazy`, with the server's own tools and instructions.
    pub through_server: ListingCost,
    pub tokens_per_used_helper: Option<usize>,
}

#[derive(Serialize)]
pub struct Dormant {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    /// How many were not seen in use. The shortlist has those for another stack first, and then the dearest.
    pub total: usize,
    pub shortlist: Vec<Row>,
}

#[derive(Clone, Serialize)]
pub struct Row {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub description: String,
    pub listing_tokens: u32,
    pub verdict: Outcome,
    pub reason: String,
    pub uses: u64,
    pub last_used: Option<Timestamp>,
}

/// `server_tokens` is what kitroute's own server adds to a prompt.
pub fn audit(context: &Context, hosts: &[Host], server_tokens: usize) -> Result<Audit> {
    let survey = catalog::survey(context);
    let (helpers, mut warnings) = (&survey.library.helpers, context.findings());
    let vocabulary = Vocabulary::new(helpers);
    let mut files = transcripts::files(&context.env);
    files.retain(|(host, _)| hosts.is_empty() || hosts.contains(host));
    let usage = Usage::read(
        &files,
        helpers,
        &vocabulary,
        context.cache.counter("reading transcripts", files.len()),
    );
    let mandates = Host::with_transcripts()
        .map(|host| {
            (
                host,
                InstructionLines::read(host, &context.env, &context.repo),
            )
        })
        .collect();
    let invoked = usage.invoked(helpers, &mandates);
    let used: BTreeMap<&str, &Invoked> = invoked
        .iter()
        .filter(|one| one.installed && one.count > 0)
        .map(|one| (one.id.as_str(), one))
        .collect();
    if hosts.is_empty() && !files.is_empty() {
        let observed = Observed {
            uses: used
                .values()
                .map(|one| (one.id.clone(), (one.count, one.last_used)))
                .collect(),
        };
        warnings.extend(
            context
                .event_log()
                .observe(observed, |id| {
                    helpers
                        .iter()
                        .any(|helper| helper.installation.is_some() && helper.id == id)
                })
                .err()
                .map(|error| {
                    Finding::new(
                        Code::Unreadable,
                        &context.repo,
                        format!("the usage will not count in the ranking: {error:#}"),
                    )
                }),
        );
    }

    // A skill that our own server hands out leaves no trace of its own in a transcript.
    let (experience, verdicts) = (
        context.event_log().experience(&context.cache),
        resolve::decide(Inputs::new(&context.settings, &survey), &[]),
    );
    let row = |verdict: &resolve::Verdict<'_>| {
        let (helper, stats) = (
            verdict.helper,
            experience.skills.get(verdict.helper.id.as_str()),
        );
        let (seen, own) = (
            used.get(helper.id.as_str()),
            stats.map_or(0, |stats| {
                stats.served + stats.uses() - stats.uses_by_agent.get("transcripts").unwrap_or(&0)
            }),
        );
        Row {
            id: helper.id.clone(),
            name: helper.name.clone(),
            kind: helper.kind,
            description: helper.description.clone(),
            listing_tokens: helper.listing_tokens(),
            verdict: verdict.outcome,
            reason: verdict.reason.clone(),
            uses: own + seen.map_or(0, |seen| seen.count),
            last_used: seen
                .and_then(|seen| seen.last_used)
                .max(stats.and_then(|stats| stats.last_used())),
        }
    };
    let rows: Vec<Row> = verdicts
        .iter()
        .take_while(|verdict| verdict.helper.installation.is_some())
        .map(row)
        .collect();
    // What is said of a skill need not be said again of its exact copy.
    let texts: BTreeMap<&str, &str> = helpers
        .iter()
        .map(|helper| (helper.id.as_str(), helper.sha256.as_str()))
        .collect();
    let is_own_case = |helper: &Helper| {
        helper.installation.as_ref().is_some_and(|installation| {
            !installation.is_built_in()
                && installation
                    .shadowed_by
                    .as_deref()
                    .and_then(|first| texts.get(first))
                    != Some(&helper.sha256.as_str())
        })
    };
    let skills = || {
        helpers
            .par_iter()
            .enumerate()
            .filter(|(_, helper)| helper.kind == Kind::Skill && is_own_case(helper))
    };
    let used_texts: BTreeSet<&str> = rows
        .iter()
        .zip(helpers)
        .filter(|(row, _)| row.uses > 0)
        .map(|(_, helper)| helper.sha256.as_str())
        .collect();
    let mut near_misses: Vec<NearMiss> = skills()
        .filter(|(_, skill)| !used_texts.contains(skill.sha256.as_str()))
        .filter_map(|(slot, skill)| vocabulary.near_miss(slot, skill, &usage.overlap))
        .collect();
    near_misses.sort_by(|a, b| b.score.total_cmp(&a.score));
    near_misses.truncate(NEAR_MISSES);
    let has_prompts = usage.overlap.prompts > 0;
    let meets_prompts = |slot: usize| {
        has_prompts.then(|| rows[slot].uses > 0 || vocabulary.overlaps(slot, &usage.overlap))
    };

    let hosts = context
        .hosts(hosts)
        .unwrap_or_else(|_| vec![Host::FALLBACK]);
    let used = rows.iter().filter(|row| row.uses > 0).count();
    let mut costs = Vec::new();
    for &host in &hosts {
        match host_cost(context, &survey, host, server_tokens, &rows) {
            Ok(cost) => costs.push(cost),
            Err(error) => warnings.push(Finding::new(
                Code::Syntax,
                &context.repo,
                format!(
                    "no cost for {}: {}",
                    text::label(&host),
                    text::one_line(&format!("{error:#}"))
                ),
            )),
        }
    }
    Ok(Audit {
        schema: 1,
        generated_at: context.env.now(),
        cost: Costs {
            hosts: costs,
            installed: rows.len(),
            used,
            estimates: ESTIMATES,
        },
        duplicates: audit::duplicates(helpers, &hosts),
        description_problems: skills()
            .flat_map_iter(|(slot, skill)| audit::problems(skill, meets_prompts(slot)))
            .collect(),
        dormant: dormant(&rows, helpers, &near_misses, &usage),
        transcripts: Transcripts {
            basis: basis(&usage),
            prompts: usage.overlap.prompts,
            tool_calls: usage.calls,
            coverage: usage.coverage,
        },
        graph: crate::audit::graph::of_manifest(&verdicts, &survey.profile),
        stack: survey.profile.technologies.clone(),
        helpers: rows,
        invoked,
        near_misses,
        warnings,
    })
}

fn host_cost(
    context: &Context,
    survey: &Survey,
    host: Host,
    server_tokens: usize,
    rows: &[Row],
) -> Result<HostCost> {
    let cost = |lazy| {
        let proposal = propose_for(
            context,
            survey,
            &Apply {
                host: vec![host],
                lazy,
                ..Apply::default()
            },
            Occasion::Hypothetical,
        )?;
        anyhow::Ok(
            proposal
                .costs
                .into_iter()
                .map(|cost| cost.bills)
                .next()
                .unwrap_or_default(),
        )
    };
    let ([now, after_apply], [_, lazy]) = (cost(false)?, cost(true)?);
    let is_seen = |helper: &Helper| {
        helper.kind != Kind::Mcp
            && helper
                .installation
                .as_ref()
                .is_some_and(|installation| installation.hosts().contains(&host))
    };
    let used = rows
        .iter()
        .zip(&survey.library.helpers)
        .filter(|(row, helper)| row.uses > 0 && is_seen(helper))
        .count();
    let format = host.places().listing;
    let through_server = ListingCost {
        tokens: lazy.tokens + server_tokens,
        whole_tokens: lazy.whole_tokens + server_tokens,
        ..lazy
    };
    Ok(HostCost {
        host,
        measured: format.is_measured(),
        budget: format.budget(),
        tokens_per_used_helper: now.tokens.checked_div(used),
        now,
        after_apply,
        through_server,
    })
}

fn basis(usage: &Usage) -> String {
    let Coverage {
        files, from, to, ..
    } = &usage.coverage;
    let [files, prompts, calls] = [
        (*files, "transcript"),
        (usage.overlap.prompts, "prompt"),
        (usage.calls, "tool call"),
    ]
    .map(|(count, noun)| text::count(count as usize, noun));
    let period = from
        .zip(*to)
        .map(|(from, to)| {
            format!(
                ", from {} to {}",
                from.strftime("%Y-%m-%d"),
                to.strftime("%Y-%m-%d")
            )
        })
        .unwrap_or_default();
    match (usage.coverage.files, usage.overlap.prompts + usage.calls) {
        (0, _) => {
            "There is no transcript of Claude Code or Codex, so the usage figures rest on nothing."
                .to_owned()
        }
        (_, 0) => format!(
            "No prompt or call was found in {files}, so the usage figures rest on nothing. The format may have changed."
        ),
        _ => format!("{prompts} and {calls} in {files}{period}."),
    }
}

/// With nothing to go by, nothing is dormant. Nor is a helper that no transcript could show.
fn dormant(rows: &[Row], helpers: &[Helper], near_misses: &[NearMiss], usage: &Usage) -> Dormant {
    let is_observable = |helper: &Helper| {
        helper.installation.as_ref().is_some_and(|installation| {
            !installation.is_built_in()
                && (installation
                    .hosts()
                    .iter()
                    .any(|host| usage.hosts.contains(host))
                    || installation.hosts().is_empty())
        })
    };
    let unused = rows.iter().zip(helpers).filter(|(row, helper)| {
        row.uses == 0 && !usage.hosts.is_empty() && is_observable(helper) && !helper.is_own_server()
    });
    let mut shortlist: Vec<Row> = unused.map(|(row, _)| row.clone()).collect();
    let total = shortlist.len();
    shortlist.retain(|row| near_misses.iter().all(|near| near.id != row.id));
    shortlist.sort_by_key(|row| {
        (
            row.verdict != Outcome::Unload,
            std::cmp::Reverse(row.listing_tokens),
        )
    });
    shortlist.truncate(DORMANT);
    Dormant {
        from: usage.coverage.from,
        to: usage.coverage.to,
        total,
        shortlist,
    }
}
