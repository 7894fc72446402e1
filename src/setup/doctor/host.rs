//! The checks of one host: its settings, kitroute's server and hooks in it, and its listing.

use std::path::Path;

use super::{Check, server};
use crate::catalog::Survey;
use crate::catalog::inventory::ConfiguredServer;
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::setup::{Obstacle, Scope};
use crate::setup::apply::described_listing;
use crate::setup::init::lacks_hook;
use crate::support::config_file::read_config;
use crate::support::text;

impl Check {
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

pub fn check_host(context: &Context, survey: &Survey, host: Host) -> Vec<Check> {
    let settings = settings_obstacle(context, host);
    let claim = "its project settings parse";
    let mut checks = vec![Check::of_host(host, "settings", claim, settings)];

    let server_checks = check_server(context, server::registered(survey, host), host);
    let is_callable = server_checks.iter().all(|check| check.fix.is_none());
    checks.extend(server_checks);

    // kitroute's plugin brings its own hooks.
    if host.has_hooks() && !server::has_plugin(survey, host) {
        let hooks = hooks_obstacle(context, host);
        let claim = "the hooks are registered";
        checks.push(Check::of_host(host, "hooks", claim, hooks));
    }
    checks.extend(check_listing(context, survey, host));

    // A record that cannot be read has a check of its own.
    if let Ok(record) = context.record()
        && record.lazy.contains(&host)
    {
        let lazy = lazy_obstacle(host, is_callable);
        let claim = "its hidden skills can be reached";
        checks.push(Check::of_host(host, "lazy", claim, lazy));
    }
    checks
}

/// Checks that the server is there, that it answers, and that the host lets its model call it.
fn check_server(context: &Context, server: Option<&ConfiguredServer>, host: Host) -> Vec<Check> {
    let claim = "the server is registered";
    let Some(server) = server else {
        return vec![Check::of_host(
            host,
            "server",
            claim,
            Some(until_init(host)),
        )];
    };
    let mut checks = vec![Check::of_host(host, "server", claim, None)];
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
    if is_callable {
        return None;
    }
    Some(Obstacle {
        cause: "only the server has them, and it cannot be called".to_owned(),
        fix: format!("mend the server, or {list_again}"),
    })
}
