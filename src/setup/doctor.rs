//! Finds what is wrong with a set-up, and names each fix.

mod host;
mod server;

use rayon::prelude::*;
use serde::Serialize;

use self::host::check_host;
use crate::catalog::curate::lint;
use crate::catalog::{self, embeddings};
use crate::context::Context;
use crate::hosts::{Host, program};
use crate::manifest;
use crate::manifest::check::Upgrades;
use crate::support::finding::Finding;
use crate::support::{disk, error, text};

#[derive(Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
    /// What is worth doing, although nothing is wrong without it.
    pub advice: Vec<String>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Check {
    pub subject: String,
    /// None if all is well.
    pub fix: Option<String>,
    /// What was found, where the subject and the fix do not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<Host>,
    /// A word for a host's check, by which those that passed are listed on one line.
    #[serde(skip)]
    pub topic: &'static str,
}

impl Diagnosis {
    pub fn needs_fix(&self) -> bool {
        self.checks.iter().any(|check| check.fix.is_some())
    }
}

impl Check {
    fn new(subject: impl Into<String>, fix: Option<String>) -> Self {
        Self {
            subject: subject.into(),
            fix,
            cause: None,
            host: None,
            topic: "",
        }
    }
}

/// With no `hosts`, it checks those that are on this machine.
pub fn doctor(context: &Context, hosts: &[Host]) -> Diagnosis {
    let survey = catalog::survey(context);
    let mut checks = vec![
        Check::new("kitroute is on PATH", program::path_fix(&context.env)),
        Check::new("the cache can be written", cache_fix(context)),
        Check::new("the record of changes can be read", record_fix(context)),
        Check::new("the wiki has no errors", wiki_fix(context)),
    ];
    if context.repo.join(manifest::lock::FILE).exists() {
        checks.push(Check::new(
            "the committed manifest passes",
            manifest_fix(context),
        ));
    }
    let subject = "a coding agent is installed";
    if let Ok(hosts) = context.hosts(hosts) {
        checks.push(Check::new(subject, None));
        // Each host's check waits for a server of its own.
        let hosts = hosts.into_par_iter().with_max_len(1);
        checks.par_extend(hosts.flat_map_iter(|host| check_host(context, &survey, host)));
    } else {
        let fix = "install one, or name it with --host".to_owned();
        checks.push(Check::new(subject, Some(fix)));
    }
    Diagnosis {
        checks,
        advice: Vec::from_iter(embeddings::advice(context)),
        warnings: context.findings(),
    }
}

fn cache_fix(context: &Context) -> Option<String> {
    let folder = context.cache.folder()?;
    let error = disk::trusted(folder.join("probe")).lock().err()?;
    Some(format!(
        "{}: {error}; make it writable, or every run is slow",
        folder.display()
    ))
}

fn record_fix(context: &Context) -> Option<String> {
    context.record().err().map(|error| error::inline(&error))
}

fn wiki_fix(context: &Context) -> Option<String> {
    let errors = lint(context).errors.len();
    if errors == 0 {
        return None;
    }
    let errors = text::count(errors, "error");
    Some(format!("run `kitroute wiki lint` to see {errors}"))
}

fn manifest_fix(context: &Context) -> Option<String> {
    match manifest::check::check(context, Upgrades::Warn) {
        Ok(report) if report.errors.is_empty() => None,
        _ => Some("run `kitroute check` to see why".to_owned()),
    }
}
