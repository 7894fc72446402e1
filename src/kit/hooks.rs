//! What the hooks tell a model.
//!
//! The prompt hook runs on every prompt, so it scans nothing and builds nothing. It reads the briefing
//! and the index that the last scan left, and with none it is silent.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use anyhow::Result;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::apply::{Apply, Occasion};
use super::search::is_servable;
use super::{Kit, Survey};
use crate::index::{self, Index};
use crate::model::{Host, Kind};
use crate::resolve::{self, Field, Matches, Outcome, Stance, Task};
use crate::{disk, text};

/// About 300 tokens.
const OPENING_BYTES: usize = 1100;

const SHORTEST_PROMPT: usize = 25;
const TERMS_NEEDED: usize = 3;
const MENTIONED: usize = 2;
const COOLDOWN_SECONDS: i64 = 6 * 3600;

/// The library as it stood to one repository, by the slots of the index.
#[derive(Serialize, Deserialize)]
struct Briefing {
    primaries: Vec<String>,
    keys: Vec<u64>,
    /// Installed helpers only, which come first.
    helpers: Vec<Briefed>,
}

#[derive(Serialize, Deserialize)]
struct Briefed {
    handle: String,
    stance: Stance,
    lean: f64,
    /// What it needs and the repository lacks: one of every list.
    lacks: Vec<Vec<String>>,
}

impl Field for Briefing {
    fn name(&self, slot: usize) -> &str {
        self.helpers.get(slot).map_or("", |helper| &helper.handle)
    }

    fn lean(&self, slot: usize) -> f64 {
        self.helpers.get(slot).map_or(0.0, |helper| helper.lean)
    }

    fn stance(&self, slot: usize, task: &Task<'_>) -> Stance {
        let Some(Briefed { stance, lacks, .. }) = self.helpers.get(slot) else { return Stance::Excluded };
        let all_in = |ids: &dyn Fn(&str) -> bool| {
            !lacks.is_empty() && lacks.iter().all(|any_of| any_of.iter().any(|id| ids(id)))
        };
        match stance {
            Stance::Excluded => Stance::Excluded,
            _ if all_in(&|id| task.named.contains(id)) => Stance::Named,
            _ if all_in(&|id| task.named.contains(id) || task.hinted.contains(id)) => Stance::Neutral,
            // Nobody asked for a skill here, so one for what the repository lacks is not offered.
            Stance::Adoptable => Stance::Foreign,
            other => other.clone(),
        }
    }
}

impl Kit {
    fn briefing_name(&self) -> String {
        format!("briefing-{:016x}", FxBuildHasher.hash_one(&self.repo))
    }

    /// Leaves what the prompt hook needs, unless it is there already.
    pub(super) fn brief(&self, survey: &Survey) {
        if self.cache.folder().is_none() {
            return;
        }
        let (case, helpers) = (self.case(survey), &survey.library.helpers[..survey.library.settled]);
        let no_task = Task::none();
        let brief = |(slot, helper): (usize, &crate::library::Helper)| {
            let groups = helper
                .needs
                .groups
                .iter()
                .map(|group| group.any_of.iter().map(|needed| needed.technology.clone()).collect::<Vec<_>>());
            let is_mentionable = is_servable(helper) && !helper.is_dismissed;
            Briefed {
                handle: helper.handle().to_owned(),
                lean: Field::lean(&case, slot),
                stance: if is_mentionable {
                    Stance::of(helper, &no_task, case.profile, case.technologies)
                } else {
                    Stance::Excluded
                },
                lacks: groups.filter(|any_of| any_of.iter().all(|id| case.profile.get(id).is_none())).collect(),
            }
        };
        let briefing = Briefing {
            primaries: case.profile.primaries().into_iter().map(str::to_owned).collect(),
            keys: helpers.iter().map(index::key).collect(),
            helpers: helpers.iter().take_while(|helper| helper.seat.is_some()).enumerate().map(brief).collect(),
        };
        let is_left = self.cache.holds(&self.briefing_name(), &briefing)
            && (briefing.helpers.is_empty() || Index::exists(&self.cache));
        if !is_left && (briefing.helpers.is_empty() || self.index(survey).is_ok()) {
            self.cache.store(&self.briefing_name(), &briefing);
        }
    }

