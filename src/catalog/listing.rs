//! Lists helpers, and shows one in full.

use anyhow::{Context, Result};
use serde::Serialize;

use super::inventory::{self, Scope};
use super::library::Helper;
use super::wiki::{self, Status};
use crate::context::Kit;
use crate::helper::{Basis, Kind, Requirement};
use crate::hosts::Host;
use crate::support::finding::Finding;
use crate::support::frontmatter;

#[derive(Serialize)]
pub struct Listing<T = Listed> {
    pub results: Vec<T>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Listed {
    pub id: String,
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
    pub shadowed_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install_command: Option<String>,
}

#[derive(Serialize)]
pub struct Details {
    #[serde(flatten)]
    pub listed: Listed,
    pub status: Status,
    pub usage_score: f64,
    pub last_used: Option<String>,
    /// Its pages' keys, merged.
    pub page: serde_json::Map<String, serde_json::Value>,
    pub pages: Vec<String>,
    pub provenance: Option<crate::install::Provenance>,
    /// The bodies of its pages.
    pub notes: String,
    /// Its instructions, if it is installed.
    pub content: Option<String>,
    pub warnings: Vec<Finding>,
}

fn written(needed: &[Requirement]) -> Vec<String> {
    needed.iter().map(Requirement::to_string).collect()
}

impl Listed {
    pub fn new(helper: &Helper) -> Self {
        let seat = helper.seat.as_ref();
        Self {
            id: helper.id.clone(),
            name: helper.name.clone(),
            kind: helper.kind,
            description: helper.description.clone(),
            path: helper.path(),
            installed: helper.is_installed(),
            tokens: seat
                .filter(|_| helper.kind != Kind::Mcp)
                .map(|_| helper.tokens),
            scope: seat.map(|seat| seat.root.scope),
            root: seat.map(|seat| seat.root.label.clone()),
            hosts: seat.map(|seat| seat.hosts()).unwrap_or_default(),
            needs: helper
                .needs
                .groups
                .iter()
                .map(|group| written(&group.any_of))
                .collect(),
            needs_from: helper.needs.basis,
            shadowed_by: seat.and_then(|seat| seat.shadowed_by.clone()),
            install_command: helper.install_command(),
        }
    }
}

impl Kit {
    /// Installed helpers, and with `all` the catalog's too.
    pub fn list(&self, kind: Option<Kind>, all: bool) -> Listing {
        let (mut library, warnings) = self.library();
        if all {
            self.packed_pages().for_each(|page| _ = library.admit(page));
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
            warnings,
        }
    }

    pub fn show(&self, name: &str) -> Result<Details> {
        let (library, warnings) = self.library_naming(name);
        let helper = &library.helpers[library.find(name)?];
        let page = helper.page();
        let texts = page
            .pages
            .iter()
            .filter_map(|(layer, path)| wiki::text_of(*layer, path));
        let bodies: Vec<String> = texts
            .map(|text| frontmatter::parse(&text).body.trim().to_owned())
            .filter(|body| !body.is_empty())
            .collect();
        let computed = if helper.is_installed() {
            Status::Installed
        } else {
            Status::Available
        };
        let stats = self
            .ledger()
            .experience(&self.cache)
            .skills
            .remove(&helper.id)
            .unwrap_or_default();
        Ok(Details {
            listed: Listed::new(helper),
            status: page
                .fields
                .status
                .filter(|&status| status != Status::Available)
                .unwrap_or(computed),
            usage_score: page
                .fields
                .usage_score
                .unwrap_or(stats.track(&[], self.env.now()).usage),
            last_used: page
                .fields
                .last_used
                .clone()
                .or(stats.last_used().map(|time| time.to_string())),
            page: page.fields.to_keys(),
            pages: page.pages.iter().map(|(_, path)| path.clone()).collect(),
            provenance: self.provenance(helper).unwrap_or_default(),
            notes: bodies.join("\n\n"),
            content: instructions(helper)?,
            warnings,
        })
    }
}

/// An installed skill's or subagent's text, less its frontmatter. A server's config is never shown: it may hold keys.
pub fn instructions(helper: &Helper) -> Result<Option<String>> {
    let Some(seat) = helper.seat.as_ref().filter(|_| helper.kind != Kind::Mcp) else {
        return Ok(None);
    };
    inventory::instructions(&seat.path)
        .map(Some)
        .with_context(|| format!("{}: not read", seat.path.display()))
}
