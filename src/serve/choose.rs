//! Chooses the skills to serve: for a task, or without one for the repository.

use crate::catalog::Survey;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::helper::Kind;
use crate::manifest::Manifest;
use crate::resolve::eligibility::Channel;
use crate::resolve::tuning::SERVED;
use crate::resolve::{self, Hit, Inputs};
use crate::search;
use crate::support::ids::HelperId;

pub struct Choice<'a> {
    /// The skills to serve, the best first.
    pub skills: Vec<Chosen<'a>>,
    /// The skills that may fit, for the model to choose from, the best first.
    pub candidates: Vec<&'a Helper>,
    /// How many installed skills fit, whether or not they are served.
    pub matched: usize,
    /// A skill that is not installed, and is worth installing.
    pub suggestion: Option<&'a Helper>,
}

pub struct Chosen<'a> {
    pub skill: &'a Helper,
    pub reason: String,
}

/// Chooses among a task's `hits`, which are the best first.
pub fn for_task<'a>(helpers: &'a [Helper], hits: &[Hit]) -> Choice<'a> {
    let route = search::route(hits, helpers);
    let mut skills = Vec::new();
    for hit in route.sure {
        skills.push(Chosen {
            skill: &helpers[hit.slot],
            reason: hit.reason(),
        });
    }
    let matched = hits
        .iter()
        .filter(|hit| hit.is_strong && helpers[hit.slot].is_installed_skill())
        .count();
    // Only the best skill of all is worth suggesting.
    let best = hits
        .iter()
        .find(|hit| helpers[hit.slot].kind == Kind::Skill);
    let suggestion = best
        .filter(|hit| hit.is_sure)
        .map(|hit| &helpers[hit.slot])
        .filter(|skill| !skill.is_installed() && Channel::Manifest.allows(skill));
    Choice {
        skills,
        candidates: route
            .candidates
            .iter()
            .map(|hit| &helpers[hit.slot])
            .collect(),
        matched,
        suggestion,
    }
}

/// Chooses the first skills that the repository's manifest loads, and the first that it suggests.
pub fn for_repository<'a>(context: &'a Context, survey: &'a Survey) -> Choice<'a> {
    let inputs = Inputs::new(&context.settings, survey);
    let verdicts = resolve::decide(inputs, &[]);
    // This manifest is never shown, so it needs neither a time nor warnings.
    let manifest = Manifest::new(&verdicts, inputs, String::new(), Vec::new());

    let mut skills = Vec::new();
    for entry in manifest.load {
        if let Some(skill) = helper_with_id(survey, &entry.id)
            && skill.is_installed_skill()
        {
            skills.push(Chosen {
                skill,
                reason: entry.reason,
            });
        }
    }
    let matched = skills.len();
    skills.truncate(SERVED);
    let suggestion = manifest
        .suggestions
        .iter()
        .find(|entry| entry.kind == Kind::Skill)
        .and_then(|entry| helper_with_id(survey, &entry.id));
    Choice {
        skills,
        candidates: Vec::new(),
        matched,
        suggestion,
    }
}

fn helper_with_id<'a>(survey: &'a Survey, id: &HelperId) -> Option<&'a Helper> {
    let helpers = &survey.library.helpers;
    helpers.iter().find(|helper| helper.id == *id)
}
