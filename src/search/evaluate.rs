//! Tests that skills fire for the tasks that they are written for.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use serde::Serialize;

use super::{By, index, rank, served};
use crate::catalog::library::{Helper, Library};
use crate::catalog::{self, inventory};
use crate::context::Context;
use crate::helper::Kind;
use crate::resolve::eligibility::is_servable;
use crate::support::error::Hinted;
use crate::support::finding::Finding;
use crate::support::{disk, text, tree};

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
    /// The place of the first expected skill, if it matches at all.
    pub rank: Option<usize>,
    pub got: Vec<String>,
}

pub fn evaluate(context: &Context, file: &Path) -> Result<Evaluation> {
    let source = disk::read_text(&context.env.cwd().join(file))
        .with_context(|| format!("{}: not read", file.display()))?;
    let mut survey = catalog::survey(context);
    let index = index(context, &survey)?;
    let (mut cases, mut in_five, mut misses) = (0, 0, Vec::new());
    for (line, written) in (1..)
        .zip(source.lines())
        .filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
    {
        let located = |error: anyhow::Error| anyhow!("{}:{line}: {error}", file.display());
        let (task, expected) = parse(written).map_err(located)?;
        let wanted = expected
            .iter()
            .map(|name| skills_named(&survey.library, name))
            .collect::<Result<Vec<_>>>()
            .map_err(located)?
            .concat();
        let (hits, helpers) = (
            rank(context, &index, &mut survey, &task, By::Meaning)?,
            &survey.library.helpers,
        );
        let (ranked, rank): (Vec<usize>, _) = if expected.is_empty() {
            let served: Vec<usize> = served(&hits, helpers).iter().map(|hit| hit.slot).collect();
            let rank = served.is_empty().then_some(1);
            (served, rank)
        } else {
            let ranked: Vec<usize> = hits
                .iter()
                .map(|hit| hit.slot)
                .filter(|&slot| is_servable(&helpers[slot]))
                .collect();
            let rank = ranked
                .iter()
                .position(|slot| wanted.contains(slot))
                .map(|place| place + 1);
            (ranked, rank)
        };
        cases += 1;
        in_five += usize::from(rank.is_some_and(|rank| rank <= 5));
        if rank != Some(1) {
            let got = ranked
                .iter()
                .take(3)
                .map(|&slot| helpers[slot].handle().to_owned())
                .collect();
            misses.push(Miss {
                line,
                task,
                expected,
                rank,
                got,
            });
        }
    }
    ensure!(cases > 0, "{}: it has no case\n{FORM}", file.display());
    let share = |count: usize| count as f64 / cases as f64;
    Ok(Evaluation {
        cases,
        hit_at_1: share(cases - misses.len()),
        hit_at_5: share(in_five),
        misses,
        warnings: context.findings(),
    })
}

const FORM: &str = "hint: write each line as `the task => a-skill, another`, with nothing after `=>` where no skill should fire";

/// `task => a, b`, the same with a tab, or `{"task": "…", "expected": ["a", "b"]}`.
fn parse(line: &str) -> Result<(String, Vec<String>)> {
    let (task, expected) = if line.trim_start().starts_with('{') {
        let case = tree::json(line).map_err(|error| anyhow!("{}\n{FORM}", error.cause))?;
        let field = |names: [&str; 2]| {
            names
                .into_iter()
                .map(|name| case.get(name))
                .find(|node| !node.is_null())
        };
        let (Some(task), Some(expected)) = (
            field(["task", "query"]).and_then(|node| node.text()),
            field(["expected", "relevant"]),
        ) else {
            bail!("a JSON line needs `task` and `expected`\n{FORM}");
        };
        (task.to_owned(), expected.words())
    } else {
        let (task, expected) = line
            .rsplit_once("=>")
            .or(line.rsplit_once('\t'))
            .with_context(|| format!("this line has no `=>`\n{FORM}"))?;
        (
            task.trim().to_owned(),
            expected
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    };
    ensure!(!task.trim().is_empty(), "the task is empty\n{FORM}");
    Ok((task, expected))
}

/// The installed skills with this id, name or folder.
fn skills_named(library: &Library, name: &str) -> Result<Vec<usize>> {
    let skills = || {
        library
            .helpers
            .iter()
            .enumerate()
            .filter(|(_, helper)| is_servable(helper))
    };
    let id = Kind::Skill.id(name.trim_start_matches("skill/"));
    let is_named = |helper: &Helper| {
        helper.id == id
            || helper.name.eq_ignore_ascii_case(name)
            || helper
                .installation
                .iter()
                .any(|installation| inventory::name_on_disk(&installation.path) == name)
    };
    let named: Vec<usize> = skills()
        .filter(|(_, helper)| is_named(helper))
        .map(|(slot, _)| slot)
        .collect();
    if named.is_empty() {
        let fix = text::did_you_mean(
            name,
            skills().map(|(_, helper)| helper.handle()),
            "name its folder with --skills-dir",
        );
        bail!(Hinted::new(
            format!("no installed skill is named `{name}`"),
            format!("{fix}")
        ));
    }
    Ok(named)
}
