//! Tests that skills fire for the tasks that they are written for.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;

use super::ranking::{self, By};
use super::route::route;
use crate::catalog::index::Index;
use crate::catalog::lookup::skills_named;
use crate::catalog::slot::Slot;
use crate::catalog::{self, Survey};
use crate::context::Context;
use crate::support::disk;
use crate::support::error::Hinted;
use crate::support::finding::Finding;
use crate::support::tree::{self, Node};

const FORM: &str = "write each line as `the task => a-skill, another`, with nothing after `=>` \
                    where no skill should fire";
/// A miss names this many of the skills that came first.
const RESULTS_NAMED: usize = 3;

#[derive(Serialize)]
pub struct Evaluation {
    pub cases: usize,
    pub hit_at_1: f64,
    pub hit_at_5: f64,
    /// The cases whose first result is wrong.
    pub misses: Vec<Miss>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Miss {
    pub line: usize,
    pub task: String,
    pub expected: Vec<String>,
    /// The place of the first expected skill, from 1, if it matches at all.
    pub rank: Option<usize>,
    pub got: Vec<String>,
}

/// One line of the file.
struct Case {
    task: String,
    /// The names of the skills that are right. Empty if none should fire.
    expected: Vec<String>,
}

/// Ranks the task of each line of `file`, and compares the result with what the line expects.
pub fn evaluate(context: &Context, file: &Path) -> Result<Evaluation> {
    let source = disk::read_text(&context.env.cwd().join(file))
        .with_context(|| format!("{}: not read", file.display()))?;
    let mut survey = catalog::survey(context);
    let index = ranking::index(context, &survey)?;
    let mut cases = 0;
    let mut misses = Vec::new();
    for (line, written) in (1..).zip(source.lines()) {
        if written.trim().is_empty() || written.trim_start().starts_with('#') {
            continue;
        }
        let miss =
            parse(written).and_then(|case| try_case(context, &index, &mut survey, case, line));
        misses.extend(miss.with_context(|| format!("{}:{line}", file.display()))?);
        cases += 1;
    }
    ensure!(
        cases > 0,
        Hinted::new(format!("{}: it has no case", file.display()), FORM)
    );

    let beyond_five = misses
        .iter()
        .filter(|miss| miss.rank.is_none_or(|rank| rank > 5))
        .count();
    Ok(Evaluation {
        cases,
        hit_at_1: (cases - misses.len()) as f64 / cases as f64,
        hit_at_5: (cases - beyond_five) as f64 / cases as f64,
        misses,
        warnings: context.findings(),
    })
}

/// None if a right skill comes first or, where none is right, if nothing is served.
fn try_case(
    context: &Context,
    index: &Index,
    survey: &mut Survey,
    case: Case,
    line: usize,
) -> Result<Option<Miss>> {
    let mut wanted = Vec::new();
    for name in &case.expected {
        wanted.extend(skills_named(&survey.library, name)?);
    }
    let hits = ranking::rank(context, index, survey, &case.task, By::Meaning)?;
    let helpers = &survey.library.helpers;
    let got: Vec<Slot> = if wanted.is_empty() {
        route(&hits, helpers)
            .sure
            .iter()
            .map(|hit| hit.slot)
            .collect()
    } else {
        hits.iter()
            .map(|hit| hit.slot)
            .filter(|&slot| helpers[slot].is_installed_skill())
            .collect()
    };
    let rank = got
        .iter()
        .position(|slot| wanted.contains(slot))
        .map(|place| place + 1);
    if rank == Some(1) || (wanted.is_empty() && got.is_empty()) {
        return Ok(None);
    }
    let first = got.iter().take(RESULTS_NAMED);
    Ok(Some(Miss {
        line,
        task: case.task,
        expected: case.expected,
        rank,
        got: first
            .map(|&slot| helpers[slot].handle().to_owned())
            .collect(),
    }))
}

/// Reads `task => a, b`, the same with a tab, or `{"task": "…", "expected": ["a", "b"]}`.
fn parse(line: &str) -> Result<Case> {
    let case = if line.trim_start().starts_with('{') {
        parse_json(line)?
    } else {
        parse_plain(line)?
    };
    ensure!(
        !case.task.trim().is_empty(),
        Hinted::new("the task is empty", FORM)
    );
    Ok(case)
}

fn parse_plain(line: &str) -> Result<Case> {
    let Some((task, expected)) = line.rsplit_once("=>").or(line.rsplit_once('\t')) else {
        bail!(Hinted::new("this line has no `=>`", FORM));
    };
    let names = expected
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    Ok(Case {
        task: task.trim().to_owned(),
        expected: names.map(str::to_owned).collect(),
    })
}

fn parse_json(line: &str) -> Result<Case> {
    let case = tree::json(line).map_err(|error| Hinted::new(error.cause, FORM))?;
    if let Some(task) = first_of(&case, ["task", "query"]).and_then(Node::text)
        && let Some(expected) = first_of(&case, ["expected", "relevant"])
    {
        return Ok(Case {
            task: task.to_owned(),
            expected: expected.words(),
        });
    }
    bail!(Hinted::new("a JSON line needs `task` and `expected`", FORM))
}

/// The value of the first of these keys that has one.
fn first_of<'a>(case: &'a Node, keys: [&str; 2]) -> Option<&'a Node> {
    keys.into_iter()
        .map(|key| case.get(key))
        .find(|value| !value.is_null())
}
