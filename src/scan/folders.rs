//! Gives each folder a role before its files are believed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::RwLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::facts::Member;
use super::profile::SetAside;
use super::{file_name, is_within, parent};
use crate::config;
use crate::config::role::Role;
use crate::support::finding::{Code, Finding};
use crate::support::text::wildcard;

type Names = BTreeMap<Role, Vec<String>>;

/// `catalog/folders.toml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    source_roots: Vec<String>,
    site_generators: Vec<String>,
    sites: Vec<String>,
    conventional: Vec<String>,
    unreported: Vec<String>,
    names: Names,
    at_top: Names,
    in_tests: Names,
    in_hidden: Names,
    beside: BTreeMap<String, Names>,
    holding: BTreeMap<String, Role>,
}

/// What a folder is, and which folder at or above it made it so.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub role: Role,
    /// The length of that folder's path.
    pub decided_at: usize,
    in_source_root: bool,
}

pub struct Folders<'a> {
    pub root: &'a Path,
    /// Whether the user's own ignore files count.
    pub is_personal: bool,
    table: Table,
    configured: BTreeMap<String, Role>,
    /// Roles that rest on evidence, not on a name.
    proven: BTreeMap<String, Role>,
    places: RwLock<FxHashMap<String, Place>>,
}

impl<'a> Folders<'a> {
    /// Also says which of the configured roles' patterns match no folder.
    pub fn new(root: &'a Path, settings: &config::Scan) -> (Self, Vec<Finding>) {
        let table = toml::from_str(include_str!("../../catalog/folders.toml")).unwrap_or_default();
        let mut own = Self {
            root,
            is_personal: !settings.is_impersonal,
            table,
            configured: BTreeMap::new(),
            proven: BTreeMap::new(),
            places: RwLock::default(),
        };
        let mut findings = Vec::new();
        for (pattern, &role) in &settings.roles {
            let folders = own.expand(pattern);
            let message =
                "`scan.roles` names this folder, which is not there; correct the path or remove it";
            findings.extend(
                folders
                    .is_empty()
                    .then(|| Finding::new(Code::BadValue, pattern, message)),
            );
            own.configured
                .extend(folders.into_iter().map(|folder| (folder, role)));
        }
        (own, findings)
    }

    pub fn place(&self, folder: &str) -> Place {
        if folder.is_empty() {
            return Place {
                role: Role::Product,
                decided_at: 0,
                in_source_root: false,
            };
        }
        if let Some(place) = self
            .places
            .read()
            .ok()
            .and_then(|places| places.get(folder).copied())
        {
            return place;
        }
        let above = self.place(parent(folder));
        let name = file_name(folder).to_lowercase();
        let settled = self
            .configured
            .get(folder)
            .or(self.proven.get(folder))
            .copied();
        // A name can only lower the trust in a folder: docs/tests is still documentation.
        let guessed = || {
            self.guess(folder, &name, above)
                .filter(|&role| role > above.role && above.role.is_walked())
        };
        let in_source_root = above.in_source_root
            || (self.table.source_roots.contains(&name)
                && parent(folder).split('/').any(|part| part == "src"));
        let place = match settled.or_else(guessed) {
            Some(role) => Place {
                role,
                decided_at: folder.len(),
                in_source_root,
            },
            None => Place {
                in_source_root,
                ..above
            },
        };
        if let Ok(mut places) = self.places.write() {
            places.insert(folder.to_owned(), place);
        }
        place
    }

    fn guess(&self, folder: &str, name: &str, above: Place) -> Option<Role> {
        if above.in_source_root {
            return None;
        }
        let named = |names: &Names| {
            names
                .iter()
                .rev()
                .find(|(_, names)| names.iter().any(|pattern| wildcard(pattern, name)))
                .map(|(role, _)| *role)
        };
        let beside = self.table.beside.iter().find_map(|(file, names)| {
            named(names).filter(|_| self.root.join(parent(folder)).join(file).exists())
        });
        let tables = [
            (&self.table.at_top, parent(folder).is_empty()),
            (&self.table.in_tests, above.role == Role::Tests),
            (
                &self.table.in_hidden,
                file_name(parent(folder)).starts_with('.'),
            ),
            (&self.table.names, true),
        ];
        beside.or_else(|| {
            tables
                .into_iter()
                .filter(|(_, applies)| *applies)
                .find_map(|(names, _)| named(names))
        })
    }

    pub fn role_of_file(&self, file: &str) -> Role {
        self.place(parent(file)).role
    }

    pub fn is_product(&self, file: &str) -> bool {
        self.role_of_file(file) == Role::Product
    }

    /// Version control's folders, and caches.
    pub fn is_unreported(&self, name: &str) -> bool {
        self.table
            .unreported
            .iter()
            .any(|unreported| unreported.eq_ignore_ascii_case(name))
    }

