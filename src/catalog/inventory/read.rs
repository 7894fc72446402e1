//! Reads the helpers of every root, and makes one item of each, however many roots reach it.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::card::{self, Card};
use super::discover::{self, File};
use super::file::declares_itself;
use super::ids::assign_ids;
use super::item::{Installation, Item};
use super::manual;
use super::roots::{Holds, Root, Scope};
use super::server::ConfiguredServer;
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
}

/// Two sightings with the same key are of one helper.
#[derive(PartialEq, Eq, Hash)]
enum HelperKey {
    File(Identity),
    /// Boxed, so that the keys of ten thousand files stay small.
    Server(Box<ServerKey>),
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

/// Every helper below `roots`, which are in order of precedence. `repo` is canonical.
pub fn read(
    roots: Vec<Root>,
    repo: &Path,
    cache: &Cache,
    technologies: &Technologies,
    findings: &mut Vec<Finding>,
) -> Vec<Item> {
    let reader = Reader {
        repo,
        cache,
        technologies,
    };
    let all_contents: Vec<RootContents> = roots
        .into_par_iter()
        .map(|root| reader.read_root(root))
        .collect();

    let mut items: Vec<Item> = Vec::new();
    let mut positions: FxHashMap<HelperKey, usize> = FxHashMap::default();
    for contents in all_contents {
        findings.extend(contents.findings);
        items.reserve(contents.sightings.len());
        positions.reserve(contents.sightings.len());
        for Sighting {
            key,
            path,
            card,
            server,
        } in contents.sightings
        {
            let root = Arc::clone(&contents.root);
            let position = match positions.entry(key) {
                Entry::Occupied(position) => {
                    let position = *position.get();
                    items[position].installation.elsewhere.push((root, path));
                    position
                }
                Entry::Vacant(position) => {
                    position.insert(items.len());
                    items.push(Item {
                        id: HelperId::default(),
                        kind: root.holds.kind(),
                        card,
                        installation: Installation::new(path, root),
                    });
                    items.len() - 1
                }
            };
            if let Some(server) = server {
                let configured = ConfiguredServer::new(*server, Arc::clone(&contents.root));
                items[position].installation.servers.push(configured);
            }
        }
    }
    assign_ids(&mut items, findings);
    items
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
            Holds::Skills | Holds::Commands | Holds::Agents => {
                self.read_files(&root, &mut findings)
            }
        };
        RootContents {
            root: Arc::new(root),
            sightings,
            findings,
        }
    }

    fn read_files(&self, root: &Root, findings: &mut Vec<Finding>) -> Vec<Sighting> {
        let readings = self.cache.files(
            (&root.path, &root.holds),
            || self.allowed_files(root, findings),
            |path| card::read(path, &root.holds, self.technologies),
        );
        let mut sightings = Vec::with_capacity(readings.len());
        for (file, reading) in readings {
            if let Some(finding) = reading.finding {
                findings.push(*finding);
            }
            if let Some(card) = reading.card {
                sightings.push(Sighting {
                    key: HelperKey::File(file.identity),
                    path: file.path,
                    card,
                    server: None,
                });
            }
        }
        if root.holds == Holds::Skills {
            let main_files: Vec<&Path> = sightings.iter().map(|seen| &*seen.path).collect();
            for position in manual::marked(&root.path, &main_files, self.cache, findings) {
                sightings[position].card.activation.is_manual = true;
            }
        }
        sightings
    }

    /// The root's files. A repository may link to a helper outside itself, but not to any other
    /// file, whose text would then be served.
    fn allowed_files(&self, root: &Root, findings: &mut Vec<Finding>) -> Vec<File> {
        let files = discover::files(root, findings);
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
        let mut sightings = Vec::new();
        for server in servers::read(&root.path, key, self.repo, findings) {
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
            });
        }
        sightings
    }
}
