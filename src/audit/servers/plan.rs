//! Which servers measuring would start, as a value that is shown before any is.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::catalog;
use crate::catalog::inventory::ConfiguredServer;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::hosts::Host;
use crate::mcp_client::secrets;
use crate::records::measurements::Measurements;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;

#[derive(Default, Serialize)]
pub struct MeasurePlan {
    pub start: Vec<PlannedServer>,
    /// Those that came with the repository, and that the user has not picked.
    pub not_picked: Vec<PlannedServer>,
}

/// One start of a server. No field holds a secret.
#[derive(Serialize)]
pub struct PlannedServer {
    pub id: HelperId,
    pub name: String,
    /// It is started as this host would.
    pub host: Host,
    pub config: String,
    pub from_repository: bool,
    /// Its command line or its address.
    pub command: String,
    pub is_remote: bool,
    /// The working folder that its entry names.
    pub folder: Option<String>,
    /// The names of the variables and headers that its entry sets.
    pub sets: Vec<String>,
    /// The entry that is started.
    #[serde(skip)]
    pub(super) server: ConfiguredServer,
    /// The entries of other configs that say the same, and share the result.
    #[serde(skip)]
    pub(super) copies: Vec<ConfiguredServer>,
}

/// Plans for the servers of `only_hosts`, or of every host if that is empty. `picks` name those to
/// start although they came with the repository, or are switched off.
pub fn plan_measuring(
    context: &Context,
    only_hosts: &[Host],
    picks: &[String],
) -> Result<MeasurePlan> {
    // No server is started if its result could not be kept.
    Measurements::load(&context.data_folder()?)?;
    let library = catalog::library(context);
    let mut servers: Vec<&Helper> = library.helpers.iter().collect();
    servers.retain(|helper| !helper.configured_servers().is_empty());
    check_picks(&servers, picks)?;

    let mut plan = MeasurePlan::default();
    for helper in servers {
        let is_picked = picks.iter().any(|pick| is_named(helper, pick));
        for planned in starts_of(helper, only_hosts, is_picked, &context.repo) {
            if is_picked || !planned.from_repository {
                plan.start.push(planned);
            } else if !helper.is_own_server() {
                plan.not_picked.push(planned);
            }
        }
    }
    Ok(plan)
}

fn check_picks(servers: &[&Helper], picks: &[String]) -> Result<()> {
    for pick in picks {
        if !servers.iter().any(|server| is_named(server, pick)) {
            let names = servers.iter().map(|server| server.handle());
            bail!(Hinted::new(
                format!("no server is named `{pick}`"),
                text::did_you_mean(pick, names, "`kitroute list --type mcp` names them")
            ));
        }
    }
    Ok(())
}

fn is_named(helper: &Helper, name: &str) -> bool {
    helper.id == name || helper.handle() == name || helper.name == name
}

/// One start for each different entry that the helper has.
fn starts_of(
    helper: &Helper,
    only_hosts: &[Host],
    is_picked: bool,
    repo: &Path,
) -> Vec<PlannedServer> {
    let mut starts: Vec<PlannedServer> = Vec::new();
    let mut servers: Vec<&ConfiguredServer> = helper.configured_servers().iter().collect();
    // The user's own come first, so that a repository's exact copy needs no start of its own.
    servers.sort_by_key(|server| server.is_from_repository(repo));
    for server in servers {
        let host = server.root.hosts.iter().find(|host| {
            let is_wanted = only_hosts.is_empty() || only_hosts.contains(host);
            is_wanted && (is_picked || !helper.is_server_off(server, **host))
        });
        let Some(&host) = host else { continue };
        let digest = server.entry.digest();
        let same = starts
            .iter_mut()
            .find(|start| start.server.entry.digest() == digest);
        match same {
            Some(start) => start.copies.push(server.clone()),
            None => starts.push(PlannedServer::new(helper, server, host, repo)),
        }
    }
    starts
}

impl PlannedServer {
    fn new(helper: &Helper, server: &ConfiguredServer, host: Host, repo: &Path) -> Self {
        let entry = &server.entry;
        Self {
            id: helper.id.clone(),
            name: helper.name.clone(),
            host,
            config: server.root.path.to_string_lossy().into_owned(),
            from_repository: server.is_from_repository(repo),
            command: secrets::shown_command(entry),
            is_remote: entry.url.is_some(),
            folder: entry.folder.clone(),
            sets: secrets::shown_settings(entry),
            server: server.clone(),
            copies: Vec::new(),
        }
    }
}
