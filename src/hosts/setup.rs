//! Registers kitroute's server and hooks with a host, and speaks the host's hook format.

use std::path::Path;

use serde_json::Value;

pub use super::adapter::Scope;
use super::adapter::calls::OwnEntry;
pub use super::adapter::calls::{Obstacle, Permission};
use super::adapter::hooks;
pub use super::adapter::hooks::Moment;
pub use super::adapter::servers::SERVER_NAME;
use super::adapter::servers::ServerSetup;
use super::host::Host;
use super::tool_names;
use crate::support::config_file::read_config;
use crate::support::edit::{Action, Edit};
use crate::support::env::Env;
use crate::support::{disk, git_folder};

/// The keys that `init` gives a server's entry in any host.
const WRITTEN_KEYS: [&str; 5] = ["type", "command", "args", "env_vars", "trust"];

/// What lets a host's model call kitroute's server.
pub struct Registration {
    pub server: Vec<Edit>,
    pub permission: Permission,
}

impl Host {
    /// `tools` is the value of the server's `--tools`. With none, a server that is registered in
    /// `scope` already keeps the sets that it has.
    pub fn register_server(
        self,
        env: &Env,
        repo: &Path,
        scope: Scope,
        tools: Option<&str>,
    ) -> Registration {
        let project = self.project(env, repo);
        let existing = self.registered_entry(env, repo, scope);
        let kept_tools = existing.as_ref().and_then(|entry| entry.flag("--tools"));
        let setup = ServerSetup {
            scope,
            tools: tools.or(kept_tools).filter(|&sets| sets != "core"),
            allowed_tools: tool_names::allowed(self),
            is_users_own: existing.as_ref().is_some_and(is_customised),
        };
        let server = self.adapter().register_server(&project, &setup);
        let permission = if ServerSetup::has_core(setup.tools) {
            self.adapter().calls().allow(&project, &setup)
        } else {
            Permission::default()
        };
        Registration { server, permission }
    }

    /// The server's entry in the config to which `init` writes it for `scope`.
    fn registered_entry(self, env: &Env, repo: &Path, scope: Scope) -> Option<OwnEntry> {
        let project = self.project(env, repo);
        let edits = self
            .adapter()
            .register_server(&project, &ServerSetup::plain(scope));
        let file = &edits.first()?.path;
        // A config that cannot be read stops the plan, with a better message than there is here.
        let config = read_config(file).ok()?;
        let entry = OwnEntry::among(config.get(&self.table().servers_key), file, false)?;
        (entry.name == SERVER_NAME).then_some(entry)
    }

    /// Why the host, with its settings as they are now, would refuse its model's call to load or
    /// open a skill. None if it would not.
    pub fn call_obstacle(self, env: &Env, repo: &Path) -> Option<Obstacle> {
        self.adapter().calls().check(&self.project(env, repo)).err()
    }

    /// The edits that register kitroute's hooks.
    pub fn register_hooks(self, env: &Env, repo: &Path, scope: Scope) -> Vec<Edit> {
        match self.adapter().hooks() {
            Some(hooks) => hooks.register(&self.project(env, repo), scope),
            None => Vec::new(),
        }
    }

    /// Whether the hook for `moment` is registered in `scope`. A worktree counts as having the
    /// hooks of its main checkout, since a host may run those too.
    pub fn has_own_hook(self, env: &Env, repo: &Path, scope: Scope, moment: Moment) -> bool {
        let command = hooks::command(&self.project(env, repo), scope, moment);
        let mut edits = self.register_hooks(env, repo, scope);
        if scope == Scope::Project
            && let Some(main) = git_folder::main_checkout(repo)
        {
            edits.extend(self.register_hooks(env, &main, scope));
        }
        edits.dedup_by(|a, b| a.path == b.path);
        // The user may have changed a hook's timeout or its place, so only the command is sought.
        edits.iter().any(|edit| match edit.action {
            Action::File(_) => edit.path.is_file(),
            _ => disk::followed(&edit.path)
                .read_text()
                .is_ok_and(|text| text.contains(&command)),
        })
    }

    /// What a hook prints to give the model `text`. None if the host takes none at that moment.
    pub fn hook_reply(self, moment: Moment, text: &str) -> Option<Value> {
        self.adapter().hooks()?.reply(moment, text)
    }

    /// What the plugin's hook prints to allow the tool with this full name. None for any tool that
    /// `init` would not allow.
    pub fn tool_approval(self, tool: &str) -> Option<Value> {
        let allowed = tool_names::allowed(self);
        self.adapter().hooks()?.approve_tool(tool, &allowed)
    }
}

/// Whether an entry has anything that `init` never writes, so that `init` leaves it as it is.
fn is_customised(entry: &OwnEntry) -> bool {
    let command = entry.keys.get("command").texts();
    let words: Vec<&str> = command
        .chain(entry.keys.get("args").texts())
        .map(|(_, word)| word)
        .collect();
    let has_usual_words = matches!(
        words[..],
        ["kitroute", "serve"] | ["kitroute", "serve", "--tools", _]
    );
    let is_distrusted = entry.keys.get("trust").flag() == Some(false);
    let mut keys = entry.keys.entries();
    !has_usual_words || is_distrusted || keys.any(|(key, _)| !WRITTEN_KEYS.contains(&key))
}
