//! What the hosts' configs say of a helper that is an installed MCP server.

use super::helper::Helper;
use crate::catalog::inventory::ConfiguredServer;
use crate::hosts::Host;

impl Helper {
    /// Its entry in each config that names it. Any other helper has none.
    pub fn configured_servers(&self) -> &[ConfiguredServer] {
        match &self.installation {
            Some(installation) => &installation.servers,
            None => &[],
        }
    }

    /// The entry that `host` uses. One that the user keeps for this project beats the project's.
    pub fn server_in(&self, host: Host) -> Option<&ConfiguredServer> {
        self.configured_servers()
            .iter()
            .filter(|server| server.root.hosts.contains(&host))
            .min_by_key(|server| !server.entry.is_private)
    }

    /// Whether `server`, which is one of its entries, or the user's settings keep `host` from
    /// starting it.
    pub fn is_server_off(&self, server: &ConfiguredServer, host: Host) -> bool {
        !server.entry.is_enabled || self.off_switches().any(|switch| switch.host == host)
    }

    /// The tokens of a server's tools and instructions, once they are measured. They are apart from
    /// `tokens`, so that measuring changes no verdict.
    pub fn measured_tokens(&self) -> Option<u32> {
        let mut servers = self.configured_servers().iter();
        servers.find_map(ConfiguredServer::tokens)
    }
}
