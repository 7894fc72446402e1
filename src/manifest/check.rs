//! Compares the committed manifest with the repository, and holds the project to its policy.

use std::path::Path;

use anyhow::Result;

use super::checkout::Checkout;
use super::committed::Committed;
use super::drift::{self, Cause};
use super::lock::{self, FILE, Lock, Places};
use super::remark::with_relative_paths;
pub use super::remark::{CheckReport, Remark, RemarkKind};
use super::sparse;
use crate::catalog::{Survey, curate};
use crate::config::REPOSITORY_FILE;
use crate::context::Context;
use crate::resolve::{self, Inputs, eligibility};
use crate::support::disk;
use crate::support::finding::Finding;

/// What to make of a difference that may come only from another version of kitroute.
#[derive(Clone, Copy, PartialEq)]
pub enum Upgrades {
    Warn,
    Fail,
}

pub fn check(context: &Context, upgrades: Upgrades) -> Result<CheckReport> {
    let clone = lock::as_fresh_clone(context)?;
    let mut checkout = Checkout::open(context, &clone);
    checkout.ensure_has(FILE)?;
    let old = Lock::read(&*disk::in_repo(&clone.repo, FILE)?)?;
    let places = old.as_ref().map_or(Places::All, |old| old.places);
    let committed = Committed::read(&clone, &mut checkout, places, old.as_ref());
    if checkout.sparse_index().is_some() {
        clone.report([sparse::finding(old.is_some())]);
    }
    let findings = clone.findings();

    let mut report = CheckReport::default();
    match &old {
        Some(old) => report.add_drift(old, &committed, upgrades),
        None => report.errors.push(Remark::new(
            RemarkKind::File,
            format!("{FILE} is missing"),
            FILE,
        )),
    }
    report.is_outdated = !report.errors.is_empty() || !report.warnings.is_empty();
    report.add_gate(&committed.helpers, old.as_ref());
    report.add_edits(&committed.helpers, &checkout);
    report.add_policy(&clone, &committed.survey);

    report.add_faults(&clone, &findings);
    Ok(report)
}

impl CheckReport {
    /// An error in the wiki fails the check. Any other of the run's `findings` is a warning.
    fn add_faults(&mut self, clone: &Context, findings: &[Finding]) {
        let wiki_errors = curate::lint(clone).errors;
        for finding in &wiki_errors {
            let remark = remark_of(finding, RemarkKind::Policy, &clone.repo);
            self.errors.push(remark);
        }
        for finding in findings {
            if !wiki_errors.contains(finding) {
                let remark = remark_of(finding, RemarkKind::File, &clone.repo);
                self.warnings.push(remark);
            }
        }
    }

    fn add_drift(&mut self, old: &Lock, committed: &Committed, upgrades: Upgrades) {
        let new = &committed.lock;
        let is_upgraded = old.kitroute != new.kitroute || old.catalog != new.catalog;
        for mut difference in drift::differences(old, committed) {
            if difference.cause == Cause::Churn {
                self.warnings.push(difference.remark);
            } else if difference.cause == Cause::Unknown
                && is_upgraded
                && upgrades == Upgrades::Warn
            {
                difference.remark.message += " (from another version of kitroute)";
                self.warnings.push(difference.remark);
            } else {
                self.errors.push(difference.remark);
            }
        }
    }

    /// No committed helper may be ruled out by a page, and together they must fit the listing's
    /// limit.
    fn add_policy(&mut self, clone: &Context, survey: &Survey) {
        let mut tokens = 0;
        for verdict in resolve::decide(Inputs::new(&clone.settings, survey), &[]) {
            let helper = verdict.helper;
            let Some(path) = helper.path() else { continue };
            tokens += u64::from(helper.listing_tokens());
            if let Some(warning) = verdict.warning() {
                self.warnings
                    .push(remark_of(&warning, RemarkKind::Policy, &clone.repo));
            } else if let Some(ban) = eligibility::ban(helper) {
                let ban = with_relative_paths(&ban, &clone.repo);
                let message = format!("{} is committed but ruled out. {ban}", helper.id);
                self.errors.push(Remark::new(
                    RemarkKind::Policy,
                    message,
                    &within(&clone.repo, &path),
                ));
            }
        }
        let limit = clone.settings.config.check.max_listing_tokens;
        if tokens > limit {
            let message = format!(
                "The committed helpers add about {tokens} tokens to every prompt, over the limit \
                 of {limit} (check.max_listing_tokens)"
            );
            self.errors
                .push(Remark::new(RemarkKind::Policy, message, REPOSITORY_FILE));
        }
    }
}

fn remark_of(finding: &Finding, kind: RemarkKind, repo: &Path) -> Remark {
    let finding = Finding {
        path: within(repo, &finding.path),
        ..finding.clone()
    };
    Remark {
        kind,
        message: finding.to_string(),
        path: finding.path,
        line: finding.line,
    }
}

/// A path as seen from the repository's root, or as it is if it lies outside.
fn within(repo: &Path, path: &str) -> String {
    disk::relative(repo, Path::new(path)).unwrap_or_else(|| path.to_owned())
}
