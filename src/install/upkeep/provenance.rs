//! Where an installed helper came from, by kitroute's record or by another installer's.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::catalog::library::Helper;
use crate::context::Context;
use crate::helper::Kind;
use crate::install::entries;
use crate::install::known::known_installs;
use crate::install::lookup::{foreign_record, read_locks};
use crate::records::foreign::Foreign;
use crate::records::installs::{Install, Installer};
use crate::source::origin::Origin;
use crate::source::package::Package;
use crate::support::ids::HelperId;

/// Whether a helper has been edited since it was installed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edits {
    Unchanged,
    Edited,
    /// Another installer's hash does not match, which proves nothing.
    Unknown,
}

/// Whether a helper's source still holds what was installed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Upstream {
    Current,
    Changed,
    Unreachable,
    Unchecked,
}

#[derive(Serialize)]
pub struct Provenance {
    pub id: HelperId,
    pub path: PathBuf,
    pub installer: Installer,
    #[serde(flatten)]
    pub origin: ShownOrigin,
    pub hash: String,
    pub installed_at: Option<String>,
    pub updated_at: Option<String>,
    pub local: Edits,
    pub edited_files: Vec<String>,
    pub upstream: Upstream,
}

/// An origin without the login or the query of its address, either of which may be a key.
#[derive(Serialize)]
pub struct ShownOrigin {
    pub source: String,
    pub source_path: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub commit: Option<String>,
}

impl From<&Origin> for ShownOrigin {
    fn from(origin: &Origin) -> Self {
        Self {
            source: origin.source.to_string(),
            source_path: origin.path.clone(),
            reference: origin.reference.clone(),
            commit: origin.commit.clone(),
        }
    }
}

/// None if no installer has a record of `helper`. Its source is not contacted.
pub fn provenance(context: &Context, helper: &Helper) -> Result<Option<Provenance>> {
    let installs = known_installs(context)?;
    let Some(installation) = &helper.installation else {
        return Ok(None);
    };
    for install in installs.visible(&context.repo) {
        let has_path = installation.paths().any(|(_, path)| path == install.path);
        // One config names many servers, so its path alone does not identify one.
        if has_path && (helper.kind != Kind::Mcp || install.id == helper.id) {
            return Provenance::of_install(context, install).map(Some);
        }
    }
    let foreign = foreign_record(helper, &read_locks(context));
    Ok(foreign.map(|foreign| Provenance::of_foreign(&helper.id, &installation.path, &foreign)))
}

impl Provenance {
    pub(super) fn of_install(context: &Context, install: &Install) -> Result<Self> {
        let edited_files = entries::edited_files(context, install)?;
        let local = if edited_files.is_empty() {
            Edits::Unchanged
        } else {
            Edits::Edited
        };
        Ok(Self {
            id: install.id.clone(),
            path: install.path.clone(),
            installer: Installer::Kitroute,
            origin: ShownOrigin::from(&install.origin),
            hash: install.hash.clone(),
            // A teammate installed it, at a time that the lock does not keep.
            installed_at: (!install.from_lock).then(|| install.installed_at.clone()),
            updated_at: (!install.from_lock).then(|| install.updated_at.clone()),
            local,
            edited_files,
            upstream: Upstream::Unchecked,
        })
    }

    pub(super) fn of_foreign(id: &HelperId, path: &Path, foreign: &Foreign) -> Self {
        let local = match Package::read(path) {
            Ok(package) if foreign.matches(&package) => Edits::Unchanged,
            _ => Edits::Unknown,
        };
        Self {
            id: id.clone(),
            path: path.to_owned(),
            installer: foreign.installer,
            origin: ShownOrigin::from(&foreign.origin),
            hash: foreign.hash.clone(),
            installed_at: foreign.installed_at.clone(),
            updated_at: foreign.updated_at.clone(),
            local,
            edited_files: Vec::new(),
            upstream: Upstream::Unchecked,
        }
    }

    /// Whether it is known to differ from what was installed, here or at its source.
    pub fn has_changed(&self) -> bool {
        self.local == Edits::Edited || self.upstream == Upstream::Changed
    }

    /// Whether `kitroute update` would offer a newer version of it.
    pub fn is_updatable(&self) -> bool {
        self.upstream == Upstream::Changed && self.installer == Installer::Kitroute
    }
}
