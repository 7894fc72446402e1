//! Lists helpers, and shows one in full.

use serde::Serialize;

use super::Wikis;
use super::inventory::Scope;
use super::library::Helper;
use crate::catalog;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::support::finding::Finding;
use crate::support::ids::HelperId;
use crate::technology::needs::{Basis, Requirement};

#[derive(Serialize)]
pub struct Listing<T = Listed> {
    pub results: Vec<T>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Listed {
    pub id: HelperId,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub description: String,
    pub path: Option<String>,
    pub installed: bool,
    /// Estimated, for a skill's or a subagent's instructions.
    pub tokens: Option<u32>,
    pub scope: Option<Scope>,
    pub root: Option<String>,
    pub hosts: Vec<Host>,
    /// One technology of every list.
    pub needs: Vec<Vec<String>>,
    pub needs_from: Basis,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadowed_by: Option<HelperId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install_command: Option<String>,
}

fn written(needed: &[Requirement]) -> Vec<String> {
    needed.iter().map(Requirement::to_string).collect()
}

impl Listed {
    pub fn new(helper: &Helper) -> Self {
        let installation = helper.installation.as_ref();
        Self {
            id: helper.id.clone(),
            name: helper.name.clone(),
            kind: helper.kind,
            description: helper.description.clone(),
            path: helper.path(),
            installed: helper.is_installed(),
            tokens: installation
                .filter(|_| helper.kind != Kind::Mcp)
                .map(|_| helper.tokens),
            scope: installation.map(|installation| installation.root.scope),
            root: installation.map(|installation| installation.root.label.clone()),
            hosts: installation
                .map(|installation| installation.hosts())
                .unwrap_or_default(),
            needs: helper
                .needs
                .groups
                .iter()
                .map(|group| written(&group.any_of))
                .collect(),
            needs_from: helper.needs.basis,
            shadowed_by: installation.and_then(|installation| installation.shadowed_by.clone()),
            install_command: helper.install_command(),
        }
    }
}

/// Installed helpers, and with `all` the catalog's too.
pub fn list(context: &Context, kind: Option<Kind>, all: bool) -> Listing {
    let mut library = catalog::library(context);
    if all {
        Wikis::open(context)
            .packed_pages()
            .for_each(|page| _ = library.admit(page));
    }
    let wanted = |helper: &&Helper| {
        (all || helper.is_installed()) && kind.is_none_or(|kind| helper.kind == kind)
    };
    Listing {
        results: library
            .helpers
            .iter()
            .filter(wanted)
            .map(Listed::new)
            .collect(),
        warnings: context.findings(),
    }
}
