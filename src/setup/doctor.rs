//! Finds what is wrong with a set-up.

use anyhow::Result;
use serde::Serialize;

use super::init::{draft_setup, path_fix};
use crate::catalog::curate::lint;
use crate::context::Context;
use crate::hosts::effect::Effect;
use crate::hosts::{Host, switches};
use crate::records::changes::Change;
use crate::support::config_file::read_config;
use crate::support::finding::Finding;
use crate::support::{disk, error, text};
use crate::{catalog, manifest};

#[derive(Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Check {
    pub subject: String,
    /// None if all is well.
    pub fix: Option<String>,
}

pub fn doctor(context: &Context, hosts: &[Host]) -> Diagnosis {
    let survey = catalog::survey(context);
    let mut checks = Vec::new();
    let mut check = |subject: &str, fix: Option<String>| {
        checks.push(Check {
            subject: subject.to_owned(),
            fix,
        })
    };
    let failure = |result: Result<()>| result.err().map(|error| error::inline(&error));
    check("kitroute is on PATH", path_fix(context));
    let writable = context.cache.folder().map(|folder| {
        disk::lock(&folder.join("probe")).map_err(|error| {
            format!(
                "{}: {error}; make it writable, or every run is slow",
                folder.display()
            )
        })
    });
    check("the cache can be written", writable.and_then(Result::err));
    check(
        "the record of changes can be read",
        failure(context.record().map(drop)),
    );
    let errors = lint(context).errors.len();
    check(
        "the wiki has no errors",
        (errors > 0).then(|| {
            format!(
                "run `kitroute wiki lint` to see {}",
                text::count(errors, "error")
            )
        }),
    );
    if context.repo.join(crate::manifest::lock::FILE).exists() {
        let is_current =
            manifest::check::check(context, false).is_ok_and(|report| report.errors.is_empty());
        check(
            "the committed manifest passes",
            (!is_current).then(|| "run `kitroute check` to see why".to_owned()),
        );
    }
    let hosts = context.hosts(hosts);
    check(
        "a coding agent is installed",
        hosts
            .as_ref()
            .err()
            .map(|_| "install one, or name it with --host".to_owned()),
    );
    for host in hosts.unwrap_or_default() {
        let name = text::label(&host);
        let unreadable =
            switches::file(host, &context.repo).and_then(|file| read_config(&file).err());
        check(
            &format!("{name}: its project settings parse"),
            unreadable.map(|finding| format!("correct {finding}")),
        );
        let init = format!("run `kitroute init --host {name}`");
        let seats = survey
            .library
            .helpers
            .iter()
            .filter(|helper| helper.is_own_server())
            .filter_map(|helper| helper.installation.as_ref());
        let roots: Vec<_> = seats
            .flat_map(|installation| installation.paths())
            .map(|(root, _)| root)
            .filter(|root| root.hosts.contains(&host))
            .collect();
        check(
            &format!("{name}: the server is registered"),
            roots.is_empty().then(|| init.clone()),
        );
        // The plugin brings its own hooks.
        if host != Host::ClaudeDesktop && roots.iter().all(|root| root.plugin.is_none()) {
            let plan = draft_setup(context, vec![host], None).plan(&Default::default());
            let lacks_hook = plan.is_ok_and(|plan| {
                plan.steps
                    .iter()
                    .any(|(change, entry)| *change == Change::Add && entry.effect == Effect::Hook)
            });
            check(
                &format!("{name}: the hooks are registered"),
                lacks_hook.then_some(init),
            );
        }
    }
    Diagnosis {
        checks,
        warnings: context.findings(),
    }
}
