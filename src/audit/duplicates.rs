//! Copies of one helper in several roots, and which of them each host loads.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::catalog::inventory::{self, Installation, Scope};
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::hosts::{Host, Precedence};
use crate::source::package::Package;
use crate::support::text;

#[derive(Serialize)]
pub struct Duplicate {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub diverged: bool,
    pub copies: Vec<Copy>,
}

#[derive(Serialize)]
pub struct Copy {
    pub id: String,
    pub path: PathBuf,
    pub root: String,
    pub sha256: String,
    pub loaded_by: Vec<Host>,
    /// The hosts that see several copies, and whose choice among them varies or is not known.
    pub maybe_loaded_by: Vec<Host>,
}

pub fn duplicates(helpers: &[Helper], hosts: &[Host]) -> Vec<Duplicate> {
    let mut groups: BTreeMap<(Kind, String), Vec<(&Helper, &Installation)>> = BTreeMap::new();
    for (helper, installation) in helpers
        .iter()
        .filter(|helper| helper.kind != Kind::Mcp)
        .filter_map(|helper| Some((helper, helper.installation.as_ref()?)))
    {
        groups
            .entry((helper.kind, text::slug(&helper.name)))
            .or_default()
            .push((helper, installation));
    }

    let duplicate = |((kind, name), group): ((Kind, String), Vec<(&Helper, &Installation)>)| {
        let copy = |(helper, installation): &(&Helper, &Installation)| {
            let (mut loaded_by, mut maybe_loaded_by) = (Vec::new(), Vec::new());
            for host in installation
                .hosts()
                .into_iter()
                .filter(|host| hosts.contains(host))
            {
                // A plugin's helpers have a prefix, and so no rivals.
                let is_rival = |other: &&Installation| {
                    other.path != installation.path
                        && other.hosts().contains(&host)
                        && other.root.plugin.is_none()
                        && installation.root.plugin.is_none()
                };
                let rivals: Vec<Scope> = group
                    .iter()
                    .map(|(_, other)| *other)
                    .filter(is_rival)
                    .map(|other| other.root.scope)
                    .collect();
                let precedence = host.precedence(kind);
                let winner = if precedence == Precedence::User {
                    Scope::User
                } else {
                    Scope::Project
                };
                match precedence {
                    _ if rivals.is_empty() => loaded_by.push(host),
                    Precedence::Both => loaded_by.push(host),
                    Precedence::User | Precedence::Project
                        if installation.root.scope != winner && rivals.contains(&winner) => {}
                    Precedence::User | Precedence::Project
                        if !rivals.contains(&installation.root.scope) =>
                    {
                        loaded_by.push(host)
                    }
                    _ => maybe_loaded_by.push(host),
                }
            }
            Copy {
                id: helper.id.to_string(),
                path: installation.path.clone(),
                root: installation.root.label.clone(),
                sha256: helper.sha256.clone(),
                loaded_by,
                maybe_loaded_by,
            }
        };
        Duplicate {
            name,
            kind,
            diverged: !group.iter().map(substance).is_sorted_by(|a, b| a == b),
            copies: group.iter().map(copy).collect(),
        }
    };
    groups
        .into_iter()
        .filter(|(_, group)| group.len() > 1)
        .map(duplicate)
        .collect()
}

/// What must agree between copies: a skill's every file, and a subagent's words in whichever host's format.
fn substance((helper, installation): &(&Helper, &Installation)) -> Vec<String> {
    match helper.kind {
        Kind::Skill => Package::read(&installation.path)
            .map(|package| package.digests().into_values().collect())
            .unwrap_or_default(),
        _ => {
            vec![
                helper.description.clone(),
                inventory::instructions(&installation.path)
                    .unwrap_or_default()
                    .trim()
                    .to_owned(),
            ]
        }
    }
}
