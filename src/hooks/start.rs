//! The start hook, which tells the model the stack and what fits it.

use super::cache::brief;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::resolve::eligibility::Channel;
use crate::resolve::{self, Inputs, Outcome};
use crate::setup::apply::{apply_unattended, is_automatic};
use crate::setup::first_run;

/// The whole opening stays within this, which is about 300 tokens.
const OPENING_BYTES: usize = 1100;
const STACK_BYTES: usize = OPENING_BYTES / 5;
const HELPER_LIST_BYTES: usize = OPENING_BYTES / 6;

const HELPER_LABELS: [(Kind, &str); 3] = [
    (Kind::Skill, "Skills that fit it:"),
    (Kind::Agent, "Subagents:"),
    (Kind::Mcp, "MCP servers:"),
];

const MORE_SKILLS: &str = "More skills are installed: before a task of substance, \
    call kitroute's load_skills tool (or run `kitroute search \"the task\"`). Follow the skills \
    that it serves, and open a candidate only if its description fits.";

/// Only the user can answer its questions, so the model is not told to run it.
const NOT_SET_UP: &str = " The user has not run `kitroute setup` here yet.";

/// Gives `say` the opening of a session, and then does what can wait.
pub fn open_session(context: &Context, host: Host, say: impl FnOnce(String)) {
    let mut survey = catalog::survey(context);
    if is_automatic(context) {
        // A host's config that cannot be changed is for `apply` and `doctor` to report.
        let _ = apply_unattended(context, &survey, host);
    }
    if let Some(mut text) = opening(context, &survey) {
        if !first_run::is_set_up(context) {
            text += NOT_SET_UP;
        }
        say(text);
    }
    brief(context, &mut survey);
}

/// The same opening for a subagent, which gets neither the session's nor the server's instructions.
pub fn open_subagent(context: &Context) -> Option<String> {
    opening(context, &catalog::survey(context))
}

/// Helpers are only named: a description from a cloned repository could instruct the model.
fn opening(context: &Context, survey: &Survey) -> Option<String> {
    let mut sentences = Vec::new();
    let stack = list_within(stack(context, survey), STACK_BYTES);
    if !stack.is_empty() {
        sentences.push(format!("This repository uses {stack}."));
    }

    let mut loaded = resolve::decide(Inputs::new(&context.settings, survey), &[]);
    loaded.retain(|verdict| verdict.outcome == Outcome::Load);
    loaded.sort_by(|a, b| b.score.total_cmp(&a.score));
    for (kind, label) in HELPER_LABELS {
        let handles = loaded
            .iter()
            .filter(|verdict| verdict.helper.kind == kind)
            .map(|verdict| verdict.helper.handle());
        let list = list_within(handles, HELPER_LIST_BYTES);
        if !list.is_empty() {
            sentences.push(format!("{label} {list}."));
        }
    }

    if survey
        .library
        .helpers
        .iter()
        .any(|helper| Channel::ByName.allows(helper))
    {
        sentences.push(MORE_SKILLS.to_owned());
    }
    if sentences.is_empty() {
        return None;
    }
    Some(format!("kitroute: {}", sentences.join(" ")))
}

/// The ids of the repository's technologies, other than coding agents.
fn stack<'a>(context: &Context, survey: &'a Survey) -> impl Iterator<Item = &'a str> {
    let rules = &context.settings.technologies;
    survey
        .profile
        .technologies
        .iter()
        .map(|detection| detection.id.as_str())
        .filter(|id| !rules.get(id).is_some_and(|rule| rule.is_coding_agent()))
}

/// Those of `items` that fit in `bytes`, with commas between them.
fn list_within<'a>(items: impl Iterator<Item = &'a str>, bytes: usize) -> String {
    const SEPARATOR: &str = ", ";
    let mut list = String::new();
    for item in items {
        if list.len() + SEPARATOR.len() + item.len() > bytes {
            continue;
        }
        if !list.is_empty() {
            list.push_str(SEPARATOR);
        }
        list.push_str(item);
    }
    list
}
