//! Counts tokens for an agent, and fits its context into a budget.

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::files::read_source;
use super::pack::{self, Message, Skill};
use super::tokens::{self, Estimate};
use crate::catalog;
use crate::catalog::instructions::served_text;
use crate::context::Context;
use crate::search::{self, By, served};
use crate::support::text;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EstimateTokens {
    /// A text.
    text: Option<String>,
    /// Or a file within the repository.
    file: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PackContext {
    /// Most tokens in all.
    budget: u32,
    /// The system text.
    system: Option<String>,
    /// Oldest first.
    messages: Option<Vec<Message>>,
    /// Add the skills that fit the newest user message. Default true.
    auto_load_skills: Option<bool>,
}

pub fn estimate_tokens(context: &Context, request: &EstimateTokens) -> Result<Estimate> {
    match (&request.text, &request.file) {
        (Some(text), None) => Ok(Estimate::of(text)),
        (None, Some(file)) => Ok(Estimate::of(&read_source(
            &context.readable(file)?,
            &text::shorten(file, 200),
        )?)),
        _ => bail!("pass either `text` or `file`"),
    }
}

pub fn pack_context(context: &Context, request: &PackContext) -> Result<Value> {
    let (system, messages) = (
        request.system.as_deref().unwrap_or(""),
        request.messages.as_deref().unwrap_or_default(),
    );
    let task = messages
        .iter()
        .rfind(|message| message.role == "user")
        .filter(|_| request.auto_load_skills != Some(false));
    let mut skills = Vec::new();
    if let Some(task) = task {
        let mut survey = catalog::survey(context);
        let (hits, helpers) = (
            search::hits(context, &mut survey, Some(&task.content), By::Meaning)?,
            &survey.library.helpers,
        );
        for skill in served(&hits, helpers)
            .into_iter()
            .map(|hit| &helpers[hit.slot])
        {
            skills.push(Skill {
                slug: skill.handle().to_owned(),
                name: skill.name.clone(),
                content: served_text(skill, true)?,
            });
        }
    }
    let packed = pack::pack(
        request.budget as usize,
        system,
        messages,
        &skills,
        tokens::count,
    )?;
    let dropped: Vec<&str> = skills
        .iter()
        .map(|skill| skill.slug.as_str())
        .filter(|slug| packed.skills.iter().all(|kept| kept.slug != *slug))
        .collect();
    let cut = messages.len() - packed.messages.len();
    Ok(json!({
        "packed": {"system": system, "messages": packed.messages, "skills": packed.skills, "tools": []},
        "stats": {
            "tokensBefore": packed.tokens_before, "tokensAfter": packed.tokens_after, "skillsLoaded": packed.skills.len(), "skillsDropped": dropped.len(),
            "messagesKept": packed.messages.len(), "messagesTruncated": cut, "tokenizer": tokens::TOKENIZER,
        },
        "dropped": {"oldestMessages": cut, "skills": dropped},
    }))
}
