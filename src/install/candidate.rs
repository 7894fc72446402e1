//! A helper that has been fetched into memory, and not yet judged.

use serde::{Deserialize, Serialize};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::source::origin::Origin;
use crate::source::package::Package;
use crate::source::vet::Concern;
use crate::support::ids::HelperId;

/// A waiting review stores one, so the fields are a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    #[serde(rename = "type")]
    pub(super) kind: Kind,
    pub(super) slug: String,
    #[serde(serialize_with = "Origin::serialize_exposed")]
    pub(super) origin: Origin,
    /// Its files. A server has none, so its command stands for them, as text.
    pub(super) package: Package,
    /// The files of its folder that were left out, since git ignores them.
    #[serde(default)]
    pub(super) ignored: Vec<String>,
    /// How to start it, if it is a server.
    pub(super) launch: Option<Launch>,
    /// Only the repository's own wiki says where it comes from.
    pub(super) from_repository: bool,
    /// What whoever installs it should know.
    pub(super) notes: Vec<String>,
    /// Whose lock it is restored from, if it is.
    #[serde(skip)]
    pub(super) restoring: Option<Restoring>,
    /// A question for the gate that its files do not raise.
    #[serde(skip)]
    pub(super) extra_concern: Option<Concern>,
}

/// A helper that was asked for, under the name by which it was.
pub struct Fetched {
    pub name: String,
    pub candidate: anyhow::Result<Candidate>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Restoring {
    /// From `helpers.lock`, which stays as it is.
    Own,
    /// From another installer's lock. It stays that installer's, so it is not put on record.
    Foreign,
}

impl Candidate {
    pub(super) fn new(kind: Kind, slug: String, origin: Origin, package: Package) -> Self {
        Self {
            kind,
            slug,
            origin,
            package,
            ignored: Vec::new(),
            launch: None,
            from_repository: false,
            notes: Vec::new(),
            restoring: None,
            extra_concern: None,
        }
    }

    pub(super) fn id(&self) -> HelperId {
        self.kind.id(&self.slug)
    }

    /// Whether it is installed as files. A server is only an entry in the hosts' configs.
    pub(super) fn has_files(&self) -> bool {
        self.kind != Kind::Mcp
    }

    /// Makes it the user's own: it has no source to follow, and loses the files in which another
    /// tool kept its records.
    pub fn adopted(mut self, is_record: impl Fn(&str) -> bool) -> Self {
        self.package.remove(is_record);
        self.origin = Origin::default();
        self
    }
}
