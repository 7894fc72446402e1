//! Compares the committed manifest with the repository, and holds the project to its policy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::lock::{Claim, FILE, Lock, committed_survey, decide_lock, impersonal};
use crate::catalog::Survey;
use crate::catalog::curate::lint;
use crate::config::REPOSITORY_FILE;
use crate::context::Context;
use crate::resolve;
use crate::support::ids::HelperId;
use crate::support::stored::check_schema;
use crate::support::{disk, text};

#[derive(Default, Serialize)]
pub struct CheckReport {
    pub errors: Vec<Remark>,
    pub warnings: Vec<Remark>,
    /// Whether `kitroute lock` would settle any of them.
    pub is_outdated: bool,
}

#[derive(Serialize)]
pub struct Remark {
    /// `technology`, `helper`, `suggestion`, `policy` or `file`.
    pub kind: &'static str,
    pub message: String,
    /// Within the repository.
    pub path: String,
    pub line: Option<u32>,
}

fn remark(kind: &'static str, message: String, path: &str) -> Remark {
    Remark {
        kind,
        message,
        path: path.to_owned(),
        line: None,
    }
}

pub fn check(context: &Context, is_strict: bool) -> Result<CheckReport> {
    let context = &impersonal(context)?;
    let survey = committed_survey(context);
    let warnings = context.findings();
    let mut review = CheckReport::default();
    match read(&context.repo.join(FILE))? {
        Some(old) => compare(
            &old,
            &decide_lock(context, &survey),
            &survey,
            is_strict,
            &mut review,
        ),
        None => review
            .errors
            .push(remark("file", format!("{FILE} is missing"), FILE)),
    }
    review.is_outdated = !review.errors.is_empty() || !review.warnings.is_empty();

    let within = |path: &str| {
        disk::relative(&context.repo, Path::new(path)).unwrap_or_else(|| path.to_owned())
    };
    let committed = || {
        survey
            .library
            .helpers
            .iter()
            .filter_map(|helper| Some((helper, within(&helper.path()?))))
    };
    for (helper, path) in committed() {
        let ban = resolve::ban(helper)
            .map(|ban| ban.replace(&format!("{}/", context.repo.display()), ""));
        review.errors.extend(ban.map(|ban| {
            remark(
                "policy",
                format!("{} is committed but ruled out. {ban}", helper.id),
                &path,
            )
        }));
    }
    let (tokens, limit) = (
        committed()
            .map(|(helper, _)| helper.listing_tokens())
            .sum::<u32>(),
        context.settings.config.check.max_listing_tokens,
    );
    if u64::from(tokens) > limit {
        let message = format!(
            "The committed helpers add about {tokens} tokens to every prompt, over the limit of {limit} (check.max_listing_tokens)"
        );
        review
            .errors
            .push(remark("policy", message, REPOSITORY_FILE));
    }
    let faults = lint(context).errors;
    for (findings, kind, list) in [
        (&faults, "policy", &mut review.errors),
        (&warnings, "file", &mut review.warnings),
    ] {
        for finding in findings
            .iter()
            .filter(|finding| kind == "policy" || !faults.contains(finding))
        {
            let place = finding
                .line
                .map(|line| format!(":{line}"))
                .unwrap_or_default();
            let message = format!("{}{place}: {}", within(&finding.path), finding.message);
            list.push(Remark {
                line: finding.line,
                ..remark(kind, message, &within(&finding.path))
            });
        }
    }
    Ok(review)
}

fn read(path: &Path) -> Result<Option<Lock>> {
    let text = match disk::read_text(path) {
        Err(error) if disk::is_absent(&error) => return Ok(None),
        other => other.with_context(|| format!("{}: not read", path.display()))?,
    };
    let json: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    check_schema(json["schema"].as_u64(), path)?;
    let damaged = || {
        format!(
            "{}: it is damaged, or has a merge conflict\nhint: run `kitroute lock` to write it again",
            path.display()
        )
    };
    serde_json::from_value::<Lock>(json)
        .ok()
        .with_context(damaged)
        .map(Some)
}

