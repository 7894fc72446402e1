//! Gives each folder a role, which decides how far its files are believed.
//!
//! A role that the config sets outranks one that evidence proves, which outranks one that git's
//! files declare, which outranks a guess from the folder's name. A folder with none of these has
//! the role of the folder above it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{PoisonError, RwLock};

use globset::GlobSet;
use rustc_hash::FxHashMap;

use super::folder_patterns;
use super::folder_table::TABLE;
use super::paths::{file_name, is_within, join, parent};
use super::profile::SetAside;
use super::root::Root;
use crate::config;
use crate::config::role::Role;
use crate::support::finding::{Code, Finding};
use crate::support::ids::TechId;

/// How many folders above a site generator's config may be its site. The config may lie a level or
/// two down, as in `docs/.vitepress/`.
const SITE_LEVELS: usize = 3;

/// A folder's role, and which folder at or above it decided that role.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub role: Role,
    /// The length of the deciding folder's path.
    pub decided_at: usize,
    /// The folder is at or below one such as `src/main/java`, where names say nothing of roles.
    in_source_root: bool,
}

impl Place {
    const ROOT: Self = Self {
        role: Role::Product,
        decided_at: 0,
        in_source_root: false,
    };
}

/// The roles of a repository's folders.
pub struct Folders<'a> {
    pub root: &'a Root<'a>,
    /// Whether the user's own ignore files count.
    pub is_personal: bool,
    configured: BTreeMap<String, Role>,
    /// Roles that rest on evidence, not on a name.
    proven: BTreeMap<String, Role>,
    /// Roles that `.gitmodules` and `.gitattributes` give.
    declared: BTreeMap<String, Role>,
    /// The same for patterns, which are matched as the walk goes.
    declared_patterns: Vec<(GlobSet, Role)>,
    /// The single files that `.gitattributes` says are not the project's own.
    foreign_files: Vec<GlobSet>,
    /// The places worked out so far, shared by the threads of the walk.
    cache: RwLock<FxHashMap<String, Place>>,
}

impl<'a> Folders<'a> {
    /// Also returns a finding for each pattern in `scan.roles` that matches no folder.
    pub fn new(root: &'a Root<'a>, settings: &config::Scan) -> (Self, Vec<Finding>) {
        let mut configured = BTreeMap::new();
        let mut findings = Vec::new();
        for (pattern, &role) in &settings.roles {
            let matching = folder_patterns::expand(root, pattern, "");
            if matching.is_empty() {
                let message = "`scan.roles` names this folder, which is not there; \
                               correct the path or remove it";
                findings.push(Finding::new(Code::BadValue, pattern, message));
            }
            configured.extend(matching.into_iter().map(|folder| (folder, role)));
        }
        let folders = Self {
            root,
            is_personal: !settings.shared_ignores_only,
            configured,
            proven: BTreeMap::new(),
            declared: BTreeMap::new(),
            declared_patterns: Vec::new(),
            foreign_files: Vec::new(),
            cache: RwLock::default(),
        };
        (folders, findings)
    }

    pub fn place(&self, folder: &str) -> Place {
        if folder.is_empty() {
            return Place::ROOT;
        }
        if let Some(place) = self.cached_place(folder) {
            return place;
        }
        let place = self.decide_place(folder);
        let mut cache = self.cache.write().unwrap_or_else(PoisonError::into_inner);
        cache.insert(folder.to_owned(), place);
        place
    }

    fn cached_place(&self, folder: &str) -> Option<Place> {
        let cache = self.cache.read().unwrap_or_else(PoisonError::into_inner);
        cache.get(folder).copied()
    }

    fn decide_place(&self, folder: &str) -> Place {
        let above = self.place(parent(folder));
        let name = file_name(folder).to_lowercase();
        let is_source_root = TABLE.source_roots.contains(&name)
            && parent(folder).split('/').any(|part| part == "src");
        let mut place = Place {
            in_source_root: above.in_source_root || is_source_root,
            ..above
        };
        let known = self.known_role(folder);
        if let Some(role) = known.or_else(|| self.guess(folder, &name, above)) {
            place.role = role;
            place.decided_at = folder.len();
        }
        if known.is_none()
            && place.role <= Role::Tooling
            && let Some(role) = self.role_by_pattern(folder)
        {
            place.role = role;
            place.decided_at = folder.len();
        }
        place
    }

    /// The role that the config, evidence or one of git's files gives this very folder.
    fn known_role(&self, folder: &str) -> Option<Role> {
        [&self.configured, &self.proven, &self.declared]
            .into_iter()
            .find_map(|roles| roles.get(folder).copied())
    }

    fn role_by_pattern(&self, folder: &str) -> Option<Role> {
        let mut patterns = self.declared_patterns.iter();
        let (_, role) = patterns.find(|(paths, _)| paths.is_match(folder))?;
        Some(*role)
    }

    /// The role that a folder gets from its lowercase `name`, if that changes the role from above.
    fn guess(&self, folder: &str, name: &str, above: Place) -> Option<Role> {
        if above.in_source_root || !above.role.is_walked() {
            return None;
        }
        let role = self.suggested_role(name, parent(folder), above.role)?;
        // A name can only lower the trust in a folder: `docs/tests` is still documentation.
        (role > above.role).then_some(role)
    }

