//! Registers kitroute's server and hooks with a host, and speaks the host's hook format.

use std::path::Path;

use serde_json::Value;

pub use super::adapter::hooks::Moment;
pub use super::adapter::servers::SERVER_NAME;
use super::host::Host;
use crate::support::edit::Edit;
use crate::support::env::Env;

impl Host {
    /// The edits that register kitroute's server. `arguments` follow `kitroute`.
    pub fn register_server(self, env: &Env, repo: &Path, arguments: &[&str]) -> Vec<Edit> {
        self.adapter()
            .register_server(&self.project(env, repo), arguments)
    }

    /// The edits that register kitroute's hooks.
    pub fn register_hooks(self, env: &Env, repo: &Path) -> Vec<Edit> {
        match self.adapter().hooks() {
            Some(hooks) => hooks.register(&self.project(env, repo)),
            None => Vec::new(),
        }
    }

    /// What a hook prints to give the model `text`. None if the host takes none at that moment.
    pub fn hook_reply(self, moment: Moment, text: &str) -> Option<Value> {
        self.adapter().hooks()?.reply(moment, text)
    }
}
