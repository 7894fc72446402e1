//! Fits an agent's conversation into a token budget, along with the skills for its newest request.

use anyhow::Result;
use serde::Serialize;

pub use super::pack::Message;
use super::pack::{Packed, Skill, pack};
use super::tokens::TOKENIZER;
use crate::catalog;
use crate::catalog::instructions::text_for_agent;
use crate::context::Context;
use crate::search::{self, By};

pub struct PackRequest<'a> {
    /// The most tokens in all.
    pub budget: usize,
    pub system: &'a str,
    /// The oldest first.
    pub messages: &'a [Message],
    /// Whether to add the skills that fit the newest message of the user.
    pub with_skills: bool,
}

#[derive(Serialize)]
pub struct PackReport {
    packed: Prompt,
    stats: Stats,
    dropped: Dropped,
}

#[derive(Serialize)]
struct Prompt {
    system: String,
    messages: Vec<Message>,
    skills: Vec<Skill>,
    /// Part of the reply's format, but always empty: no tools are packed.
    tools: [(); 0],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    tokens_before: usize,
    tokens_after: usize,
    skills_loaded: usize,
    skills_dropped: usize,
    messages_kept: usize,
    messages_truncated: usize,
    tokenizer: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Dropped {
    oldest_messages: usize,
    /// Their slugs.
    skills: Vec<String>,
}

pub fn pack_context(context: &Context, request: &PackRequest<'_>) -> Result<PackReport> {
    let messages = request.messages;
    let skills = match messages.iter().rfind(|message| message.role == "user") {
        Some(newest) if request.with_skills => skills_for(context, &newest.content)?,
        _ => Vec::new(),
    };
    let packed = pack(request.budget, request.system, messages, &skills)?;
    Ok(report(request, &packed))
}

/// The skills that `load_skills` would serve for `task`, in full and the best first.
fn skills_for(context: &Context, task: &str) -> Result<Vec<Skill>> {
    let mut survey = catalog::survey(context);
    let hits = search::hits(context, &mut survey, Some(task), By::Meaning)?;
    let helpers = &survey.library.helpers;
    let mut skills = Vec::new();
    for hit in search::route(&hits, helpers).sure {
        let skill = &helpers[hit.slot];
        skills.push(Skill {
            slug: skill.handle().to_owned(),
            name: skill.name.clone(),
            content: text_for_agent(context, skill)?,
        });
    }
    Ok(skills)
}

fn report(request: &PackRequest<'_>, packed: &Packed<'_>) -> PackReport {
    let dropped_messages = request.messages.len() - packed.messages.len();
    let dropped_skills = packed.dropped_skills.iter();
    PackReport {
        packed: Prompt {
            system: request.system.to_owned(),
            messages: packed.messages.to_vec(),
            skills: packed.skills.iter().copied().cloned().collect(),
            tools: [],
        },
        stats: Stats {
            tokens_before: packed.tokens_before,
            tokens_after: packed.tokens_after,
            skills_loaded: packed.skills.len(),
            skills_dropped: packed.dropped_skills.len(),
            messages_kept: packed.messages.len(),
            messages_truncated: dropped_messages,
            tokenizer: TOKENIZER,
        },
        dropped: Dropped {
            oldest_messages: dropped_messages,
            skills: dropped_skills.map(|skill| skill.slug.clone()).collect(),
        },
    }
}
