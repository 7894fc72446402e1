//! Where a helper goes so that the chosen hosts see it: one real copy, and links, conversions or entries for the rest.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};

use super::Candidate;
use crate::catalog::inventory;
use crate::context::Context;
use crate::helper::{Kind, MAIN_FILE};
use crate::hosts::effect::Effect;
use crate::hosts::{self, Host, convert};
use crate::source::package::Package;
use crate::support::edit::{Action, Edit};
use crate::support::text;

/// The folder that most hosts share.
const COMMON: &str = ".agents/skills";

#[derive(Clone, Default, clap::Args)]
pub struct Placement {
    /// Install it in your own folders, for every project
    #[arg(long, visible_alias = "global")]
    pub user: bool,
    /// The hosts that are to see it [default: those on this machine, else claude]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    pub host: Vec<Host>,
}

pub struct Layout {
    /// The real copy's main file.
    pub path: PathBuf,
    /// What the real copy holds.
    pub rendered: Package,
    /// Each with its host and what to call it.
    pub edits: Vec<(Host, Edit, Effect)>,
    /// The hosts that have no place for such a helper.
    pub unserved: Vec<Host>,
}

/// `existing` is the main file of the copy that it replaces.
pub fn lay_out(
    context: &Context,
    candidate: &Candidate,
    is_users: bool,
    hosts: &[Host],
    existing: Option<&Path>,
) -> Result<Layout> {
    let slug = candidate.slug.as_str();
    let (mut chosen, mut unserved) = (Vec::<(Host, PathBuf)>::new(), Vec::new());
    for host in Host::all().filter(|host| hosts.contains(host)) {
        let places = host.places();
        let listed = match candidate.kind {
            Kind::Skill => &places.skills,
            Kind::Agent => &places.agents,
            Kind::Mcp | Kind::Harness => &places.servers,
        };
        let listed = listed
            .iter()
            .filter(|place| hosts::is_users(place) == is_users);
        let mut own: Vec<PathBuf> = listed
            .filter_map(|place| hosts::locate(&context.env, &context.repo, place))
            .collect();
        own.sort_by_key(|place| {
            !(place.ends_with(COMMON) || (place.is_file() && host.prefers_existing_config()))
        });
        let is_same = |a: &Path, b: &Path| {
            a == b
                || a.canonicalize()
                    .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
        };
        let can_reach = candidate
            .launch
            .as_ref()
            .is_none_or(|launch| convert::server(host, launch).is_some());
        match own.first().filter(|_| can_reach) {
            None => unserved.push(host),
            Some(_)
                if own
                    .iter()
                    .any(|place| chosen.iter().any(|(_, other)| is_same(place, other))) => {}
            Some(place) => chosen.push((host, place.clone())),
        }
    }
    let ((first, place), others) = chosen.split_first().with_context(|| {
        let (hosts, place) = (
            text::series(hosts.iter().map(text::label), "or"),
            if is_users {
                "your own folders"
            } else {
                "a project"
            },
        );
        format!(
            "{hosts} has no place for it in {place}\nhint: choose another --host, or {} --user",
            if is_users { "drop" } else { "pass" }
        )
    })?;

    let (path, rendered, edits) = match (candidate.kind, &candidate.launch) {
        (_, Some(launch)) => {
            let entry = |(host, file): &(Host, PathBuf)| {
                Some((
                    *host,
                    Edit::set(
                        file,
                        &[&host.places().servers_key, slug],
                        convert::server(*host, launch)?,
                    ),
                    Effect::Server,
                ))
            };
            (
                place.clone(),
                candidate.package.clone(),
                chosen.iter().filter_map(entry).collect(),
            )
        }
        (Kind::Skill, _) => {
            let path = existing.map_or_else(|| place.join(slug).join(MAIN_FILE), Path::to_owned);
            let real = path.parent().unwrap_or(&path);
            let link = |(host, folder): &(Host, PathBuf)| {
                let action = Action::Link(hosts::link_target(&context.repo, folder, real));
                (!real.starts_with(folder)).then(|| {
                    (
                        *host,
                        Edit {
                            path: folder.join(slug),
                            action,
                        },
                        Effect::Linked,
                    )
                })
            };
            let edits = chosen.iter().filter_map(link).collect();
            (path, candidate.package.clone(), edits)
        }
        _ => {
            let source = candidate.package.text();
            let (keys, body) = inventory::split(Path::new(&candidate.package.main), &source)
                .map_err(|error| anyhow!("{}", error.cause))?;
            let convert = |host, is_copy| {
                convert::agent(
                    host,
                    slug,
                    &text::one_line(keys.get("description").text().unwrap_or(slug)),
                    &body,
                    is_copy,
                )
            };
            let owner = existing
                .and_then(|path| chosen.iter().find(|(_, folder)| path.starts_with(folder)))
                .map_or(*first, |(host, _)| *host);
            let (name, converted) = convert(owner, false);
            let main = &candidate.package.main;
            let is_claudes = main.ends_with(".md")
                && !main.ends_with(".agent.md")
                && keys.get("name").text().is_some();
            let path = existing.map_or_else(|| place.join(name), Path::to_owned);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let rendered = Package::of_text(
                &name,
                if owner.loads_published_agents() && is_claudes {
                    source.clone()
                } else {
                    converted
                },
            );
            let copy = |(host, folder): &(Host, PathBuf)| {
                let (name, text) = convert(*host, true);
                (!path.starts_with(folder)).then(|| {
                    (
                        *host,
                        Edit::file(folder.join(name), text),
                        Effect::Converted,
                    )
                })
            };
            let edits = if existing.is_some() {
                &chosen[..]
            } else {
                others
            }
            .iter()
            .filter_map(copy)
            .collect();
            (path, rendered, edits)
        }
    };
    Ok(Layout {
        path,
        rendered,
        edits,
        unserved,
    })
}
