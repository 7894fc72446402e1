//! What is installed: skills, subagents and MCP servers, wherever a host or the user keeps them.

mod bundle;
mod card;
mod discover;
mod infer;
mod roots;

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::bundle::Bundle;
pub use self::card::{Card, instructions, name_on_disk, split};
pub use self::roots::{Holds, Root, Scope, roots};
use crate::helper::Kind;
use crate::hosts::{Host, servers};
use crate::support::cache::Cache;
use crate::support::disk::{self, Identity};
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::text;
use crate::technology::Technologies;

pub struct Item {
    pub id: HelperId,
    pub kind: Kind,
    pub card: Box<Card>,
    pub installation: Installation,
}

/// Where a helper is installed.
#[derive(Clone)]
pub struct Installation {
    /// The file, as its root reaches it.
    pub path: PathBuf,
    pub root: Arc<Root>,
    /// The other ways to the same file, through links, or the other configs that name the same server.
    pub elsewhere: Vec<(Arc<Root>, PathBuf)>,
    /// The id of the copy that has this one's name and comes first.
    pub shadowed_by: Option<HelperId>,
    /// That copy is in another root, and so takes this one's place. Within one root they are two skills.
    pub is_replaced: bool,
    /// The rules of the gate that it set off when it was installed.
    pub findings: Vec<String>,
}

impl Installation {
    pub fn paths(&self) -> impl Iterator<Item = (&Root, &Path)> {
        let others = self
            .elsewhere
            .iter()
            .map(|(root, path)| (&**root, path.as_path()));
        std::iter::once((&*self.root, self.path.as_path())).chain(others)
    }

    /// A plugin or the host itself put it there, and will replace it.
    pub fn is_managed(&self) -> bool {
        self.root.plugin.is_some() || self.is_built_in()
    }

    /// Codex unpacks its own skills among the user's.
    pub fn is_built_in(&self) -> bool {
        self.path.starts_with(self.root.path.join(".system"))
    }

    pub fn hosts(&self) -> Vec<Host> {
        let mut hosts: Vec<Host> = self
            .paths()
            .flat_map(|(root, _)| root.hosts.iter().copied())
            .collect();
        hosts.sort();
        hosts.dedup();
        hosts
    }
}

/// What makes two entries one helper.
#[derive(PartialEq, Eq, Hash)]
enum Sameness {
    File(Identity),
    /// Its plugin, its name and its launch identity.
    Server(Box<[Option<String>; 3]>),
}

/// Every helper below `roots`, which are in order of precedence. `repo` is canonical.
pub fn read(
    roots: Vec<Root>,
    repo: &Path,
    cache: &Cache,
    technologies: &Technologies,
    findings: &mut Vec<Finding>,
) -> Vec<Item> {
    let read_root = |root: Root| {
        let mut findings = Vec::new();
        let found = match &root.holds {
            Holds::Servers(key) => read_servers(&root, key, repo, technologies, &mut findings),
            _ => read_files(&root, repo, cache, technologies, &mut findings),
        };
        (Arc::new(root), found, findings)
    };
    let mut items: Vec<Item> = Vec::new();
    let mut seen: FxHashMap<Sameness, usize> = FxHashMap::default();
    for (root, found, faults) in roots.into_par_iter().map(read_root).collect::<Vec<_>>() {
        findings.extend(faults);
        items.reserve(found.len());
        seen.reserve(found.len());
        for (sameness, path, card) in found {
            match seen.entry(sameness) {
                Entry::Occupied(first) => items[*first.get()]
                    .installation
                    .elsewhere
                    .push((root.clone(), path)),
                Entry::Vacant(vacant) => {
                    vacant.insert(items.len());
                    let installation = Installation {
                        path,
                        root: root.clone(),
                        elsewhere: Vec::new(),
                        shadowed_by: None,
                        is_replaced: false,
                        findings: Vec::new(),
                    };
                    items.push(Item {
                        id: HelperId::default(),
                        kind: root.holds.kind(),
                        card,
                        installation,
                    });
                }
            }
        }
    }
    assign_ids(&mut items, findings);
    items
}

type Found = Vec<(Sameness, PathBuf, Box<Card>)>;

fn read_files(
    root: &Root,
    repo: &Path,
    cache: &Cache,
    technologies: &Technologies,
    findings: &mut Vec<Finding>,
) -> Found {
    let list = || {
        let mut files = discover::files(root, findings);
        files.retain(|file| {
            let is_fit = root.scope != Scope::Project
                || !disk::escapes(repo, &file.path)
                || card::declares_itself(&file.path);
            let message =
                "not read: it links out of the repository, to a file with no name and description";
            findings.extend(
                (!is_fit).then(|| Finding::new(Code::OutsideRepository, &file.path, message)),
            );
            is_fit
        });
        files
    };
    let cards = cache.files((&root.path, &root.holds), list, |path| {
        let (card, fault) = card::read(path, &root.holds, technologies);
        (card.map(Box::new), fault.map(Box::new))
    });
    let mut found = Vec::with_capacity(cards.len());
    for (file, (card, fault)) in cards {
        findings.extend(fault.map(|fault| *fault));
        found.extend(card.map(|card| (Sameness::File(file.identity), file.path, card)));
    }
    found
}

