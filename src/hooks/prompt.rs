//! The prompt hook, which mentions the skills that are sure matches for a prompt.

use std::collections::BTreeMap;

use anyhow::Result;

use super::briefing::Briefing;
use super::cache::{load_briefing, load_switched_off};
use crate::catalog::index::Index;
use crate::catalog::sketch;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::{Host, tool_names};
use crate::resolve::{self, HelperLookup, Matches, Task, tuning};
use crate::search;
use crate::support::{disk, text, word_lists};
use crate::technology::Technologies;

/// Either one turns the hook off. The second is for those who have moved in from another tool.
const SWITCH_VARIABLES: [&str; 2] = ["KITROUTE_SUGGEST", "AGENT_EXPERIENCE_SUGGEST"];

/// A shorter prompt, such as "yes, go ahead", describes no task.
const MIN_PROMPT_CHARACTERS: usize = 25;

/// More skills than this in one suggestion would be noise.
const MAX_MENTIONED: usize = 2;

/// A skill is not mentioned again for this long, which is about one working session.
const COOLDOWN_SECONDS: i64 = 6 * 3600;

/// Loads the built-in tables that reading a prompt takes. Another thread can do that while
/// [`suggest`] opens the index.
pub fn preload() {
    Technologies::names_only().preload();
    word_lists::preload();
}

/// Names the skills that are sure matches for a prompt, if any. The prompt is not kept.
pub fn suggest(context: &Context, host: Host, prompt: &str) -> Result<Option<String>> {
    let is_off = SWITCH_VARIABLES
        .iter()
        .any(|name| context.env.var(name).and_then(text::boolean) == Some(false));
    if is_off || prompt.trim().chars().count() < MIN_PROMPT_CHARACTERS {
        return Ok(None);
    }
    let Some(briefing) = load_briefing(context) else {
        return Ok(None);
    };
    let mut skills = still_wanted(context, host, sure_matches(context, &briefing, prompt)?);
    apply_experience(context, prompt, &mut skills);
    let skills = choose_mentions(context, skills)?;
    if skills.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "kitroute: installed skills that may suit this request, should you want them: {}. \
         The {} tool, or `kitroute show NAME`, gives one.",
        skills.join(", "),
        tool_names::localise(Some(host), tool_names::ACTIVATE_SKILL)
    )))
}

/// The handles of the skills that are sure matches for `prompt`, best first.
fn sure_matches<'a>(
    context: &Context,
    briefing: &'a Briefing,
    prompt: &str,
) -> Result<Vec<&'a str>> {
    let Some(index) = Index::cached(&context.cache, &briefing.keys) else {
        return Ok(Vec::new());
    };
    let technologies = &context.settings.technologies;
    let mut task = Task::new(prompt, technologies);
    task.files = search::files_named_by_path(context, prompt);
    task.file_languages = search::languages_of_named_files(prompt, technologies);
    let primaries: Vec<&str> = briefing.primaries.iter().map(String::as_str).collect();
    let matches = Matches::new(&index, &task, &primaries)?;
    let min_score = context.settings.config.search.min_score;
    let hits = resolve::rank(&matches, briefing, min_score, tuning::OFFERED);
    Ok(hits
        .iter()
        .filter(|hit| hit.is_sure)
        .map(|hit| briefing.name(hit.slot))
        .collect())
}

/// Ends `skills` before the first that is switched off in `host`, or has been dismissed since the
/// briefing. Those after it are weaker, and must not take its place.
fn still_wanted<'a>(context: &Context, host: Host, skills: Vec<&'a str>) -> Vec<&'a str> {
    if skills.is_empty() {
        return skills;
    }
    let Some(switched_off) = load_switched_off(context) else {
        return Vec::new();
    };
    // A record that cannot be read is for a scan to report.
    let dismissed = context.record().unwrap_or_default().dismissed;
    skills
        .into_iter()
        .take_while(|&skill| !switched_off.contains(&(host, skill.to_owned())))
        .take_while(|skill| !dismissed.contains(&Kind::Skill.id(skill)))
        .collect()
}

/// Picks from `skills` those to mention now, and starts their cooldown. With nowhere to keep
/// cooldowns it picks none, since it would repeat itself on every prompt.
fn choose_mentions<'a>(context: &Context, mut skills: Vec<&'a str>) -> Result<Vec<&'a str>> {
    if skills.is_empty() {
        return Ok(skills);
    }
    let Some(folder) = context.env.state_dir() else {
        return Ok(Vec::new());
    };
    let file = disk::trusted(folder.join("cooldowns.json"));
    let _lock = disk::trusted(file.with_extension("lock")).lock()?;
    let now = context.env.now().as_second();
    let mut cooldowns = read_cooldowns(&file, now);

    skills.retain(|skill| !cooldowns.contains_key(*skill));
    if skills.is_empty() {
        return Ok(skills);
    }
    skills.truncate(MAX_MENTIONED);

    cooldowns.extend(skills.iter().map(|&skill| (skill.to_owned(), now)));
    file.write(&serde_json::to_vec(&cooldowns)?, disk::Access::Cache)?;
    Ok(skills)
}

/// When each skill that is still cooling down was mentioned, in seconds since the epoch. A missing
/// or damaged file counts as empty, which at worst repeats a suggestion.
fn read_cooldowns(file: &disk::ReadablePath, now: i64) -> BTreeMap<String, i64> {
    let json = file.read_text().unwrap_or_default();
    let mut cooldowns: BTreeMap<String, i64> = serde_json::from_str(&json).unwrap_or_default();
    cooldowns.retain(|_, time| (0..COOLDOWN_SECONDS).contains(&now.saturating_sub(*time)));
    cooldowns
}

/// Drops the skills that were wrong for like prompts. Those never used go first, since the user is
/// likelier to have forgotten them.
fn apply_experience(context: &Context, prompt: &str, skills: &mut Vec<&str>) {
    if skills.is_empty() {
        return;
    }
    let experience = context.event_log().experience(&context.cache);
    let stats = |skill: &str| experience.skills.get(Kind::Skill.id(skill).as_str());
    let sketch = sketch::of_task(prompt);
    skills.retain(|skill| !stats(skill).is_some_and(|stats| stats.was_wrong_for(&sketch)));
    skills.sort_by_key(|skill| stats(skill).is_some_and(|stats| stats.uses() > 0));
}
