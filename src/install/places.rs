//! Where a helper goes so that the chosen hosts see it: one real copy, and links, converted copies
//! or config entries for the rest.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::candidate::Candidate;
use super::subagent::Subagent;
use super::target::Target;
use crate::context::Context;
use crate::helper::launch::Launch;
use crate::helper::{Kind, MAIN_FILE};
use crate::hosts::effect::Effect;
use crate::hosts::{self, Host, convert};
use crate::source::package::Package;
use crate::support::disk;
use crate::support::edit::{Action, Edit};
use crate::support::error::Hinted;
use crate::support::text;

/// The folder of skills that most hosts share.
const SHARED_FOLDER: &str = ".agents/skills";

pub struct Layout {
    /// The real copy's main file, or the first config that is to name a server.
    pub path: PathBuf,
    /// What the real copy holds.
    pub rendered: Package,
    pub edits: Vec<HostEdit>,
    /// The hosts that have no place for such a helper.
    pub unserved: Vec<Host>,
}

/// A link, a converted copy or a config entry for one host.
pub struct HostEdit {
    pub host: Host,
    pub edit: Edit,
    pub effect: Effect,
}

impl HostEdit {
    /// The path that it writes through. For a link that is its folder, since the link itself is not
    /// followed.
    pub fn written_path(&self) -> PathBuf {
        if self.effect == Effect::Linked {
            self.edit.path.with_file_name("")
        } else {
            self.edit.path.clone()
        }
    }
}

/// A host's folder of helpers, or its config of servers.
struct Place {
    host: Host,
    path: PathBuf,
}

/// As few places as serve the chosen hosts.
struct Places {
    /// The place of the real copy, unless there is one already.
    first: Place,
    others: Vec<Place>,
    /// The hosts that have no place for such a helper.
    unserved: Vec<Host>,
}

impl Places {
    fn iter(&self) -> impl Iterator<Item = &Place> {
        std::iter::once(&self.first).chain(&self.others)
    }
}

pub fn lay_out(context: &Context, candidate: &Candidate, target: &Target<'_>) -> Result<Layout> {
    let places = choose_places(context, candidate, target)?;
    lay_out_in(context, candidate, places, target.existing_path())
}

/// Each link, copy and entry that some host would have for the project's helper at `real`.
pub fn edits_for_any_host(context: &Context, candidate: &Candidate, real: &Path) -> Vec<HostEdit> {
    let mut edits: Vec<HostEdit> = Vec::new();
    for host in Host::all() {
        let Some(path) = paths_of(context, host, candidate, false).into_iter().next() else {
            continue;
        };
        let places = Places {
            first: Place { host, path },
            others: Vec::new(),
            unserved: Vec::new(),
        };
        // A subagent that no longer parses has no copy that could be told from the user's own.
        let Ok(layout) = lay_out_in(context, candidate, places, Some(real)) else {
            continue;
        };
        for new in layout.edits {
            if edits.iter().all(|known| known.edit != new.edit) {
                edits.push(new);
            }
        }
    }
    edits
}

fn lay_out_in(
    context: &Context,
    candidate: &Candidate,
    places: Places,
    existing: Option<&Path>,
) -> Result<Layout> {
    match (&candidate.launch, candidate.kind) {
        (Some(launch), _) => Ok(lay_out_server(candidate, launch, places)),
        (None, Kind::Skill) => Ok(lay_out_skill(&context.repo, candidate, places, existing)),
        (None, _) => lay_out_agent(candidate, places, existing),
    }
}

/// Takes each host's best place, unless the host also reads one that is taken already.
fn choose_places(context: &Context, candidate: &Candidate, target: &Target<'_>) -> Result<Places> {
    let mut chosen: Vec<Place> = Vec::new();
    let mut unserved = Vec::new();
    for host in Host::all().filter(|host| target.hosts.contains(host)) {
        let paths = paths_of(context, host, candidate, target.is_for_user());
        let Some(best) = paths.first() else {
            unserved.push(host);
            continue;
        };
        let is_served = paths
            .iter()
            .any(|path| chosen.iter().any(|place| is_same_path(path, &place.path)));
        if !is_served {
            let path = best.clone();
            chosen.push(Place { host, path });
        }
    }
    if chosen.is_empty() {
        bail!(no_place(target));
    }
    Ok(Places {
        first: chosen.remove(0),
        others: chosen,
        unserved,
    })
}

