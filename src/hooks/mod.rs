//! What the hooks tell a model.
//!
//! The prompt hook runs on every prompt, so it scans nothing and builds nothing. It reads the briefing
//! and the index that the last scan left, and with none it is silent.

pub mod briefing;

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use anyhow::Result;
use rustc_hash::FxBuildHasher;

use self::briefing::Briefing;
use crate::catalog::index::Index;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::resolve::eligibility::is_servable;
use crate::resolve::{self, Field, Inputs, Matches, Outcome, Task};
use crate::setup::apply::{Apply, Occasion, is_automatic, propose_for};
use crate::support::{disk, text};
use crate::{search, setup};

/// About 300 tokens.
const OPENING_BYTES: usize = 1100;

const SHORTEST_PROMPT: usize = 25;
const TERMS_NEEDED: usize = 3;
const MENTIONED: usize = 2;
const COOLDOWN_SECONDS: i64 = 6 * 3600;

fn briefing_name(context: &Context) -> String {
    format!("briefing-{:016x}", FxBuildHasher.hash_one(&context.repo))
}

/// Leaves what the prompt hook needs, unless it is there already.
pub fn brief(context: &Context, survey: &Survey) {
    if context.cache.folder().is_none() {
        return;
    }
    let briefing = Briefing::new(Inputs::new(&context.settings, survey));
    let is_left = context.cache.holds(&briefing_name(context), &briefing)
        && (briefing.is_empty() || Index::exists(&context.cache));
    if !is_left && (briefing.is_empty() || search::index(context, survey).is_ok()) {
        context.cache.store(&briefing_name(context), &briefing);
    }
}

/// Gives `say` the opening of a session, and then does what can wait.
pub fn open_session(context: &Context, host: Host, say: impl FnOnce(String)) {
    let survey = catalog::survey(context);
    if is_automatic(context) {
        // A host's config that cannot be changed is for `apply` and `doctor` to report.
        let proposal = propose_for(
            context,
            &survey,
            &Apply {
                host: vec![host],
                ..Apply::default()
            },
            Occasion::Unattended,
        );
        let _ = proposal.map(|proposal| {
            proposal
                .has_work
                .then(|| setup::carry_out(context, &proposal))
        });
    }
    let mut verdicts = resolve::decide(Inputs::new(&context.settings, &survey), &[]);
    verdicts.retain(|verdict| verdict.outcome == Outcome::Load);
    verdicts.sort_by(|a, b| b.score.total_cmp(&a.score));
    // Only slugs: a description from a cloned repository is not to be put in the model's ear.
    let loaded = |kind: Kind| {
        list(
            verdicts
                .iter()
                .filter(|verdict| verdict.helper.kind == kind)
                .map(|verdict| verdict.helper.handle()),
            OPENING_BYTES / 6,
        )
    };
    let stack = list(
        survey
            .profile
            .technologies
            .iter()
            .map(|found| found.id.as_str())
            .filter(|id| {
                !context
                    .settings
                    .technologies
                    .get(id)
                    .is_some_and(|rule| rule.is_coding_agent())
            }),
        OPENING_BYTES / 5,
    );
    let parts = [
        ("This repository uses", stack),
        ("Skills that fit it:", loaded(Kind::Skill)),
        ("Subagents:", loaded(Kind::Agent)),
        ("MCP servers:", loaded(Kind::Mcp)),
    ];
    let mut lines: Vec<String> = parts
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(label, list)| format!("{label} {list}."))
        .collect();
    if survey.library.helpers.iter().any(is_servable) {
        lines.push("More skills are installed: before a task of substance, call kitroute's load_skills tool, or run `kitroute search \"the task\"`.".to_owned());
    }
    if !lines.is_empty() {
        say(format!("kitroute: {}", lines.join(" ")));
    }
    brief(context, &survey);
}

/// Names the skills that a prompt matches strongly, if any. The prompt is not kept.
pub fn suggest(context: &Context, prompt: &str) -> Result<Option<String>> {
    let is_off = context.env.var("KITROUTE_SUGGEST").and_then(text::boolean) == Some(false);
    if is_off || prompt.trim().chars().count() < SHORTEST_PROMPT {
        return Ok(None);
    }
    let Some(briefing) = context.cache.load::<Briefing>(&briefing_name(context)) else {
        return Ok(None);
    };
    let Some(index) = Index::cached(&context.cache, &briefing.keys) else {
        return Ok(None);
    };
    let task = Task::new(prompt, &context.settings.technologies);
    let matches = Matches::new(
        &index,
        &task,
        &briefing
            .primaries
            .iter()
            .map(String::as_str)
            .collect::<Vec<_>>(),
    )?;
    let hits = resolve::rank(
        &matches,
        &briefing,
        context.settings.config.search.min_score,
        resolve::SERVED * 2,
    );
    let strong = hits
        .iter()
        .filter(|hit| hit.is_strong && hit.telling >= TERMS_NEEDED && hit.keeps_up_with(&hits[0]));
    let mut skills: Vec<&str> = strong.map(|hit| briefing.name(hit.slot)).collect();
    let Some(file) = context
        .env
        .state_dir()
        .map(|folder| folder.join("cooldowns.json"))
        .filter(|_| !skills.is_empty())
    else {
        return Ok(None);
    };

    let _lock = disk::lock(&file.with_extension("lock"))?;
    let now = context.env.now().as_second();
    let mut mentioned: BTreeMap<String, i64> = disk::read_text(&file)
        .ok()
        .and_then(|json| serde_json::from_str(&json).ok())
        .unwrap_or_default();
    mentioned.retain(|_, time| (0..COOLDOWN_SECONDS).contains(&now.saturating_sub(*time)));
    skills.retain(|skill| !mentioned.contains_key(*skill));
    if skills.len() > 1 {
        let known = context.event_log().experience(&context.cache).skills;
        skills.sort_by_key(|skill| {
            known
                .get(Kind::Skill.id(skill).as_str())
                .is_some_and(|stats| stats.served + stats.uses() > 0)
        });
    }
    skills.truncate(MENTIONED);
    if skills.is_empty() {
        return Ok(None);
    }
    mentioned.extend(skills.iter().map(|&skill| (skill.to_owned(), now)));
    disk::replace(&file, &serde_json::to_vec(&mentioned)?)?;
    Ok(Some(format!(
        "kitroute: installed skills that may suit this request, should you want them: {}. The activate_skill tool, or `kitroute show NAME`, gives one.",
        skills.join(", ")
    )))
}

/// As many items as fit in `bytes`.
fn list<'a>(items: impl Iterator<Item = &'a str>, bytes: usize) -> String {
    items.fold(String::new(), |list, item| {
        match list.len() + item.len() + 2 <= bytes {
            true if list.is_empty() => item.to_owned(),
            true => format!("{list}, {item}"),
            false => list,
        }
    })
}
