//! Reads the helpers of every root, and makes one item of each, however many roots reach it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::card::{self, Card};
use super::dependencies::{self, Contents};
use super::dependency::Dependency;
use super::discover::{self, File};
use super::file::declares_itself;
use super::ids::assign_ids;
use super::item::{Installation, Item};
use super::manual;
use super::root::{Holds, Root, Scope};
use super::server::ConfiguredServer;
use crate::hosts::plugins::Part;
use crate::hosts::servers::{self, Server};
use crate::support::cache::Cache;
use crate::support::disk::{self, Identity};
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::technology::Technologies;

/// One root's view of a helper.
struct Sighting {
    key: HelperKey,
    path: PathBuf,
    card: Box<Card>,
    server: Option<Box<Server>>,
    /// Why the gate holds it back, if it is a dependency's skill.
    objection: Option<String>,
}

/// Two sightings with the same key are of one helper.
#[derive(PartialEq, Eq, Hash)]
enum HelperKey {
    File(Identity),
    /// Boxed, so that the keys of ten thousand files stay small.
    Server(Box<ServerKey>),
    /// Its `name@marketplace`, by which one plugin in several hosts is one helper.
    Plugin(Box<str>),
}

#[derive(PartialEq, Eq, Hash)]
struct ServerKey {
    plugin: Option<String>,
    name: String,
    launch_identity: Option<String>,
}

struct RootContents {
    root: Arc<Root>,
    sightings: Vec<Sighting>,
    findings: Vec<Finding>,
}

/// What some roots hold, in their order of precedence.
pub struct Sightings(Vec<RootContents>);

/// Reads `roots`, which are in order of precedence. `repo` is canonical.
pub fn read(
    roots: Vec<Root>,
    repo: &Path,
    cache: &Cache,
    technologies: &Technologies,
) -> Sightings {
    let reader = Reader {
        repo,
        cache,
        technologies,
    };
    Sightings(
        roots
            .into_par_iter()
            .map(|root| reader.read_root(root))
            .collect(),
    )
}

impl Sightings {
    /// Adds what roots of lower precedence hold.
    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// One item for each helper.
    pub fn into_items(self, findings: &mut Vec<Finding>) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let mut positions: FxHashMap<HelperKey, usize> = FxHashMap::default();
        let mut partly_read = Vec::new();
        for contents in self.0 {
            if let Some(plugin) = &contents.root.plugin
                && contents
                    .findings
                    .iter()
                    .any(|finding| finding.code != Code::NoDescription)
            {
                partly_read.push(HelperKey::Plugin(plugin.key().into()));
            }
            findings.extend(contents.findings);
            items.reserve(contents.sightings.len());
            positions.reserve(contents.sightings.len());
            for sighting in contents.sightings {
                add(sighting, &contents.root, &mut items, &mut positions);
            }
        }
        for position in partly_read.iter().filter_map(|key| positions.get(key)) {
            items[*position].installation.has_unread_parts = true;
        }
        assign_ids(&mut items, findings);
        items
    }
}

/// Makes an item of a helper's first sighting, and notes any other on that item.
fn add(
    sighting: Sighting,
    root: &Arc<Root>,
    items: &mut Vec<Item>,
    positions: &mut FxHashMap<HelperKey, usize>,
) {
    let position = *positions.entry(sighting.key).or_insert(items.len());
    match items.get_mut(position) {
        Some(item) => item
            .installation
            .elsewhere
            .push((Arc::clone(root), sighting.path)),
        None => items.push(Item {
            id: HelperId::default(),
            kind: root.holds.kind(),
            card: sighting.card,
            installation: Installation::new(sighting.path, Arc::clone(root)),
        }),
    }
    if sighting.objection.is_some() {
        items[position].installation.objection = sighting.objection;
    }
    if let Some(server) = sighting.server {
        let configured = ConfiguredServer::new(*server, Arc::clone(root));
        items[position].installation.servers.push(configured);
    }
}

struct Reader<'a> {
    repo: &'a Path,
    cache: &'a Cache,
    technologies: &'a Technologies,
}