    /// Whether the walk must go in, for the folder's own sake or for one below it.
    pub fn is_entered(&self, folder: &str) -> bool {
        let mut settled = self.configured.iter().chain(&self.proven);
        self.place(folder).role.is_walked()
            || settled.any(|(below, role)| role.is_walked() && is_within(below, folder))
    }

    /// The role of the folder that holds a file of this name, if the name gives it away.
    pub fn given_away_by(&self, file: &str) -> Option<Role> {
        self.table
            .holding
            .get(file_name(file))
            .copied()
            .filter(|_| !parent(file).is_empty())
    }

    pub fn prove(&mut self, folder: &str, role: Role) {
        self.proven.insert(folder.to_owned(), role);
        self.places = RwLock::default();
    }

    /// Makes workspace members product, whatever their own names suggest.
    ///
    /// `examples` at the top, and a collection such as `examples/*`, are the exceptions: they are declared
    /// by what they are for. Those names stand, unless the repository has no source anywhere else.
    pub fn declare(&mut self, members: Vec<Member>, has_other_source: bool) {
        let mut doubted = BTreeSet::new();
        let (excluded, members): (Vec<_>, Vec<_>) =
            members.into_iter().partition(|member| member.is_exclusion);
        for member in members {
            let is_collection = member.pattern.contains('*');
            for folder in self.expand(&member.pattern) {
                let place = self.place(&folder);
                let is_own_name =
                    place.decided_at == folder.len() && file_name(&folder) != "node_modules";
                let is_sample =
                    place.role < Role::Vendored && (!is_collection || !has_other_source);
                let is_excluded = excluded
                    .iter()
                    .any(|other| wildcard(&other.pattern, &folder));
                let is_guess = !matches!(place.role, Role::Product | Role::Tests | Role::Runner);
                let is_conventional = has_other_source && self.table.conventional.contains(&folder);
                if is_guess
                    && (is_own_name || is_sample)
                    && !is_conventional
                    && !is_excluded
                    && self.root.join(&folder).join(member.manifest).exists()
                {
                    doubted.insert(folder);
                }
            }
        }
        doubted
            .iter()
            .for_each(|folder| self.prove(folder, Role::Product));
    }

    /// The real folders that match a pattern. `**` counts as one level.
    fn expand(&self, pattern: &str) -> Vec<String> {
        pattern
            .split('/')
            .fold(vec![String::new()], |folders, part| {
                let below = |folder: &String| -> Vec<String> {
                    let path = self.root.join(folder);
                    let names = if part.contains('*') {
                        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                        let folders = entries
                            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                        folders
                            .filter_map(|entry| entry.file_name().into_string().ok())
                            .collect()
                    } else {
                        Vec::from_iter(
                            path.join(part)
                                .symlink_metadata()
                                .is_ok_and(|entry| entry.is_dir())
                                .then(|| part.to_owned()),
                        )
                    };
                    names
                        .iter()
                        .filter(|name| wildcard(part, name))
                        .filter_map(|name| super::join(folder, name))
                        .collect()
                };
                folders.iter().flat_map(below).collect()
            })
    }

    /// Makes a site of its own documentation, given a `file` that shows `technology`.
    pub fn note_generator(&mut self, technology: &str, file: &str) {
        if !self
            .table
            .site_generators
            .iter()
            .any(|generator| generator == technology)
        {
            return;
        }
        let mut above = std::iter::successors(Some(parent(file)), |folder| Some(parent(folder)));
        let is_site = |folder: &str| {
            let name = file_name(folder).to_lowercase();
            let docs = self.table.names.get(&Role::Docs).into_iter().flatten();
            !folder.is_empty()
                && self
                    .table
                    .sites
                    .iter()
                    .chain(docs)
                    .any(|pattern| wildcard(pattern, &name))
        };
        // The generator's config may lie a level or two down, as in docs/.vitepress/.
        let site = above.by_ref().take(3).find(|folder| is_site(folder));
        if let Some(site) = site.filter(|site| self.place(site).role == Role::Product) {
            self.prove(site, Role::Docs);
        }
    }

    /// The outermost folders that were not believed, among those `unwalked` and those of `files`.
    pub fn report(&self, unwalked: Vec<String>, files: &[String]) -> Vec<SetAside> {
        let mut walked: Vec<&str> = files.iter().map(|file| parent(file)).collect();
        walked.dedup();
        let decided = walked
            .into_iter()
            .chain(unwalked.iter().map(String::as_str))
            .filter_map(|folder| {
                let place = self.place(folder);
                let path = folder.get(..place.decided_at)?;
                let is_outermost = self.place(parent(path)).role.reported().is_none();
                Some(SetAside {
                    role: place.role.reported().filter(|_| is_outermost)?,
                    path: path.to_owned(),
                })
            });
        decided.collect::<BTreeSet<_>>().into_iter().collect()
    }
}