    /// Gives `say` the opening of a session, and then does what can wait.
    pub fn open_session(&self, host: Host, say: impl FnOnce(String)) {
        let survey = self.survey();
        if self.is_automatic() {
            // A host's config that cannot be changed is for `apply` and `doctor` to report.
            let proposal =
                self.propose_for(&survey, &Apply { host: vec![host], ..Apply::default() }, Occasion::Unattended);
            let _ = proposal.map(|proposal| proposal.has_work.then(|| self.carry_out(&proposal)));
        }
        let mut verdicts = resolve::decide(self.case(&survey), &[]);
        verdicts.retain(|verdict| verdict.outcome == Outcome::Load);
        verdicts.sort_by(|a, b| b.score.total_cmp(&a.score));
        // Only slugs: a description from a cloned repository is not to be put in the model's ear.
        let loaded = |kind: Kind| {
            list(
                verdicts.iter().filter(|verdict| verdict.helper.kind == kind).map(|verdict| verdict.helper.handle()),
                OPENING_BYTES / 6,
            )
        };
        let stack = list(
            survey
                .profile
                .technologies
                .iter()
                .map(|found| found.id.as_str())
                .filter(|id| !self.settings.technologies.get(id).is_some_and(|rule| rule.is_coding_agent())),
            OPENING_BYTES / 5,
        );
        let parts = [
            ("This repository uses", stack),
            ("Skills that fit it:", loaded(Kind::Skill)),
            ("Subagents:", loaded(Kind::Agent)),
            ("MCP servers:", loaded(Kind::Mcp)),
        ];
        let mut lines: Vec<String> =
            parts.iter().filter(|(_, list)| !list.is_empty()).map(|(label, list)| format!("{label} {list}.")).collect();
        if survey.library.helpers.iter().any(is_servable) {
            lines.push("More skills are installed: before a task of substance, call kitroute's load_skills tool, or run `kitroute search \"the task\"`.".to_owned());
        }
        if !lines.is_empty() {
            say(format!("kitroute: {}", lines.join(" ")));
        }
        self.brief(&survey);
    }

    /// Names the skills that a prompt matches strongly, if any. The prompt is not kept.
    pub fn suggest(&self, prompt: &str) -> Result<Option<String>> {
        let is_off = self.env.var("KITROUTE_SUGGEST").and_then(text::boolean) == Some(false);
        if is_off || prompt.trim().chars().count() < SHORTEST_PROMPT {
            return Ok(None);
        }
        let left = || {
            let briefing: Briefing = self.cache.load(&self.briefing_name())?;
            Some((Index::cached(&self.cache, &briefing.keys)?, briefing))
        };
        let (left, task) = rayon::join(left, || Task::new(prompt, &self.settings.technologies));
        let Some((index, briefing)) = left else { return Ok(None) };
        let matches = Matches::new(&index, &task, &briefing.primaries.iter().map(String::as_str).collect::<Vec<_>>())?;
        let hits = resolve::rank(&matches, &briefing, self.settings.config.search.min_score, resolve::SERVED * 2);
        let strong =
            hits.iter().filter(|hit| hit.is_strong && hit.telling >= TERMS_NEEDED && hit.keeps_up_with(&hits[0]));
        let mut skills: Vec<&str> = strong.map(|hit| briefing.name(hit.slot)).collect();
        let Some(file) =
            self.env.state_dir().map(|folder| folder.join("cooldowns.json")).filter(|_| !skills.is_empty())
        else {
            return Ok(None);
        };

        let _lock = disk::lock(&file.with_extension("lock"))?;
        let now = self.env.now().as_second();
        let mut mentioned: BTreeMap<String, i64> =
            disk::read_text(&file).ok().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        mentioned.retain(|_, time| (0..COOLDOWN_SECONDS).contains(&now.saturating_sub(*time)));
        skills.retain(|skill| !mentioned.contains_key(*skill));
        if skills.len() > 1 {
            let known = self.ledger().experience(&self.cache).skills;
            skills.sort_by_key(|skill| {
                known.get(&Kind::Skill.id(skill)).is_some_and(|stats| stats.served + stats.uses() > 0)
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
}

/// As many items as fit in `bytes`.
fn list<'a>(items: impl Iterator<Item = &'a str>, bytes: usize) -> String {
    items.fold(String::new(), |list, item| match list.len() + item.len() + 2 <= bytes {
        true if list.is_empty() => item.to_owned(),
        true => format!("{list}, {item}"),
        false => list,
    })
}
