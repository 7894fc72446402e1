//! Reads files with one case a line, as text or as JSON.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};

use super::case::{Case, first_of, names};
use crate::support::error::Hinted;
use crate::support::tree::{self, Node};

const TEXT_FORM: &str = "write each line as `the task => a-skill, another`, with nothing after \
                         `=>` where no skill should fire";
const JSON_FORM: &str = "write each case on one line, as \
                         {\"task\": \"the task\", \"expected\": [\"a-skill\"]}, with [] where no \
                         skill should fire";

/// The cases in `source`, of which there is at least one. Errors name `file`.
pub fn parse(source: &str, file: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (line, written) in case_lines(source) {
        let case = parse_line(written).with_context(|| format!("{}:{line}", file.display()))?;
        cases.push(Case { line, ..case });
    }
    ensure!(
        !cases.is_empty(),
        Hinted::new(format!("{}: it has no case", file.display()), TEXT_FORM)
    );
    Ok(cases)
}

/// Whether the first line that counts is a whole case.
pub fn starts_with_case(source: &str) -> bool {
    case_lines(source)
        .next()
        .is_some_and(|(_, written)| parse_line(written).is_ok())
}

/// The lines that are neither blank nor comments, each after its number.
fn case_lines(source: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..)
        .zip(source.lines())
        .filter(|(_, written)| !written.trim().is_empty() && !written.trim_start().starts_with('#'))
}

fn parse_line(line: &str) -> Result<Case> {
    let (case, form) = if line.trim_start().starts_with('{') {
        (parse_json(line)?, JSON_FORM)
    } else {
        (parse_text(line)?, TEXT_FORM)
    };
    ensure!(
        !case.task.trim().is_empty(),
        Hinted::new("the task is empty", form)
    );
    Ok(case)
}

/// Reads `task => right, ?acceptable, !forbidden`, or the same with a tab for the arrow.
fn parse_text(line: &str) -> Result<Case> {
    // A spreadsheet pads a row with tabs, so the last tab is the arrow only if no other is.
    let parts = line
        .rsplit_once("=>")
        .or(line.trim().rsplit_once('\t'))
        .or(line.rsplit_once('\t'));
    let Some((task, skills)) = parts else {
        bail!(Hinted::new("this line has no `=>`", TEXT_FORM));
    };
    let mut case = Case {
        task: task.trim().to_owned(),
        ..Case::default()
    };
    for name in skills.split(',').map(str::trim) {
        if let Some(name) = name.strip_prefix('?') {
            case.acceptable.push(name.trim().to_owned());
        } else if let Some(name) = name.strip_prefix('!') {
            case.forbidden.push(name.trim().to_owned());
        } else if !name.is_empty() {
            case.expected.push(name.to_owned());
        }
    }
    Ok(case)
}

fn parse_json(line: &str) -> Result<Case> {
    let entry = tree::json(line).map_err(|error| Hinted::new(error.cause, JSON_FORM))?;
    match labelled_case(&entry)? {
        Some(case) => Ok(case),
        None => bail!(Hinted::new(
            "a JSON line needs `task` and `expected`",
            JSON_FORM
        )),
    }
}

/// Reads `{"task": "…", "expected": […], "acceptable": […], "forbidden": […]}`. None if the entry
/// is not of that form.
pub fn labelled_case(entry: &Node) -> Result<Option<Case>> {
    if let Some(task) = first_of(entry, &["task", "query"]).and_then(Node::text)
        && first_of(entry, &["expected", "relevant", "forbidden"]).is_some()
    {
        return Ok(Some(Case {
            task: task.to_owned(),
            expected: names(entry, &["expected", "relevant"])?,
            acceptable: names(entry, &["acceptable"])?,
            forbidden: names(entry, &["forbidden"])?,
            ..Case::default()
        }));
    }
    Ok(None)
}
