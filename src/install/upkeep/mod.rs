//! Where installed helpers came from, and whether they or their sources have changed since.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::obtain::{candidate_in, obtain};
use super::offer::offer;
use super::{Offer, Placement, Standing, edits_of};
use crate::catalog::library::Helper;
use crate::catalog::listing::Listing;
use crate::catalog::{self, wiki};
use crate::context::Context;
use crate::helper::Kind;
use crate::records::foreign::{Foreign, Locks};
use crate::records::installs::Install;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::source::snapshot::Snapshot;
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::{disk, text};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edits {
    Unchanged,
    Edited,
    /// Another installer's hash does not match, which proves nothing.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Upstream {
    Current,
    Changed,
    Unreachable,
    Unchecked,
}

#[derive(Serialize)]
pub struct Provenance {
    pub id: HelperId,
    pub path: PathBuf,
    /// `kitroute`, `skills` or `gh skill`.
    pub installer: &'static str,
    #[serde(flatten)]
    pub origin: Source,
    pub hash: String,
    pub installed_at: Option<String>,
    pub updated_at: Option<String>,
    pub local: Edits,
    pub edited_files: Vec<String>,
    pub upstream: Upstream,
}

#[derive(Serialize)]
pub struct Source {
    pub source: String,
    pub source_path: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    commit: Option<String>,
}

/// Each repository is fetched once in a run.
type Fetched<'a> = BTreeMap<(String, Option<String>), Result<Snapshot<'a>, String>>;

impl From<&Origin> for Source {
    fn from(origin: &Origin) -> Self {
        Self {
            source: origin.shown(),
            source_path: origin.path.clone(),
            reference: origin.reference.clone(),
            commit: origin.commit.clone(),
        }
    }
}

impl Provenance {
    fn of_own(install: &Install, context: &Context) -> Result<Self> {
        let edited_files = edits_of(context, install)?;
        Ok(Self {
            id: install.id.clone(),
            path: install.path.clone(),
            installer: "kitroute",
            origin: (&install.origin).into(),
            hash: install.hash.clone(),
            installed_at: Some(install.installed_at.clone()),
            updated_at: Some(install.updated_at.clone()),
            local: if edited_files.is_empty() {
                Edits::Unchanged
            } else {
                Edits::Edited
            },
            edited_files,
            upstream: Upstream::Unchecked,
        })
    }

    fn of_foreign(id: &str, path: PathBuf, foreign: &Foreign) -> Self {
        Self {
            id: HelperId::new(id),
            installer: foreign.installer,
            origin: (&foreign.origin).into(),
            hash: foreign.hash.clone(),
            installed_at: foreign.installed_at.clone(),
            updated_at: foreign.updated_at.clone(),
            local: if Package::read(&path).is_ok_and(|own| foreign.matches(&own)) {
                Edits::Unchanged
            } else {
                Edits::Unknown
            },
            edited_files: Vec::new(),
            upstream: Upstream::Unchecked,
            path,
        }
    }
}

pub fn own_install(context: &Context, name: &str, only_users: bool) -> Result<Install> {
    let (installs, ids) = (context.installs()?, wiki::targets(name));
    let is_meant = |install: &&Install| {
        ids.iter()
            .any(|id| *id == install.id || install.origin.catalog.as_ref() == Some(id))
    };
    let mut meant: Vec<&Install> = installs
        .visible(&context.repo)
        .into_iter()
        .filter(is_meant)
        .collect();
    // One that was deleted by hand still has its links and its record.
    let is_left_over = |install: &&Install| {
        install
            .project
            .iter()
            .all(|project| *project == context.repo)
            && !install.path.exists()
    };
    meant.extend(
        installs
            .installs
            .iter()
            .filter(is_meant)
            .filter(is_left_over),
    );
    meant.retain(|install| install.project.is_none() || !only_users);
    meant.sort_by_key(|install| (!install.path.exists(), install.project.is_none()));
    match meant[..] {
        [first, ..] if meant.iter().all(|other| other.id == first.id) => Ok(first.clone()),
        [_, ..] => bail!(Hinted::new(
            format!("`{name}` is the name of several helpers"),
            format!(
                "say {}",
                text::series(meant.iter().map(|install| &install.id), "or")
            )
        )),
        [] => {
            let library = catalog::library(context);
            let helper = library.find(name)?;
            let Some(path) = helper.path() else {
                bail!("{} is not installed", helper.id)
            };
            let hint = match foreign(
                helper,
                &Locks::read(&context.env, &context.repo, &mut Vec::new()),
            ) {
                Some(foreign) => format!("`{}` installed it, so use that", foreign.installer),
                None => format!("it is yours to change, in {path}"),
            };
            bail!(Hinted::new(
                format!(
                    "kitroute did not install {}, and leaves it alone",
                    helper.id
                ),
                format!("{hint}")
            ))
        }
    }
}

fn foreign(helper: &Helper, locks: &Locks) -> Option<Foreign> {
    let installation = helper
        .installation
        .as_ref()
        .filter(|installation| helper.kind == Kind::Skill && installation.root.plugin.is_none())?;
    let noted = || Foreign::of_skill(&disk::read_head(&installation.path, 8192).ok()?);
    locks
        .get(&text::slug(&helper.name), &installation.path)
        .cloned()
        .or_else(noted)
}

