//! Finds what is wrong with a set-up, and names each fix.

use std::path::Path;

use serde::Serialize;

use super::init::{lacks_hook, path_fix};
use crate::catalog::curate::lint;
use crate::catalog::inventory::Root;
use crate::catalog::{self, Survey, embeddings};
use crate::context::Context;
use crate::hosts::Host;
use crate::manifest;
use crate::manifest::check::Upgrades;
use crate::support::config_file::read_config;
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
        }
    }
}

/// With no `hosts`, it checks those that are on this machine.
pub fn doctor(context: &Context, hosts: &[Host]) -> Diagnosis {
    let survey = catalog::survey(context);
    let mut checks = vec![
        Check::new("kitroute is on PATH", path_fix(context)),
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
        for host in hosts {
            checks.extend(check_host(context, &survey, host));
        }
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
    let error = disk::lock(&folder.join("probe")).err()?;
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

fn check_host(context: &Context, survey: &Survey, host: Host) -> Vec<Check> {
    let run_init = format!("run `kitroute init --host {host}`");
    let roots = roots_with_server(survey, host);
    let mut checks = vec![
        Check::new(
            format!("{host}: its project settings parse"),
            settings_fix(host, &context.repo),
        ),
        Check::new(
            format!("{host}: the server is registered"),
            roots.is_empty().then(|| run_init.clone()),
        ),
    ];
    // kitroute's plugin brings its own hooks.
    let has_plugin = roots.iter().any(|root| root.plugin.is_some());
    if host.has_hooks() && !has_plugin {
        checks.push(Check::new(
            format!("{host}: the hooks are registered"),
            lacks_hook(context, host).then_some(run_init),
        ));
    }
    checks
}

fn settings_fix(host: Host, repo: &Path) -> Option<String> {
    let finding = read_config(&host.switch_file(repo)?).err()?;
    Some(format!("correct {finding}"))
}

/// The configs from which `host` gets kitroute's own server.
fn roots_with_server(survey: &Survey, host: Host) -> Vec<&Root> {
    survey
        .library
        .helpers
        .iter()
        .filter(|helper| helper.is_own_server())
        .filter_map(|helper| helper.installation.as_ref())
        .flat_map(|installation| installation.paths())
        .map(|(root, _)| root)
        .filter(|root| root.hosts.contains(&host))
        .collect()
}
