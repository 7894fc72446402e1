//! The replies of `skill_provenance` and `skill_updates_available`.

use anyhow::Result;
use serde::Serialize;

use crate::catalog;
use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill;
use crate::context::Context;
use crate::install::upkeep::{self, Check};
use crate::install::{Edits, Provenance, Upstream};
use crate::mcp::local_paths;
use crate::records::installs::Installer;
use crate::support::ids::HelperId;

/// A reply fills the agent's context, so it lists at most this many helpers.
const LISTED_UPDATES: usize = 50;

#[derive(Serialize)]
#[serde(untagged)]
pub enum ProvenanceReply {
    Recorded(Box<Recorded>),
    Unrecorded(Unrecorded),
}

/// A skill that an installer has a record of.
#[derive(Serialize)]
pub struct Recorded {
    id: HelperId,
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    path: Guarded,
    installer: Installer,
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    source: Guarded,
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    source_path: Guarded,
    #[serde(rename = "ref", skip_serializing_if = "Guarded::is_withheld")]
    reference: Guarded,
    commit: Option<String>,
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    hash: Guarded,
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    installed_at: Guarded,
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    updated_at: Guarded,
    local: Edits,
    edited_files: Vec<String>,
}

/// A skill that came with a plugin, or that someone put there by hand.
#[derive(Serialize)]
pub struct Unrecorded {
    id: HelperId,
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    path: Guarded,
    /// `plugin`, if it came with one.
    installer: Option<&'static str>,
    /// The plugin, as `name@marketplace`.
    #[serde(skip_serializing_if = "Guarded::is_withheld")]
    source: Guarded,
    hash: String,
}

/// A value that may be a path on this machine. Another person is not shown such a path: the key is
/// left out of their reply.
#[derive(Serialize)]
#[serde(untagged)]
enum Guarded {
    Shown(Option<String>),
    Withheld,
}

impl Guarded {
    fn path(context: &Context, path: impl Into<Option<String>>) -> Self {
        if context.is_shared {
            Self::Withheld
        } else {
            Self::Shown(path.into())
        }
    }

    /// Text that is guarded only if it names a local path. A lock file can put one in any field.
    fn text(context: &Context, text: impl Into<Option<String>>) -> Self {
        match text.into() {
            Some(text) if local_paths::appear_in(&text) => Self::path(context, text),
            text => Self::Shown(text),
        }
    }

    fn is_withheld(&self) -> bool {
        matches!(self, Self::Withheld)
    }
}

/// Where the skill called `name` came from, and whether it has been edited.
pub fn provenance_of(context: &Context, name: &str) -> Result<ProvenanceReply> {
    let library = catalog::library(context);
    provenance_of_skill(context, find_skill(&library, name)?)
}

/// As [`provenance_of`], for a skill that has been found.
pub fn provenance_of_skill(context: &Context, skill: &Helper) -> Result<ProvenanceReply> {
    Ok(match upkeep::provenance(context, skill)? {
        Some(provenance) => ProvenanceReply::Recorded(Box::new(recorded(context, provenance))),
        None => ProvenanceReply::Unrecorded(unrecorded(context, skill)),
    })
}

fn recorded(context: &Context, provenance: Provenance) -> Recorded {
    let mut edited_files = provenance.edited_files;
    // Besides the skill's own files, it may name a host's.
    if context.is_shared {
        edited_files.retain(|file| !local_paths::appear_in(file));
    }
    Recorded {
        id: provenance.id,
        path: Guarded::path(context, provenance.path.to_string_lossy().into_owned()),
        installer: provenance.installer,
        source: Guarded::text(context, provenance.origin.source),
        source_path: Guarded::text(context, provenance.origin.source_path),
        reference: Guarded::text(context, provenance.origin.reference),
        commit: provenance.origin.commit,
        hash: Guarded::text(context, provenance.hash),
        installed_at: Guarded::text(context, provenance.installed_at),
        updated_at: Guarded::text(context, provenance.updated_at),
        local: provenance.local,
        edited_files,
    }
}

fn unrecorded(context: &Context, skill: &Helper) -> Unrecorded {
    let plugin = skill
        .installation
        .as_ref()
        .and_then(|installation| installation.root.plugin.as_ref())
        .map(|plugin| plugin.key());
    Unrecorded {
        id: skill.id.clone(),
        path: Guarded::path(context, skill.path()),
        installer: plugin.is_some().then_some("plugin"),
        source: Guarded::text(context, plugin),
        hash: skill.sha256.clone(),
    }
}

#[derive(Serialize)]
pub struct UpdatesReply {
    checked: usize,
    updates: Vec<UpdateSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'static str>,
}

#[derive(Serialize)]
struct UpdateSummary {
    id: HelperId,
    installer: Installer,
    upstream: Upstream,
    local: Edits,
}

/// Lists the helpers that have changed, here or at their source, or whose source was not reached.
pub fn updates_available(context: &Context) -> Result<UpdatesReply> {
    let helpers = upkeep::outdated(context, Check::LocalAndUpstream)?.results;
    let checked = helpers.len();
    let mut updates: Vec<UpdateSummary> = helpers
        .into_iter()
        .filter(|helper| helper.has_changed() || helper.upstream == Upstream::Unreachable)
        .map(|helper| UpdateSummary {
            id: helper.id,
            installer: helper.installer,
            upstream: helper.upstream,
            local: helper.local,
        })
        .collect();
    let mut message = None;
    if updates.len() > LISTED_UPDATES {
        updates.truncate(LISTED_UPDATES);
        message = Some("There are more; `kitroute outdated` lists them all.");
    }
    Ok(UpdatesReply {
        checked,
        updates,
        message,
    })
}
