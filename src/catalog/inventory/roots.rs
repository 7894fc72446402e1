//! Finds the folders and config files in which helpers are looked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::root::{Holds, Place, Root, Scope};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::plugins::{Part, Plugin, SERVERS_KEY};
use crate::hosts::{self, Host, listed_folders};
use crate::support::finding::Finding;
use crate::support::text;

/// A repository's folder of skills that no host looks in, and that only kitroute serves.
const HOSTLESS_SKILLS: &str = ".skills";

/// The roots that exist and count from the start of a session, in order of precedence.
pub fn roots(context: &Context, plugins: Vec<Plugin>, findings: &mut Vec<Finding>) -> Vec<Root> {
    let config = &context.settings.config;
    let mut roots = Roots::default();
    roots.add_known(context, usual_patterns());
    roots.add_configured(&config.skills_dirs, &Holds::Skills, &context.repo, findings);
    roots.add_configured(&config.agents_dirs, &Holds::Agents, &context.repo, findings);
    roots.add_known(context, further_patterns());
    for host in Host::all() {
        roots.add_listed(context, host, findings);
    }
    for plugin in plugins {
        roots.add_plugin(&Arc::new(plugin), context);
    }

    let Roots(mut roots) = roots;
    roots.sort_by_key(|root| root.scope);
    roots
}

/// The roots that these `folders` of the repository have for themselves. Those at or above the
/// working folder count from the start, and so are among `roots`.
pub fn package_roots(context: &Context, folders: &BTreeSet<String>) -> Vec<Root> {
    let mut patterns = Vec::new();
    for host in Host::all() {
        let texts = &host.table().more.package_skills;
        patterns.extend(Pattern::all(texts, &Holds::Skills, &Place::Further, host));
    }
    folders
        .par_iter()
        .filter(|folder| !Path::new(&context.focus).starts_with(folder))
        .flat_map_iter(|folder| roots_of_package(&context.repo, folder, &patterns))
        .collect()
}

fn roots_of_package(repo: &Path, folder: &str, patterns: &[Pattern]) -> Vec<Root> {
    let mut roots = Vec::new();
    for pattern in patterns {
        let path = repo.join(folder).join(pattern.text);
        if path.is_dir() {
            roots.push(Root {
                place: Place::Package(folder.to_owned()),
                ..pattern.root_at(path, Scope::Project, &format!("project {folder}"))
            });
        }
    }
    roots
}

/// The roots that have been found so far.
#[derive(Default)]
struct Roots(Vec<Root>);

impl Roots {
    /// Adds `root` if it exists. A root that is already known only gains its hosts. Two plugins may
    /// share a folder, and each then has a root of its own.
    fn add(&mut self, root: Root) {
        let known = self.0.iter_mut().find(|known| {
            known.holds == root.holds
                && known.plugin.as_ref().map(Arc::as_ptr) == root.plugin.as_ref().map(Arc::as_ptr)
                && known.path == root.path
        });
        if let Some(known) = known {
            known.hosts.extend(root.hosts);
        } else if root.path.symlink_metadata().is_ok() {
            self.0.push(root);
        }
    }

    fn add_known(&mut self, context: &Context, patterns: Vec<Pattern>) {
        let (users, projects): (Vec<Pattern>, Vec<Pattern>) = patterns
            .into_iter()
            .partition(|pattern| hosts::is_user_place(pattern.text));
        // The user's roots are added first, so that a repository at the home folder does not make
        // them the project's.
        for pattern in &users {
            if let Some(path) = hosts::locate(&context.env, &context.repo, pattern.text) {
                self.add(pattern.root_at(path, Scope::User, "user"));
            }
        }
        // Hosts look in every folder from the working one up to the repository's root.
        for folder in Path::new(&context.focus).ancestors() {
            let owner = format!("project {}", folder.display());
            for pattern in &projects {
                let path = context.repo.join(folder).join(pattern.text);
                self.add(pattern.root_at(path, Scope::Project, &owner));
            }
        }
    }

    fn add_configured(
        &mut self,
        folders: &[PathBuf],
        holds: &Holds,
        repo: &Path,
        findings: &mut Vec<Finding>,
    ) {
        for folder in folders {
            if !folder.exists() {
                findings.push(Finding::missing_folder(folder));
            }
            let scope = if folder.starts_with(repo) {
                Scope::Project
            } else {
                Scope::Configured
            };
            self.add(Root {
                path: folder.clone(),
                holds: holds.clone(),
                scope,
                place: Place::Usual,
                label: folder_slug(folder),
                hosts: Vec::new(),
                plugin: None,
            });
        }
    }