/// Each id that either table has, with its entry in both.
fn pairs<'a, Id: Ord, T>(
    old: &'a BTreeMap<Id, T>,
    new: &'a BTreeMap<Id, T>,
) -> impl Iterator<Item = (&'a Id, Option<&'a T>, Option<&'a T>)> {
    old.keys()
        .chain(new.keys())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(|id| (id, old.get(id), new.get(id)))
}

fn compare(old: &Lock, new: &Lock, survey: &Survey, is_strict: bool, review: &mut CheckReport) {
    let is_upgraded = (&old.kitroute, &old.catalog) != (&new.kitroute, &new.catalog);
    let mut report =
        |remark: Remark, is_repositorys: bool| match is_strict || !is_upgraded || is_repositorys {
            true => review.errors.push(remark),
            false => review.warnings.push(Remark {
                message: format!("{} (from another version of kitroute)", remark.message),
                ..remark
            }),
        };
    let is_touched = |claim: &Claim| {
        claim
            .evidence
            .iter()
            .any(|file| old.manifests.get(file) != new.manifests.get(file))
    };
    let mut told = BTreeSet::new();
    for (id, before, after) in pairs(&old.technologies, &new.technologies) {
        let (message, claim) = match (before, after) {
            (None, Some(claim)) => {
                let suggested: Vec<&HelperId> = new
                    .suggestions
                    .iter()
                    .filter(|(helper, uses)| {
                        uses.contains(id) && !old.suggestions.contains_key(*helper)
                    })
                    .map(|(helper, _)| helper)
                    .collect();
                let suggests = if suggested.is_empty() {
                    String::new()
                } else {
                    format!("; suggests {}", text::series(&suggested, "and"))
                };
                told.extend(suggested);
                (
                    format!("+ {id}: {}{suggests}", claim.evidence.join(", ")),
                    claim,
                )
            }
            (Some(claim), None) => (
                format!("- {id}: was in {}", claim.evidence.join(", ")),
                claim,
            ),
            (Some(before), Some(claim)) if before.majors != claim.majors => {
                let majors = |claim: &Claim| {
                    Some(text::series(claim.majors.iter().map(u64::to_string), "and"))
                        .filter(|list| !list.is_empty())
                        .unwrap_or_else(|| "any".into())
                };
                (
                    format!(
                        "~ {id}: version {} -> {} in {}",
                        majors(before),
                        majors(claim),
                        claim.evidence.join(", ")
                    ),
                    claim,
                )
            }
            _ => continue,
        };
        let evidence = survey
            .profile
            .get(id)
            .and_then(|found| found.evidence.first());
        let place = Remark {
            line: evidence.and_then(|evidence| evidence.line),
            ..remark(
                "technology",
                message,
                evidence.map_or(FILE, |evidence| &evidence.path),
            )
        };
        report(place, is_touched(claim));
    }
    for (id, before, after) in
        pairs(&old.helpers, &new.helpers).filter(|(_, before, after)| before != after)
    {
        let message = match (before, after) {
            (Some(before), Some(after)) => format!("~ {id}: {before} -> {after}"),
            (None, Some(after)) => format!("+ {id}: {after}"),
            _ => format!("- {id}"),
        };
        report(
            remark("helper", message, FILE),
            before.is_none() || after.is_none(),
        );
    }
    for (id, before, after) in
        pairs(&old.suggestions, &new.suggestions).filter(|(id, ..)| !told.contains(id))
    {
        match (before, after) {
            (None, Some(uses)) => report(
                remark(
                    "suggestion",
                    format!("+ suggests {id}, for {}", text::series(uses, "and")),
                    FILE,
                ),
                false,
            ),
            (Some(_), None) => report(
                remark("suggestion", format!("- no longer suggests {id}"), FILE),
                false,
            ),
            _ => {}
        }
    }
}