/// Where `host` would look for the candidate, best first. Empty if it cannot use such a helper.
fn paths_of(
    context: &Context,
    host: Host,
    candidate: &Candidate,
    is_for_user: bool,
) -> Vec<PathBuf> {
    if let Some(launch) = &candidate.launch
        && convert::server(host, launch).is_none()
    {
        return Vec::new();
    }
    folders_of(context, host, candidate.kind, is_for_user)
}

/// Where `host` looks for the project's helpers of this type, best first.
pub fn project_folders(context: &Context, host: Host, kind: Kind) -> Vec<PathBuf> {
    folders_of(context, host, kind, false)
}

fn folders_of(context: &Context, host: Host, kind: Kind, is_for_user: bool) -> Vec<PathBuf> {
    let places = host.table();
    let listed = match kind {
        Kind::Skill => &places.skills,
        Kind::Agent => &places.agents,
        Kind::Mcp | Kind::Plugin | Kind::Harness => &places.servers,
    };
    let mut paths: Vec<PathBuf> = listed
        .iter()
        .filter(|place| hosts::is_user_place(place) == is_for_user)
        .filter_map(|place| hosts::locate(&context.env, &context.repo, place))
        .collect();
    paths.sort_by_key(|path| !is_preferred(host, path));
    paths
}

fn is_preferred(host: Host, path: &Path) -> bool {
    path.ends_with(SHARED_FOLDER) || (path.is_file() && host.prefers_existing_config())
}

/// Whether the paths are equal, or lead to one place through links.
fn is_same_path(a: &Path, b: &Path) -> bool {
    a == b || matches!((disk::canonical(a), disk::canonical(b)), (Ok(a), Ok(b)) if a == b)
}

fn no_place(target: &Target<'_>) -> Hinted {
    let hosts = text::series(target.hosts.iter().map(text::label), "or");
    if target.is_for_user() {
        Hinted::new(
            format!("{hosts} has no place for it in your own folders"),
            "choose another --host, or drop --user",
        )
    } else {
        Hinted::new(
            format!("{hosts} has no place for it in a project"),
            "choose another --host, or pass --user",
        )
    }
}

/// An entry in each host's config.
fn lay_out_server(candidate: &Candidate, launch: &Launch, places: Places) -> Layout {
    let mut edits = Vec::new();
    for Place { host, path } in places.iter() {
        if let Some(entry) = convert::server(*host, launch) {
            edits.push(HostEdit {
                host: *host,
                edit: Edit::set(path, &[&host.table().servers_key, &candidate.slug], entry),
                effect: Effect::Server,
            });
        }
    }
    Layout {
        path: places.first.path,
        rendered: candidate.package.clone(),
        edits,
        unserved: places.unserved,
    }
}

/// One real folder, and a link to it in each other place.
fn lay_out_skill(
    repo: &Path,
    candidate: &Candidate,
    places: Places,
    existing: Option<&Path>,
) -> Layout {
    let path = match existing {
        Some(existing) => existing.to_owned(),
        None => places.first.path.join(&candidate.slug).join(MAIN_FILE),
    };
    let real_folder = path.parent().unwrap_or(&path);
    let mut edits = Vec::new();
    for place in places.iter() {
        if !real_folder.starts_with(&place.path) {
            edits.push(HostEdit {
                host: place.host,
                edit: Edit {
                    path: place.path.join(&candidate.slug),
                    action: Action::Link(hosts::link_target(repo, &place.path, real_folder)),
                },
                effect: Effect::Linked,
            });
        }
    }
    Layout {
        path,
        rendered: candidate.package.clone(),
        edits,
        unserved: places.unserved,
    }
}

/// One real file, and a copy in each other place. Each is in the format of its host.
fn lay_out_agent(candidate: &Candidate, places: Places, existing: Option<&Path>) -> Result<Layout> {
    let agent = Subagent::parse(candidate)?;
    let real_place = existing
        .and_then(|path| places.iter().find(|place| path.starts_with(&place.path)))
        .unwrap_or(&places.first);
    let (file_name, contents) = agent.real_file(real_place.host);
    let path = match existing {
        Some(existing) => existing.to_owned(),
        None => places.first.path.join(file_name),
    };

    let mut edits = Vec::new();
    for place in places.iter() {
        if !path.starts_with(&place.path) {
            let (file_name, contents) = agent.copy(place.host);
            edits.push(HostEdit {
                host: place.host,
                edit: Edit::file(place.path.join(file_name), contents),
                effect: Effect::Converted,
            });
        }
    }
    let main = path.file_name().unwrap_or_default().to_string_lossy();
    Ok(Layout {
        rendered: Package::of_text(&main, contents),
        path,
        edits,
        unserved: places.unserved,
    })
}