fn read_servers(
    root: &Root,
    key: &str,
    repo: &Path,
    technologies: &Technologies,
    findings: &mut Vec<Finding>,
) -> Found {
    if root.scope == Scope::Project && disk::escapes(repo, &root.path) {
        findings.push(Finding::outside(&root.path));
        return Vec::new();
    }
    let found = servers::read(&root.path, key, repo, findings)
        .into_iter()
        .map(|server| {
            let plugin = root.plugin.as_ref().map(|plugin| plugin.name.clone());
            let sameness = Sameness::Server(Box::new([
                plugin,
                Some(server.name.clone()),
                server.identity.clone(),
            ]));
            (
                sameness,
                root.path.clone(),
                Box::new(Card::of_server(server, technologies)),
            )
        });
    found.collect()
}

/// The first copy of a name gets the plain id; any other is told apart by its folder or its root.
fn assign_ids(items: &mut [Item], findings: &mut Vec<Finding>) {
    let plain = |item: &Item| match &item.installation.root.plugin {
        Some(plugin) => item
            .kind
            .id(&format!("{}:{}", text::slug(&plugin.name), item.card.slug)),
        None => item.kind.id(&item.card.slug),
    };
    let ids: Vec<HelperId> = items.par_iter().with_min_len(1000).map(plain).collect();
    let mut winners: FxHashMap<&str, usize> =
        FxHashMap::with_capacity_and_hasher(ids.len(), Default::default());
    let mut losers = Vec::new();
    for (index, id) in ids.iter().enumerate() {
        let winner = winners.entry(id).or_insert(index);
        if *winner != index {
            // Within one root, the copy in the folder of its own name is the original.
            let is_original = |item: &Item| own_name(item) == item.card.slug;
            let (first, this) = (&items[*winner], &items[index]);
            let takes_over = Arc::ptr_eq(&first.installation.root, &this.installation.root)
                && !is_original(first)
                && is_original(this);
            losers.push(if takes_over {
                std::mem::replace(winner, index)
            } else {
                index
            });
        }
    }
    losers.sort_unstable();
    let losers: Vec<(usize, usize)> = losers
        .into_iter()
        .map(|loser| (loser, winners[ids[loser].as_str()]))
        .collect();
    items
        .iter_mut()
        .zip(ids)
        .for_each(|(item, id)| item.id = id);

    let mut taken = FxHashSet::default();
    for (index, winner) in losers {
        let id = &items[winner].id.clone();
        let (item, first) = (&items[index], &items[winner]);
        let (own, root) = (own_name(item), &item.installation.root);
        let same_root = Arc::ptr_eq(root, &first.installation.root);
        let within = || {
            text::slug(
                &disk::relative(
                    &root.path,
                    item.installation.path.parent().unwrap_or(&root.path),
                )
                .unwrap_or_default(),
            )
        };
        let qualifier = if own != item.card.slug {
            own
        } else if same_root {
            within()
        } else {
            root.label.clone()
        };
        let mut choices = std::iter::once(format!("{id}@{qualifier}"))
            .chain((2..).map(|n| format!("{id}@{qualifier}-{n}")));
        // Copies for several hosts are usual, and only a concern once they have drifted apart.
        let is_same_format =
            item.installation.path.extension() == first.installation.path.extension();
        if !same_root
            && is_same_format
            && item.kind != Kind::Mcp
            && item.card.sha256 != first.card.sha256
        {
            let message = format!(
                "shadowed by {}, which has the same name and another text; hosts differ in which they load, so keep one",
                first.installation.path.display()
            );
            findings.push(Finding::new(
                Code::Shadowed,
                &item.installation.path,
                message,
            ));
        }
        items[index].id = choices
            .find(|choice| taken.insert(choice.clone()))
            .map(HelperId::new)
            .unwrap_or_default();
        items[index].installation.shadowed_by = Some(id.clone());
        items[index].installation.is_replaced = !same_root;
    }
}

/// The slug of the folder or file that holds a helper.
fn own_name(item: &Item) -> String {
    match item.installation.root.holds {
        Holds::Servers(_) => item.card.slug.clone(),
        _ => text::slug(&card::name_on_disk(&item.installation.path)),
    }
}