impl Reader<'_> {
    fn read_root(&self, root: Root) -> RootContents {
        let mut findings = Vec::new();
        let sightings = match &root.holds {
            Holds::Servers(key) => self.read_servers(&root, key, &mut findings),
            Holds::DeclaredServers => self.read_declared_servers(&root, &mut findings),
            Holds::Plugin => Vec::from_iter(plugin_sighting(&root)),
            Holds::Skills | Holds::Commands | Holds::Agents => match root.dependency() {
                Some(dependency) => self.read_dependency(&root, dependency, &mut findings),
                None => self.read_files(
                    &root,
                    |findings| discover::files(&root, findings),
                    &mut findings,
                ),
            },
        };
        RootContents {
            root: Arc::new(root),
            sightings,
            findings,
        }
    }

    fn read_dependency(
        &self,
        root: &Root,
        dependency: &Dependency,
        findings: &mut Vec<Finding>,
    ) -> Vec<Sighting> {
        let contents = Contents::list(&root.path, findings);
        let mut objections = contents.objections(self.cache);
        let mut sightings = self.read_files(root, |_| contents.skills, findings);
        let paths: Vec<PathBuf> = sightings.iter().map(|seen| seen.path.clone()).collect();
        for seen in &mut sightings {
            dependencies::tie_to_package(&mut seen.card, &seen.path, dependency, &paths);
            seen.objection = objections.remove(&seen.path);
        }
        sightings
    }

    /// `list` gives the main files below the root.
    fn read_files(
        &self,
        root: &Root,
        list: impl FnOnce(&mut Vec<Finding>) -> Vec<File> + Send,
        findings: &mut Vec<Finding>,
    ) -> Vec<Sighting> {
        let readings = self.cache.files(
            (&root.path, &root.holds),
            || self.allowed_files(root, list(findings), findings),
            |path| card::read(path, &root.holds, self.technologies),
        );
        let mut sightings = Vec::with_capacity(readings.len());
        let mut mark_files = Vec::new();
        for (file, reading) in readings {
            let reading = match reading {
                Ok(reading) => reading,
                Err(finding) => {
                    findings.push(*finding);
                    continue;
                }
            };
            if let Some(finding) = reading.finding {
                findings.push(*finding);
            }
            if let Some(card) = reading.card {
                for mark_file in file.mark_files {
                    mark_files.push((sightings.len(), mark_file));
                }
                sightings.push(Sighting {
                    key: HelperKey::File(file.identity),
                    path: file.path,
                    card,
                    server: None,
                    objection: None,
                });
            }
        }
        if !mark_files.is_empty() {
            for position in manual::marked(&root.path, &mark_files, self.cache, findings) {
                sightings[position].card.activation.is_manual = true;
            }
        }
        sightings
    }

    /// Those of `files` that may be read. A repository may link to a helper outside itself, but not
    /// to any other file, whose text would then be served.
    fn allowed_files(
        &self,
        root: &Root,
        files: Vec<File>,
        findings: &mut Vec<Finding>,
    ) -> Vec<File> {
        if root.scope != Scope::Project {
            return files;
        }
        let mut allowed = Vec::with_capacity(files.len());
        for file in files {
            if disk::escapes(self.repo, &file.path) && !declares_itself(&file.path) {
                let message = "not read: it links out of the repository, \
                               to a file with no name and description";
                findings.push(Finding::new(Code::OutsideRepository, &file.path, message));
            } else {
                allowed.push(file);
            }
        }
        allowed
    }

    /// The servers under `key` in the config file that is this root.
    fn read_servers(&self, root: &Root, key: &str, findings: &mut Vec<Finding>) -> Vec<Sighting> {
        if root.scope == Scope::Project && disk::escapes(self.repo, &root.path) {
            findings.push(Finding::outside(&root.path));
            return Vec::new();
        }
        self.server_sightings(root, servers::read(&root.path, key, self.repo, findings))
    }

    fn read_declared_servers(&self, root: &Root, findings: &mut Vec<Finding>) -> Vec<Sighting> {
        let mut declared = Vec::new();
        for (path, part) in root.plugin.iter().flat_map(|plugin| &plugin.contents.parts) {
            if let Part::DeclaredServers(table) = part
                && *path == root.path
            {
                declared.extend(servers::declared(table, path, findings));
            }
        }
        self.server_sightings(root, declared)
    }

    fn server_sightings(&self, root: &Root, servers: Vec<Server>) -> Vec<Sighting> {
        let mut sightings = Vec::new();
        for server in servers {
            let key = ServerKey {
                plugin: root.plugin.as_ref().map(|plugin| plugin.name.clone()),
                name: server.name.clone(),
                launch_identity: server.identity.clone(),
            };
            sightings.push(Sighting {
                key: HelperKey::Server(Box::new(key)),
                path: root.path.clone(),
                card: Box::new(Card::of_server(&server, self.technologies)),
                server: Some(Box::new(server)),
                objection: None,
            });
        }
        sightings
    }
}

fn plugin_sighting(root: &Root) -> Option<Sighting> {
    let plugin = root.plugin.as_ref()?;
    Some(Sighting {
        key: HelperKey::Plugin(plugin.key().into()),
        path: root.path.clone(),
        card: Box::new(Card::of_plugin(plugin)),
        server: None,
        objection: None,
    })
}
