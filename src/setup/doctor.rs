//! Finds what is wrong with a set-up, and names each fix.

mod server;

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::apply::described_listing;
use super::init::{lacks_hook, path_fix};
use crate::catalog::curate::lint;
use crate::catalog::inventory::ConfiguredServer;
use crate::catalog::{self, Survey, embeddings};
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::setup::{Obstacle, Scope};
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

    /// Passes if there is no obstacle. The obstacle's cause may be empty.
    fn of_host(host: Host, topic: &'static str, claim: &str, obstacle: Option<Obstacle>) -> Self {
        let (cause, fix) = obstacle.map(|found| (found.cause, found.fix)).unzip();
        Self {
            subject: format!("{host}: {claim}"),
            fix,
            cause: cause.filter(|cause| !cause.is_empty()),
            host: Some(host),
            topic,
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

fn check_host(context: &Context, survey: &Survey, host: Host) -> Vec<Check> {
    let server = server::registered(survey, host);
    let mut checks = check_server(context, server, host);
    let is_callable = checks.iter().all(|check| check.fix.is_none());
    let settings = settings_obstacle(context, host);
    let claim = "its project settings parse";
    checks.insert(0, Check::of_host(host, "settings", claim, settings));
    // kitroute's plugin brings its own hooks.
    if host.has_hooks() && !server::has_plugin(survey, host) {
        let hooks = hooks_obstacle(context, host);
        checks.push(Check::of_host(
            host,
            "hooks",
            "the hooks are registered",
            hooks,
        ));
    }
    checks.extend(check_listing(context, survey, host));
    // A record that cannot be read has a check of its own.
    if context
        .record()
        .is_ok_and(|record| record.lazy.contains(&host))
    {
        let lazy = lazy_obstacle(host, is_callable);
        checks.push(Check::of_host(
            host,
            "lazy",
            "its hidden skills can be reached",
            lazy,
        ));
    }
    checks
}

/// Checks that the server is there, that it answers, and that the host lets its model call it.
fn check_server(context: &Context, server: Option<&ConfiguredServer>, host: Host) -> Vec<Check> {
    let missing = server.is_none().then(|| until_init(host));
    let mut checks = vec![Check::of_host(
        host,
        "server",
        "the server is registered",
        missing,
    )];
    let Some(server) = server else {
        return checks;
    };
    // The network is used only when the user asks, so a server at an address is not tried.
    if server.entry.url.is_none() {
        let failure = server::obstacle(context, server, host);
        let claim = "the server starts and answers load_skills";
        checks.push(Check::of_host(host, "load_skills", claim, failure));
    }
    let denial = host.call_obstacle(&context.env, &context.repo);
    let claim = "the model may call the server";
    checks.push(Check::of_host(host, "permissions", claim, denial));
    checks
}

/// None for a host whose listing is unknown, or whose settings another check finds unreadable.
fn check_listing(context: &Context, survey: &Survey, host: Host) -> Option<Check> {
    let listing = described_listing(context, survey, host).ok()??;
    let overflow = (listing.loaded_described < listing.loaded).then(|| Obstacle {
        cause: format!(
            "its listing overflows, and describes {} of {}",
            listing.loaded_described,
            text::count(listing.loaded, "loaded skill")
        ),
        fix: format!("run `kitroute apply --host {host}`, which makes room or says how to"),
    });
    let claim = "the loaded skills are described to the model";
    Some(Check::of_host(host, "listing", claim, overflow))
}

fn until_init(host: Host) -> Obstacle {
    Obstacle {
        cause: String::new(),
        fix: format!("run `kitroute init --host {host}`"),
    }
}

fn settings_obstacle(context: &Context, host: Host) -> Option<Obstacle> {
    syntax_obstacle(&host.switch_file(&context.repo)?)
}

fn syntax_obstacle(file: &Path) -> Option<Obstacle> {
    let finding = read_config(file).err()?;
    Some(Obstacle {
        cause: finding.to_string(),
        fix: "correct that file".to_owned(),
    })
}

/// A host runs no hook of a file that does not parse.
fn hooks_obstacle(context: &Context, host: Host) -> Option<Obstacle> {
    for scope in [Scope::Project, Scope::User] {
        for edit in host.register_hooks(&context.env, &context.repo, scope) {
            let is_json = edit.path.extension().is_some_and(|ending| ending == "json");
            if is_json && let Some(obstacle) = syntax_obstacle(&edit.path) {
                return Some(obstacle);
            }
        }
    }
    lacks_hook(context, host).then(|| until_init(host))
}

/// After `apply --lazy`, only the server has the skills that the host no longer lists.
fn lazy_obstacle(host: Host, is_callable: bool) -> Option<Obstacle> {
    let list_again = format!("run `kitroute apply --no-lazy --host {host}`");
    if host.ignores_served_text() {
        return Some(Obstacle {
            cause: format!(
                "{} tells its model not to follow what a server returns",
                host.title()
            ),
            fix: list_again,
        });
    }
    (!is_callable).then(|| Obstacle {
        cause: "only the server has them, and it cannot be called".to_owned(),
        fix: format!("mend the server, or {list_again}"),
    })
}
