//! Copies of one helper in several roots, and which of them each host loads.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::catalog::inventory::{self, Installation, Scope};
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::hosts::{Host, Precedence};
use crate::source::package::Package;
use crate::support::ids::HelperId;
use crate::support::text;

/// The skills, or the subagents, that have one name.
#[derive(Serialize)]
pub struct Duplicate {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// Whether the copies differ.
    pub diverged: bool,
    pub copies: Vec<HelperCopy>,
}

#[derive(Serialize)]
pub struct HelperCopy {
    pub id: HelperId,
    pub path: PathBuf,
    pub root: String,
    pub sha256: String,
    pub loaded_by: Vec<Host>,
    /// The hosts that see several copies, and whose choice among them varies or is not known.
    pub maybe_loaded_by: Vec<Host>,
}

#[derive(Clone, Copy)]
struct Installed<'a> {
    helper: &'a Helper,
    installation: &'a Installation,
}

/// Whether a host that sees a copy loads it.
#[derive(Debug, PartialEq)]
enum Loaded {
    Yes,
    No,
    Maybe,
}

/// In the order of their types and names. Only `hosts` are named as loading a copy.
pub fn duplicates(helpers: &[Helper], hosts: &[Host]) -> Vec<Duplicate> {
    let mut groups: BTreeMap<(Kind, String), Vec<Installed<'_>>> = BTreeMap::new();
    for helper in helpers {
        if helper.kind.has_instructions()
            && let Some(installation) = &helper.installation
        {
            let key = (helper.kind, text::slug(&helper.name));
            groups.entry(key).or_default().push(Installed {
                helper,
                installation,
            });
        }
    }
    groups
        .into_iter()
        .filter(|(_, group)| group.len() > 1)
        .map(|((kind, name), group)| Duplicate {
            name,
            kind,
            diverged: has_diverged(&group),
            copies: group
                .iter()
                .map(|&copy| describe(copy, &group, hosts))
                .collect(),
        })
        .collect()
}

fn describe(copy: Installed<'_>, group: &[Installed<'_>], hosts: &[Host]) -> HelperCopy {
    let Installed {
        helper,
        installation,
    } = copy;
    let mut loaded_by = Vec::new();
    let mut maybe_loaded_by = Vec::new();
    for host in installation.hosts() {
        if !hosts.contains(&host) {
            continue;
        }
        let rivals = rival_scopes(installation, group, host);
        let precedence = host.precedence(helper.kind);
        match is_loaded(installation.root.scope, &rivals, precedence) {
            Loaded::Yes => loaded_by.push(host),
            Loaded::Maybe => maybe_loaded_by.push(host),
            Loaded::No => {}
        }
    }
    HelperCopy {
        id: helper.id.clone(),
        path: installation.path.clone(),
        root: installation.root.label.clone(),
        sha256: helper.sha256.clone(),
        loaded_by,
        maybe_loaded_by,
    }
}

/// The scopes of the other copies that `host` sees under the same name. A plugin's helpers have the
/// plugin's name as a prefix, so they neither have rivals nor are rivals.
fn rival_scopes(installation: &Installation, group: &[Installed<'_>], host: Host) -> Vec<Scope> {
    if installation.root.plugin.is_some() {
        return Vec::new();
    }
    group
        .iter()
        .map(|copy| copy.installation)
        .filter(|other| other.path != installation.path && other.root.plugin.is_none())
        .filter(|other| other.hosts().contains(&host))
        .map(|other| other.root.scope)
        .collect()
}

/// Whether a host with this precedence loads a copy in `scope`, beside copies in `rivals`.
fn is_loaded(scope: Scope, rivals: &[Scope], precedence: Precedence) -> Loaded {
    if rivals.is_empty() {
        return Loaded::Yes;
    }
    let preferred = match precedence {
        Precedence::Both => return Loaded::Yes,
        Precedence::Unknown => return Loaded::Maybe,
        Precedence::User => Scope::User,
        Precedence::Project => Scope::Project,
    };
    if scope != preferred && rivals.contains(&preferred) {
        Loaded::No
    } else if rivals.contains(&scope) {
        Loaded::Maybe
    } else {
        Loaded::Yes
    }
}

fn has_diverged(group: &[Installed<'_>]) -> bool {
    let mut contents = group.iter().map(|&copy| content(copy));
    let Some(first) = contents.next() else {
        return false;
    };
    contents.any(|other| other != first)
}

/// What must agree between copies: a skill's every file, and a subagent's words in whichever host's
/// format. What cannot be read counts as empty, and so shows as a difference from a readable copy.
fn content(copy: Installed<'_>) -> Vec<String> {
    let path = &copy.installation.path;
    if copy.helper.kind == Kind::Skill {
        return match Package::read(path) {
            Ok(package) => package.digests().into_values().collect(),
            Err(_) => Vec::new(),
        };
    }
    let instructions = inventory::instructions(path).unwrap_or_default();
    vec![
        copy.helper.description.clone(),
        instructions.trim().to_owned(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_loads_the_copy_in_its_preferred_scope_and_may_load_either_of_two_there() {
        use Scope::{Project, User};
        for (scope, rivals, precedence, expected) in [
            (User, &[][..], Precedence::Unknown, Loaded::Yes),
            (User, &[Project], Precedence::Unknown, Loaded::Maybe),
            (User, &[Project], Precedence::Both, Loaded::Yes),
            (User, &[Project], Precedence::User, Loaded::Yes),
            (User, &[Project], Precedence::Project, Loaded::No),
            (User, &[User], Precedence::User, Loaded::Maybe),
        ] {
            assert_eq!(is_loaded(scope, rivals, precedence), expected);
        }
    }
}