    /// The role that `name` suggests for a folder in `outer`. The most specific table decides.
    fn suggested_role(&self, name: &str, outer: &str, outer_role: Role) -> Option<Role> {
        for (file, names) in &TABLE.beside {
            if let Some(role) = names.role_of(name)
                && join(outer, file).is_some_and(|path| self.root.exists(&path))
            {
                return Some(role);
            }
        }
        if outer.is_empty()
            && let Some(role) = TABLE.at_top.role_of(name)
        {
            return Some(role);
        }
        if outer_role == Role::Tests
            && let Some(role) = TABLE.in_tests.role_of(name)
        {
            return Some(role);
        }
        if file_name(outer).starts_with('.')
            && let Some(role) = TABLE.in_hidden.role_of(name)
        {
            return Some(role);
        }
        TABLE.names.role_of(name)
    }

    pub fn role_of_file(&self, file: &str) -> Role {
        self.place(parent(file)).role
    }

    pub fn is_product(&self, file: &str) -> bool {
        self.role_of_file(file) == Role::Product
    }

    /// Whether the walk must go in, for the folder's own sake or for one below it.
    pub fn is_entered(&self, folder: &str) -> bool {
        let mut known = self
            .configured
            .iter()
            .chain(&self.proven)
            .chain(&self.declared);
        self.place(folder).role.is_walked()
            || known.any(|(below, role)| role.is_walked() && is_within(below, folder))
    }

    /// Gives `folder` a role that evidence shows, whatever its name suggests.
    pub fn prove(&mut self, folder: &str, role: Role) {
        self.proven.insert(folder.to_owned(), role);
        self.cache = RwLock::default();
    }

    /// Gives `folder` the role that one of git's files declares.
    pub fn declare(&mut self, folder: &str, role: Role) {
        self.declared.insert(folder.to_owned(), role);
        self.cache = RwLock::default();
    }

    /// Gives `role` to each folder of the product or its tooling that `paths` match.
    pub fn declare_matching(&mut self, paths: GlobSet, role: Role) {
        self.declared_patterns.push((paths, role));
        self.cache = RwLock::default();
    }

    /// Whether `folder` owes its role to a path that one of git's files spells out.
    pub fn is_declared(&self, folder: &str) -> bool {
        let deciding = folder.get(..self.place(folder).decided_at);
        deciding.is_some_and(|deciding| self.declared.contains_key(deciding))
    }

    pub fn declare_foreign_files(&mut self, paths: GlobSet) {
        self.foreign_files.push(paths);
    }

    /// Whether `file` is someone else's or a tool's, although its folder is not.
    pub fn is_foreign_file(&self, file: &str) -> bool {
        self.foreign_files.iter().any(|paths| paths.is_match(file))
    }

    /// Gives a role to each folder, the root aside, that holds a file such as `pyvenv.cfg`.
    pub fn note_telltale_files(&mut self, files: &[String]) {
        for file in files {
            if let Some(&role) = TABLE.holding.get(file_name(file))
                && !parent(file).is_empty()
            {
                self.prove(parent(file), role);
            }
        }
    }

    /// Makes the site around `file` documentation, if the `technology` that the file shows is a
    /// site generator.
    pub fn note_generator(&mut self, technology: &TechId, file: &str) {
        if TABLE.site_generators.contains(technology)
            && let Some(site) = enclosing_site(file)
            && self.place(site).role == Role::Product
        {
            self.prove(site, Role::Docs);
        }
    }

    /// The outermost folders that were not believed, at or above the `skipped` folders and the
    /// `files` that were listed.
    pub fn set_aside(&self, skipped: &[String], files: &[String]) -> Vec<SetAside> {
        let mut folders: Vec<&str> = files.iter().map(|file| parent(file)).collect();
        folders.dedup();
        folders.extend(skipped.iter().map(String::as_str));
        let set_aside: BTreeSet<SetAside> = folders
            .into_iter()
            .filter_map(|folder| self.outermost_set_aside(folder))
            .collect();
        set_aside.into_iter().collect()
    }

    /// The `packages`, and the folders in which the walk skipped a coding agent's own, as it does
    /// `web/.agents/skills`. Those of samples, fixtures and vendored code are left out.
    pub fn inner(&self, packages: &BTreeSet<String>, skipped: &[String]) -> BTreeSet<String> {
        let owners = skipped
            .iter()
            .map(|folder| parent(folder))
            .filter(|folder| file_name(folder).starts_with('.'))
            .map(parent);
        let candidates = packages.iter().map(String::as_str).chain(owners);
        candidates
            .filter(|folder| !folder.is_empty() && self.is_own(folder))
            .map(str::to_owned)
            .collect()
    }

    /// A project inside a folder of tests or of documentation is there to be tested or shown.
    pub fn is_own(&self, folder: &str) -> bool {
        let place = self.place(folder);
        match place.role {
            Role::Product | Role::Tooling => true,
            Role::Tests | Role::Docs | Role::Runner => place.decided_at == folder.len(),
            Role::Example | Role::Fixture | Role::Template | Role::Vendored | Role::Generated => {
                false
            }
        }
    }

    /// The folder that sets `folder` aside, unless that one lies in another that is set aside.
    fn outermost_set_aside(&self, folder: &str) -> Option<SetAside> {
        let place = self.place(folder);
        let role = place.role.reported()?;
        let path = folder.get(..place.decided_at)?;
        if self.place(parent(path)).role.reported().is_some() {
            return None;
        }
        Some(SetAside {
            path: path.to_owned(),
            role,
        })
    }
}

/// The nearest folder above `file` that is named like a documentation site.
fn enclosing_site(file: &str) -> Option<&str> {
    let mut folder = file;
    for _ in 0..SITE_LEVELS {
        folder = parent(folder);
        if !folder.is_empty() && TABLE.may_be_site(&file_name(folder).to_lowercase()) {
            return Some(folder);
        }
    }
    None
}
