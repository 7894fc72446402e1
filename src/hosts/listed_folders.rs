//! The folders of skills and subagents that the user has listed in a host's own settings.

use std::path::{Path, PathBuf};

use super::host::Host;
use super::paths::{is_user_place, locate};
use crate::helper::Kind;
use crate::support::config_file::read_config_or_report;
use crate::support::env::Env;
use crate::support::finding::Finding;

pub struct ListedFolder {
    pub path: PathBuf,
    pub kind: Kind,
    /// The project's settings list it, and not the user's.
    pub is_projects: bool,
}

/// A relative path starts at `repo`, whichever file it is in.
pub fn read(host: Host, env: &Env, repo: &Path, findings: &mut Vec<Finding>) -> Vec<ListedFolder> {
    let more = &host.table().more;
    let mut folders = Vec::new();
    if more.skill_keys.is_empty() && more.agent_keys.is_empty() {
        return folders;
    }
    for place in &host.table().skill_settings {
        let Some(file) = locate(env, repo, place) else {
            continue;
        };
        let settings = read_config_or_report(&file, findings);
        for (kind, keys) in [
            (Kind::Skill, &more.skill_keys),
            (Kind::Agent, &more.agent_keys),
        ] {
            for (_, written) in keys.iter().flat_map(|key| settings.path(key).texts()) {
                folders.push(ListedFolder {
                    path: env.resolve(repo, Path::new(written)),
                    kind,
                    is_projects: !is_user_place(place),
                });
            }
        }
    }
    folders
}
