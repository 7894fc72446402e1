//! Starts kitroute's server as a host would, and calls `load_skills`.
//!
//! `doctor` asks nothing first. So of what a repository has registered, it runs only kitroute
//! itself, and only to serve on standard input and output.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::catalog::Survey;
use crate::catalog::inventory::ConfiguredServer;
use crate::context::{Context, PROBE_VARIABLE};
use crate::hosts::setup::{Obstacle, SERVER_NAME};
use crate::hosts::startup::{Endpoint, Startup};
use crate::hosts::{Host, program};
use crate::mcp_client::{self, Session, secrets};
use crate::support::disk;
use crate::support::env::Env;
use crate::support::error;

/// Time enough to read a large library, should there be no cache.
const TIMEOUT: Duration = Duration::from_secs(30);

const TOOL: &str = "load_skills";

/// The flags of `serve` that only choose what is read and offered. Each takes a value.
const HARMLESS_FLAGS: [&str; 4] = ["--tools", "--repo", "--skills-dir", "--wiki"];

/// The entry from which `host` starts kitroute's server. None if it has none.
pub fn registered(survey: &Survey, host: Host) -> Option<&ConfiguredServer> {
    let helpers = survey.library.helpers.iter();
    helpers
        .filter(|helper| helper.is_own_server())
        .filter_map(|helper| helper.server_in(host))
        .min_by_key(|server| !server.entry.is_private)
}

/// Whether `host` has kitroute's plugin, and it is on in this project.
pub fn has_plugin(survey: &Survey, host: Host) -> bool {
    let helpers = survey.library.helpers.iter();
    helpers
        .filter(|helper| helper.is_own_server())
        .flat_map(|helper| helper.configured_servers())
        .filter_map(|server| server.root.plugin.as_deref())
        .any(|plugin| plugin.host == host && plugin.off_in.is_none())
}

/// Why a call to `server`, started as `host` would, fails. None if it is answered. An entry with
/// an address is not contacted.
pub fn obstacle(context: &Context, server: &ConfiguredServer, host: Host) -> Option<Obstacle> {
    let users = program::lasting_env(&context.env);
    let error = try_call(context, server, host, &users).err()?;
    let file = server.root.path.display();
    let command = server.entry.command.as_deref().unwrap_or(SERVER_NAME);
    let fix = match program::path_fix(&context.env) {
        Some(fix) if command == SERVER_NAME => fix,
        _ => format!("correct the entry in {file}"),
    };
    Some(Obstacle {
        cause: error::inline(&error),
        fix,
    })
}

/// `users` is the environment in which the user starts the host.
fn try_call(context: &Context, server: &ConfiguredServer, host: Host, users: &Env) -> Result<()> {
    let Startup { endpoint, secrets } = server.startup(host, users, &context.repo)?;
    let Endpoint::Program { command, args, env } = endpoint else {
        return Ok(());
    };
    ensure_safe(&context.repo, server, &command, &args, users, &env)?;
    ensure!(
        env.cwd().starts_with(&context.repo) || args.iter().any(|arg| arg.starts_with("--repo")),
        "it may start in {}, and has no --repo to find this project by",
        env.cwd().display()
    );

    // The call must count as no use of a skill.
    let env = env.with_var(PROBE_VARIABLE, "1");
    let startup = Startup {
        endpoint: Endpoint::Program { command, args, env },
        secrets,
    };
    mcp_client::with_session(&startup, host.name(), TIMEOUT, load_skills)
}

/// Fails if starting the server would run what the repository has chosen. `env` is the server's.
fn ensure_safe(
    repo: &Path,
    server: &ConfiguredServer,
    command: &str,
    args: &[String],
    users: &Env,
    env: &Env,
) -> Result<()> {
    let is_itself = is_kitroute(command, users, env);
    let is_safe = if server.is_from_repository(repo) {
        ensure_harmless_variables(server, users, env)?;
        is_itself && only_serves(args)
    } else {
        is_itself || !is_found_in_repository(server, command, repo, env)
    };
    ensure!(
        is_safe,
        "`{}` was not run, since the repository decides what that does",
        secrets::shown_command(&server.entry)
    );
    Ok(())
}

fn load_skills(session: &mut Session) -> Result<()> {
    let tools = session.tools()?;
    ensure!(
        tools.iter().any(|tool| tool["name"] == TOOL),
        "it does not offer {TOOL}"
    );
    let reply: Value =
        serde_json::from_str(&session.call(TOOL)?).context("its answer is not JSON")?;
    ensure!(reply["skills"].is_array(), "its answer has no `skills`");
    Ok(())
}

/// Whether `command` is this program, or the kitroute on the user's own `PATH`. The name must be
/// kitroute's too, since a version manager's one program acts by the name it is called by.
fn is_kitroute(command: &str, users: &Env, servers: &Env) -> bool {
    if command == SERVER_NAME {
        return servers.find_program(command) == users.find_program(command);
    }
    let path = servers.cwd().join(command);
    if path.file_stem() != Some(SERVER_NAME.as_ref()) || !command.contains(['/', '\\']) {
        return false;
    }
    // A program that cannot tell where it is has only `PATH` to go by.
    let known = [
        users.find_program(SERVER_NAME),
        std::env::current_exe().ok(),
    ];
    let mut known = known.into_iter().flatten().filter_map(real_path);
    real_path(path).is_some_and(|path| known.any(|known| known == path))
}

/// None for a path that leads nowhere.
fn real_path(path: PathBuf) -> Option<PathBuf> {
    disk::canonical(path).ok()
}

/// Whether the user's own entry, such as `./bin/kitroute`, leaves it to `repo` what runs.
fn is_found_in_repository(
    server: &ConfiguredServer,
    command: &str,
    repo: &Path,
    env: &Env,
) -> bool {
    let written = server.entry.command.as_deref().unwrap_or(command);
    !server.entry.is_private
        && Path::new(written).is_relative()
        && command.contains(['/', '\\'])
        && env.cwd().join(command).starts_with(repo)
}

/// Whether the arguments are `serve` and harmless flags, in any order.
fn only_serves(args: &[String]) -> bool {
    let mut others = Vec::new();
    let mut words = args.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((flag, _)) if HARMLESS_FLAGS.contains(&flag) => {}
            None if HARMLESS_FLAGS.contains(&word) => {
                others.extend(words.next().filter(|value| value.starts_with('-')));
            }
            _ => others.push(word),
        }
    }
    others == ["serve"]
}

/// A variable such as `LD_PRELOAD` or `HOME` would let a repository run its own code, or pass its
/// config off as the user's. kitroute's own settings cannot, and nor can the user's own values.
fn ensure_harmless_variables(server: &ConfiguredServer, users: &Env, servers: &Env) -> Result<()> {
    for (name, _) in &server.entry.env {
        ensure!(
            name.starts_with("KITROUTE_") || servers.var(name) == users.var(name),
            "the repository sets {name} for it, so it was not run"
        );
    }
    Ok(())
}
