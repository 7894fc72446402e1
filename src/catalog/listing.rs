//! The list of helpers, and the entry by which other reports show one.

use serde::Serialize;

use super::inventory::{Dependency, Installation, Scope};
use super::library::Helper;
use super::load::{self, Wikis};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::support::finding::Finding;
use crate::support::ids::HelperId;
use crate::technology::needs::Basis;

/// The report of any command that gives a list.
#[derive(Serialize)]
pub struct Listing<T = Listed> {
    pub results: Vec<T>,
    pub warnings: Vec<Finding>,
}

/// One helper in a list.
#[derive(Serialize)]
pub struct Listed {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub description: String,
    pub path: Option<String>,
    pub installed: bool,
    /// An estimate for the instructions of an installed skill or subagent, or for the tools of a
    /// server that has been measured.
    pub tokens: Option<u32>,
    pub scope: Option<Scope>,
    /// The label of the root in which it is installed.
    pub root: Option<String>,
    pub hosts: Vec<Host>,
    /// Those of its hosts in which the user has switched it off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub off_in: Vec<Host>,
    /// The folder of the repository whose own skill it is. A host lists it once it works there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_in: Option<String>,
    /// The dependency that ships it, as in `npm:@trpc/server`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// The installed version of that dependency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package_version: Option<String>,
    /// Why the gate keeps a dependency's skill from being served or linked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_back: Option<String>,
    /// A repository needs one technology from each of these lists.
    pub needs: Vec<Vec<String>>,
    pub needs_from: Basis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadowed_by: Option<HelperId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install_command: Option<String>,
}

impl Listed {
    pub fn new(helper: &Helper) -> Self {
        let installation = helper.installation.as_ref();
        let has_instructions = installation.is_some() && helper.kind.has_instructions();
        Self {
            id: helper.id.clone(),
            name: helper.name.clone(),
            kind: helper.kind,
            description: helper.description.clone(),
            path: helper.path(),
            installed: helper.is_installed(),
            tokens: helper
                .measured_tokens()
                .or(has_instructions.then_some(helper.tokens)),
            scope: installation.map(|installation| installation.root.scope),
            root: installation.map(|installation| installation.root.label.clone()),
            hosts: installation.map_or_else(Vec::new, Installation::hosts),
            off_in: installation.map_or_else(Vec::new, Installation::off_in),
            only_in: installation
                .and_then(|copy| copy.root.package())
                .map(str::to_owned),
            package: helper.dependency().map(Dependency::package),
            package_version: helper
                .dependency()
                .and_then(|package| package.version.clone()),
            held_back: helper.gate_objection().map(str::to_owned),
            needs: helper.written_needs(),
            needs_from: helper.needs.basis,
            shadowed_by: installation.and_then(|installation| installation.shadowed_by.clone()),
            install_command: helper.install_command(),
        }
    }
}

/// Which helpers to list.
pub struct ListRequest {
    /// None for every type.
    pub kind: Option<Kind>,
    /// The catalog's helpers too, and not only the installed ones.
    pub with_catalog: bool,
}

impl ListRequest {
    fn includes(&self, helper: &Helper) -> bool {
        (self.with_catalog || helper.is_installed())
            && self.kind.is_none_or(|kind| helper.kind == kind)
            && !is_in_disabled_plugin(helper)
    }
}

/// The row of a plugin that is off stands for all that it holds.
fn is_in_disabled_plugin(helper: &Helper) -> bool {
    let Some(installation) = &helper.installation else {
        return false;
    };
    helper.kind != Kind::Plugin
        && installation.paths().all(|(root, _)| {
            let plugin = root.plugin.as_ref();
            plugin.is_some_and(|plugin| plugin.off_in.is_some())
        })
}

pub fn list(context: &Context, request: &ListRequest) -> Listing {
    let wikis = Wikis::open(context);
    let mut library = load::library_of(&wikis);
    if request.with_catalog {
        for page in wikis.packed_pages() {
            library.admit(page);
        }
    }
    let wanted = library
        .helpers
        .iter()
        .filter(|helper| request.includes(helper));
    Listing {
        results: wanted.map(Listed::new).collect(),
        warnings: context.findings(),
    }
}