/// None if no installer has a record of it.
pub fn provenance(context: &Context, helper: &Helper) -> Result<Option<Provenance>> {
    let (Some(installation), installs) = (&helper.installation, context.installs()?) else {
        return Ok(None);
    };
    let is_it = |install: &&Install| {
        installation.paths().any(|(_, path)| path == install.path)
            && (helper.kind != Kind::Mcp || install.id == helper.id)
    };
    match installs.visible(&context.repo).into_iter().find(is_it) {
        Some(install) => Provenance::of_own(install, context).map(Some),
        None => {
            let foreign = foreign(
                helper,
                &Locks::read(&context.env, &context.repo, &mut Vec::new()),
            );
            Ok(foreign.map(|foreign| {
                Provenance::of_foreign(&helper.id, installation.path.clone(), &foreign)
            }))
        }
    }
}

pub fn outdated(context: &Context, is_offline: bool) -> Result<Listing<Provenance>> {
    let library = catalog::library(context);
    let installs = context.installs()?;
    let mut warnings = context.findings();
    let (own, locks) = (
        installs.visible(&context.repo),
        Locks::read(&context.env, &context.repo, &mut Vec::new()),
    );
    let (mut results, mut fetched) = (Vec::new(), Fetched::new());
    let mut judge = |mut provenance: Provenance, is_current: Option<Result<bool>>| {
        provenance.upstream = match is_current {
            None => Upstream::Unchecked,
            Some(Ok(true)) => Upstream::Current,
            Some(Ok(false)) => Upstream::Changed,
            Some(Err(error)) => {
                warnings.push(Finding::new(
                    Code::Unreadable,
                    &provenance.path,
                    format!("its source was not checked: {error:#}").replace("\nhint:", ";"),
                ));
                Upstream::Unreachable
            }
        };
        results.push(provenance);
    };
    for install in &own {
        let offer =
            (!is_offline && has_upstream(install)).then(|| upgrade(context, install, &mut fetched));
        judge(
            Provenance::of_own(install, context)?,
            offer.map(|offer| Ok(offer?.standing == Standing::Present)),
        );
    }
    for (helper, installation) in library
        .helpers
        .iter()
        .filter_map(|helper| Some((helper, helper.installation.as_ref()?)))
    {
        let is_own = || {
            installation
                .paths()
                .any(|(_, path)| own.iter().any(|install| install.path == path))
        };
        let Some(foreign) = foreign(helper, &locks).filter(|_| !is_own()) else {
            continue;
        };
        let is_current = |snapshot: &Snapshot<'_>, within: &str| {
            Ok(foreign.is_current(snapshot, within, &snapshot.package(within)?))
        };
        let can_check =
            !is_offline && foreign.origin.via != Via::Written && !foreign.hash.is_empty();
        judge(
            Provenance::of_foreign(&helper.id, installation.path.clone(), &foreign),
            can_check.then(|| {
                ensure!(
                    !installation.path.starts_with(&context.repo)
                        || context.restricted_fetcher().is_customary(&foreign.origin),
                    "the repository names a host that is not under `manage.allowed_urls`"
                );
                at_source(context, &foreign.origin, &mut fetched, is_current)
            }),
        );
    }
    results.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(Listing { results, warnings })
}

fn at_source<'a, T>(
    context: &'a Context,
    origin: &Origin,
    fetched: &mut Fetched<'a>,
    read: impl FnOnce(&Snapshot<'_>, &str) -> Result<T>,
) -> Result<T> {
    if origin.via != Via::Git {
        return context
            .fetcher()
            .open(origin)
            .and_then(|(snapshot, within)| read(&snapshot, &within));
    }
    let fetch = || {
        context
            .fetcher()
            .open(origin)
            .map(|(snapshot, _)| snapshot)
            .map_err(|error| format!("{error:#}"))
    };
    match fetched
        .entry((origin.source.clone(), origin.reference.clone()))
        .or_insert_with(fetch)
    {
        Ok(snapshot) => read(snapshot, &origin.path),
        Err(error) => bail!("{error}"),
    }
}

/// An offer of the newest version at its source; for a server, on its page.
fn upgrade<'a>(
    context: &'a Context,
    install: &Install,
    fetched: &mut Fetched<'a>,
) -> Result<Offer> {
    let origin = install.origin.upstream();
    let candidate = match origin
        .catalog
        .as_deref()
        .filter(|_| install.kind == Kind::Mcp)
    {
        Some(id) => obtain(context, id, None, None, &|_| Ok(()))?,
        None => at_source(context, &origin, fetched, |snapshot, within| {
            candidate_in(context, snapshot, within, origin.clone())
        })?,
    };
    let id = candidate.kind.id(&candidate.slug);
    ensure!(
        id == install.id,
        Hinted::new(
            format!("its source now calls it {id}"),
            "remove it, and add it again"
        )
    );
    offer(
        context,
        candidate,
        &Placement {
            user: install.project.is_none(),
            host: install.hosts.clone(),
        },
    )
}

/// The newest version of one helper that kitroute installed, or of each, by their ids.
pub fn upgrades(context: &Context, name: Option<&str>) -> Result<Vec<(HelperId, Result<Offer>)>> {
    let installs = match name {
        Some(name) => vec![own_install(context, name, false)?],
        None => context
            .installs()?
            .visible(&context.repo)
            .into_iter()
            .filter(|install| has_upstream(install))
            .cloned()
            .collect(),
    };
    let mut fetched = Fetched::new();
    Ok(installs
        .iter()
        .map(|install| (install.id.clone(), upgrade(context, install, &mut fetched)))
        .collect())
}

fn has_upstream(install: &Install) -> bool {
    install.origin.via != Via::Written || install.origin.catalog.is_some()
}
