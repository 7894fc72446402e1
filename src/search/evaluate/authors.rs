//! Reads the files that authors keep in a skill's folder: `evals.json` and `trigger-eval.json`.
//!
//! No standard fixes their keys, so every spelling that is in use is read. What a case says about
//! the model's answer is ignored: only the choice of skill is tested.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};

use super::case::{Case, first_of, names};
use super::lines;
use crate::support::error::Hinted;
use crate::support::text;
use crate::support::tree::{self, Node, Value};

pub const FILE_NAMES: [&str; 2] = ["evals.json", "trigger-eval.json"];
const LIST_KEYS: &[&str] = &["evals", "cases"];
const TASK_KEYS: &[&str] = &["prompt", "question", "query", "task"];
const FORM: &str = "write a list of cases, as in \
                    [{\"query\": \"the task\", \"should_trigger\": true}]";

/// Whether `source` is one JSON document of cases, or a damaged one, and not a case on each line.
pub fn is_document(source: &str, file: &Path) -> bool {
    if let Ok(root) = tree::json(source)
        && (matches!(root.value, Value::List(_)) || first_of(&root, LIST_KEYS).is_some())
    {
        return true;
    }
    let is_json = file
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    is_json && (source.trim_start().starts_with('[') || !lines::starts_with_case(source))
}

/// The cases in `source`, of which there is at least one. `holder` is the name of the skill whose
/// folder holds the file. Errors name `file`.
pub fn parse(source: &str, file: &Path, holder: Option<&str>) -> Result<Vec<Case>> {
    let file = file.display();
    let root = tree::json(source).map_err(|error| {
        let place = match error.line {
            Some(line) => format!("{file}:{line}"),
            None => file.to_string(),
        };
        Hinted::new(
            format!("{place}: {}", error.cause),
            "mend the JSON there, or restore the file",
        )
    })?;
    let tested = holder.or(first_of(&root, &["skill_name", "skill"]).and_then(Node::text));
    let mut cases = Vec::new();
    for entry in entries(&root) {
        let line = text::line_at(source, entry.at);
        let case = parse_entry(entry, tested).with_context(|| format!("{file}:{line}"))?;
        cases.push(Case { line, ..case });
    }
    ensure!(
        !cases.is_empty(),
        Hinted::new(format!("{file}: it has no case"), FORM)
    );
    Ok(cases)
}

/// The document is a list of cases, an object that has such a list, or a single case.
fn entries(root: &Node) -> &[Node] {
    if let Some(list) = first_of(root, LIST_KEYS) {
        list.items()
    } else if first_of(root, TASK_KEYS).is_some() {
        std::slice::from_ref(root)
    } else {
        root.items()
    }
}

fn parse_entry(entry: &Node, tested: Option<&str>) -> Result<Case> {
    let task = first_of(entry, TASK_KEYS)
        .and_then(Node::text)
        .unwrap_or_default();
    ensure!(
        !task.trim().is_empty(),
        Hinted::new(
            "this case has no task",
            "give it a `prompt`, `question` or `query` with the task's text"
        )
    );
    // JSON lines that were gathered into a list must keep their meaning.
    if !entry.has("should_trigger")
        && let Some(case) = lines::labelled_case(entry)?
    {
        return Ok(case);
    }
    let mut skills = names(entry, &["expected_skill"])?;
    // An `expected_skill` that is there but empty is how many authors write a negative.
    let expects_none = skills.is_empty() && has_expected_skill_key(entry);
    if skills.is_empty() {
        let Some(tested) = tested else {
            bail!(Hinted::new(
                "nothing says which skill this case tests",
                "move the file into that skill's folder, or give the case an `expected_skill`"
            ));
        };
        skills.push(tested.to_owned());
    }
    let mut case = Case {
        task: task.to_owned(),
        acceptable: names(entry, &["acceptable", "acceptable_skills"])?,
        ..Case::default()
    };
    if should_trigger(entry)? && !expects_none {
        case.expected = skills;
    } else {
        case.forbidden = skills;
    }
    Ok(case)
}

/// An `evals.json` may leave the key out, as its cases are for the skill unless they say otherwise.
/// A `query` is of a list that mixes both kinds, where a guess could reverse the case.
fn should_trigger(entry: &Node) -> Result<bool> {
    let value = entry.get("should_trigger");
    if let Some(flag) = value.flag() {
        return Ok(flag);
    }

    ensure!(
        value.is_null() && (has_expected_skill_key(entry) || !entry.has("query")),
        Hinted::new(
            "this case's `should_trigger` is neither true nor false",
            "write \"should_trigger\": true, or false where the skill must not fire"
        )
    );
    Ok(true)
}

/// The key counts even with a null value, which `Node::has` takes for no key.
fn has_expected_skill_key(entry: &Node) -> bool {
    entry.entries().any(|(key, _)| key == "expected_skill")
}
