//! Tests that skills fire for the tasks that they are written for, and for no others.

mod authors;
mod case;
mod lines;
mod suite;
mod trial;

use anyhow::{Result, ensure};
use serde::Serialize;

pub use self::suite::Suite;
use self::trial::Labels;
pub use self::trial::Trial;
use super::ranking::{self, By};
use crate::catalog::{self, embeddings};
use crate::context::Context;
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};

/// A share is None where there is nothing to divide by.
#[derive(Serialize)]
pub struct Evaluation {
    pub cases: usize,
    pub hit_at_1: f64,
    pub hit_at_5: f64,
    /// Of the served skills that are right or wrong, the share that are right.
    pub precision: Option<f64>,
    /// Of the cases that expect a skill, the share in which a right one was served.
    pub recall: Option<f64>,
    /// Of the same cases, the share in which a right one was served or was a candidate.
    pub reach: Option<f64>,
    /// Of the cases that expect no skill, the share in which a wrong one was served.
    pub wrong: Option<f64>,
    pub counts: Counts,
    /// The cases whose first result is wrong.
    pub misses: Vec<Trial>,
    /// The cases whose first result is right, but is not served or is served beside a wrong one.
    pub near_misses: Vec<Trial>,
    pub warnings: Vec<Finding>,
}

/// What the shares are made of.
#[derive(Default, Serialize)]
pub struct Counts {
    pub right_skills: usize,
    pub wrong_skills: usize,
    /// The cases that expect a skill.
    pub positives: usize,
    pub positives_served: usize,
    pub positives_reached: usize,
    /// The cases that need no skill, or only forbid some.
    pub negatives: usize,
    pub negatives_served: usize,
}

impl Counts {
    fn add(&mut self, trial: &Trial) {
        self.right_skills += trial.right.len();
        self.wrong_skills += trial.wrong.len();
        if trial.expected.is_empty() {
            self.negatives += 1;
            self.negatives_served += usize::from(!trial.wrong.is_empty());
        } else {
            self.positives += 1;
            self.positives_served += usize::from(!trial.right.is_empty());
            self.positives_reached += usize::from(trial.reached);
        }
    }

    /// The served skills that are right or wrong.
    pub fn judged_skills(&self) -> usize {
        self.right_skills + self.wrong_skills
    }
}

/// Routes the task of each case, and compares the result with what the case expects. The library
/// of `context` must hold the suite's `skills_dirs`.
pub fn evaluate(context: &Context, suite: &Suite) -> Result<Evaluation> {
    let trials = try_cases(context, suite)?;
    let cases = trials.len();
    ensure!(
        cases > 0,
        Hinted::new(
            "no case could be run",
            "mend the files that the warnings name"
        )
    );
    let mut counts = Counts::default();
    let mut within_five = 0;
    let mut misses = Vec::new();
    let mut near_misses = Vec::new();
    for trial in trials {
        counts.add(&trial);
        within_five += usize::from(trial.is_hit_at(5));
        if !trial.is_hit_at(1) {
            misses.push(trial);
        } else if !trial.is_well_served() {
            near_misses.push(trial);
        }
    }
    Ok(Evaluation {
        cases,
        hit_at_1: (cases - misses.len()) as f64 / cases as f64,
        hit_at_5: within_five as f64 / cases as f64,
        precision: share(counts.right_skills, counts.judged_skills()),
        recall: share(counts.positives_served, counts.positives),
        reach: share(counts.positives_reached, counts.positives),
        wrong: share(counts.negatives_served, counts.negatives),
        counts,
        misses,
        near_misses,
        warnings: context.findings(),
    })
}

fn try_cases(context: &Context, suite: &Suite) -> Result<Vec<Trial>> {
    let mut survey = catalog::survey(context);
    let index = ranking::index(context, &survey)?;
    embeddings::catch_up(context, &survey.library)?;
    let mut trials = Vec::new();
    for file in &suite.files {
        for case in &file.cases {
            let labels = match Labels::new(&survey.library, case, file.is_authors) {
                Ok(labels) => labels,
                Err(error) if file.is_named => {
                    return Err(error.context(format!("{}:{}", file.path.display(), case.line)));
                }
                Err(error) => {
                    let message = format!("the case was skipped: {}", error::inline(&error));
                    let finding = Finding::new(Code::BadValue, &file.path, message);
                    context.report([finding.at(case.line)]);
                    continue;
                }
            };
            let hits = ranking::rank(context, &index, &mut survey, &case.task, By::Meaning)?;
            let helpers = &survey.library.helpers;
            trials.push(Trial::new(&file.path, case, &labels, &hits, helpers));
        }
    }
    Ok(trials)
}

fn share(part: usize, whole: usize) -> Option<f64> {
    if whole == 0 {
        return None;
    }
    Some(part as f64 / whole as f64)
}
