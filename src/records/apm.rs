//! APM's lock file, which is read and never written.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use crate::helper::Kind;
use crate::source::origin::Origin;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::tree::{self, Node};
use crate::support::{disk, text};

/// Within the repository.
pub const FILE: &str = "apm.lock.yaml";

const VERSIONS: [&str; 2] = ["1", "2"];

/// A skill or a subagent that APM has put in the project.
pub struct Deployed {
    pub kind: Kind,
    pub slug: String,
    /// Its package, at the locked commit. None for one from a registry or a local folder.
    pub origin: Option<Origin>,
}

/// By id. Empty if there is no such file.
pub fn read(repo: &Path) -> Result<BTreeMap<HelperId, Deployed>> {
    let file = disk::in_repo(repo, FILE)?;
    let source = match file.read_text() {
        Ok(source) => source,
        Err(error) if disk::is_absent(&error) => return Ok(BTreeMap::new()),
        Err(error) => return Err(error).context(format!("{}: not read", file.display())),
    };
    let lock = tree::yaml(&source)
        .map_err(|error| anyhow!("{}", error.finding(&file, "its helpers are not restored")))?;
    let version = lock.get("lockfile_version").to_json().to_string();
    ensure!(
        VERSIONS.contains(&version.trim_matches('"')),
        Hinted::new(
            format!("{}: its `lockfile_version` is not 1 or 2", file.display()),
            "upgrade kitroute, or run `apm install`"
        )
    );

    let mut helpers = BTreeMap::new();
    for dependency in lock.get("dependencies").items() {
        for path in dependency.get("deployed_files").items() {
            if let Some((kind, slug)) = path.text().and_then(helper_at) {
                let origin = origin_of(dependency);
                helpers.insert(kind.id(&slug), Deployed { kind, slug, origin });
            }
        }
    }
    Ok(helpers)
}

/// The helper to which a path such as `.claude/skills/NAME/SKILL.md` belongs. Only its name is
/// taken, so the path decides nothing about where it is restored.
fn helper_at(path: &str) -> Option<(Kind, String)> {
    let mut parts = path.split('/').skip(1);
    let (kind, name) = match (parts.next()?, parts.next()?) {
        ("skills", folder) => (Kind::Skill, folder),
        ("agents", file) => (Kind::Agent, file.split('.').next()?),
        _ => return None,
    };
    let slug = text::slug(name);
    (!slug.is_empty()).then_some((kind, slug))
}

fn origin_of(dependency: &Node) -> Option<Origin> {
    if !dependency.get("source").is_null() {
        return None;
    }
    let repository = dependency.get("repo_url").text()?;
    let has_host = repository.split('/').next()?.contains('.');
    let address = if repository.contains(':') {
        repository.to_owned()
    } else if has_host {
        format!("https://{repository}")
    } else if let Some(host) = dependency.get("host").text() {
        format!("https://{host}/{repository}")
    } else {
        // It is `owner/repo`, on GitHub.
        repository.to_owned()
    };
    let commit = dependency.get("resolved_commit").text()?;
    let path = dependency.get("virtual_path").text();
    Origin::remote(&address)?.narrowed(path, Some(commit)).ok()
}