    /// Adds the folders that the settings of `host` name.
    fn add_listed(&mut self, context: &Context, host: Host, findings: &mut Vec<Finding>) {
        for folder in listed_folders::read(host, &context.env, &context.repo, findings) {
            let scope = if folder.is_projects || folder.path.starts_with(&context.repo) {
                Scope::Project
            } else {
                Scope::User
            };
            self.add(Root {
                holds: if folder.kind == Kind::Agent {
                    Holds::Agents
                } else {
                    Holds::Skills
                },
                scope,
                place: Place::Further,
                label: format!("{host}-{}", folder_slug(&folder.path)),
                hosts: vec![host],
                plugin: None,
                path: folder.path,
            });
        }
    }

    fn add_plugin(&mut self, plugin: &Arc<Plugin>, context: &Context) {
        let host = plugin.host;
        let label = text::slug(&format!(
            "plugin {host} {} {}",
            plugin.marketplace, plugin.name
        ));
        let mut places = vec![(&plugin.folder, Holds::Plugin)];
        for (path, part) in &plugin.contents.parts {
            places.push((path, holds_of(part)));
        }
        for (path, holds) in places {
            self.add(Root {
                path: path.clone(),
                holds,
                scope: plugin_scope(plugin, context),
                place: Place::Further,
                label: label.clone(),
                hosts: vec![host],
                plugin: Some(Arc::clone(plugin)),
            });
        }
    }
}

fn folder_slug(folder: &Path) -> String {
    text::slug(&folder.file_name().unwrap_or_default().to_string_lossy())
}

fn holds_of(part: &Part) -> Holds {
    match part {
        Part::Skills => Holds::Skills,
        Part::Commands => Holds::Commands,
        Part::Agents => Holds::Agents,
        Part::Servers => Holds::Servers(SERVERS_KEY.to_owned()),
        Part::DeclaredServers(_) => Holds::DeclaredServers,
    }
}

/// A plugin among the repository's own files is trusted no more than they are.
fn plugin_scope(plugin: &Plugin, context: &Context) -> Scope {
    if plugin.folder.starts_with(&context.repo) && !context.holds_home() {
        Scope::Project
    } else {
        Scope::Plugin
    }
}

/// Somewhere that a host may keep helpers, on any machine and in any repository.
struct Pattern {
    /// As in `catalog/hosts.toml`: `{claude}/skills`, or `.agents/skills` within a repository.
    text: &'static str,
    holds: Holds,
    place: Place,
    hosts: Vec<Host>,
}

impl Pattern {
    fn all(texts: &'static [String], holds: &Holds, place: &Place, host: Host) -> Vec<Self> {
        let mut patterns = Vec::new();
        for text in texts {
            patterns.push(Self {
                text,
                holds: holds.clone(),
                place: place.clone(),
                hosts: vec![host],
            });
        }
        patterns
    }

    fn root_at(&self, path: PathBuf, scope: Scope, owner: &str) -> Root {
        Root {
            path,
            holds: self.holds.clone(),
            scope,
            place: self.place.clone(),
            label: self.label(owner),
            hosts: self.hosts.clone(),
            plugin: None,
        }
    }

    /// `user-claude` for the user's `{claude}/skills`, and `project-agents` for the project's
    /// `.agents/skills`.
    fn label(&self, owner: &str) -> String {
        let path = self
            .text
            .trim_start_matches("{home}")
            .trim_start_matches("{config}")
            .trim_start_matches("{apps}");
        let folder = path
            .trim_start_matches('/')
            .split('/')
            .next()
            .unwrap_or(path);
        let suffix = if path.ends_with("/commands") {
            "commands"
        } else {
            ""
        };
        text::slug(&format!("{owner} {folder} {suffix}"))
    }
}

/// kitroute's own folder, and then each host's usual places.
fn usual_patterns() -> Vec<Pattern> {
    let mut patterns = vec![Pattern {
        text: HOSTLESS_SKILLS,
        holds: Holds::Skills,
        place: Place::Usual,
        hosts: Vec::new(),
    }];
    for host in Host::all() {
        let table = host.table();
        for (texts, holds) in [
            (&table.skills, Holds::Skills),
            (&table.commands, Holds::Commands),
            (&table.agents, Holds::Agents),
            (&table.servers, Holds::Servers(table.servers_key.clone())),
        ] {
            patterns.extend(Pattern::all(texts, &holds, &Place::Usual, host));
        }
    }
    patterns
}

fn further_patterns() -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for host in Host::all() {
        let more = &host.table().more;
        for (texts, holds) in [(&more.skills, Holds::Skills), (&more.agents, Holds::Agents)] {
            patterns.extend(Pattern::all(texts, &holds, &Place::Further, host));
        }
    }
    patterns
}
