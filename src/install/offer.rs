//! What installing a candidate would do, as a value to show before anything is written.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::diff::UpdateReview;
use super::places::lay_out;
use super::{Candidate, Gate, Placement, plan_of, record_of};
use crate::catalog::library::Helper;
use crate::catalog::{self, inventory};
use crate::context::Context;
use crate::helper::{Kind, learned};
use crate::hosts::effect::Effect;
use crate::hosts::{self, Host};
use crate::records::changes::step::Step;
use crate::records::changes::{Change, Purpose, RecordedEdit};
use crate::records::installs::Install;
use crate::source::origin::Origin;
use crate::source::package::Package;
use crate::source::vet::Concern;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::{disk, text};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    New,
    /// The same content is installed already.
    Present,
    /// Another version is installed.
    Update,
}

#[derive(Serialize)]
pub struct Offer {
    pub id: HelperId,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub standing: Standing,
    pub origin: Origin,
    pub from_repository: bool,
    /// Its main file, or the first config that is to name a server.
    pub path: PathBuf,
    pub hosts: Vec<Host>,
    pub files: Vec<String>,
    /// What the host will run or contact.
    pub launch: Option<String>,
    /// The links, copies and config entries.
    pub changes: Vec<Step>,
    pub gate: Gate,
    pub review: Option<UpdateReview>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub candidate: Candidate,
    #[serde(skip)]
    pub project: Option<PathBuf>,
    #[serde(skip)]
    pub rendered: Package,
    /// The hash of what is on disk now.
    #[serde(skip)]
    pub replaces: Option<String>,
    #[serde(skip)]
    pub entries: Vec<RecordedEdit>,
}

impl Offer {
    pub fn has_work(&self) -> bool {
        self.standing != Standing::Present
            || self.changes.iter().any(|step| step.change != Change::Yield)
    }

    pub fn local_edits(&self) -> &[String] {
        self.review
            .as_ref()
            .map_or(&[], |review| &review.local_edits)
    }
}

pub fn offer(context: &Context, candidate: Candidate, placement: &Placement) -> Result<Offer> {
    let (installs, library) = (context.installs()?, catalog::library(context));
    let is_same = |install: &&Install| {
        let has_same_source =
            install.origin.is_same(&candidate.origin) && install.kind != Kind::Mcp;
        let has_same_name = install.id == candidate.kind.id(&candidate.slug)
            && install.project.is_none() == placement.user;
        install.kind == candidate.kind
            && (install.project.is_none() || !placement.user)
            && (has_same_source || has_same_name)
    };
    let own = installs
        .visible(&context.repo)
        .into_iter()
        .filter(is_same)
        .max_by_key(|install| {
            (
                install.origin.is_same(&candidate.origin),
                install.project.is_some() != placement.user,
            )
        });
    let project = own.map_or_else(
        || (!placement.user).then(|| context.repo.clone()),
        |own| own.project.clone(),
    );
    let mut hosts: Vec<Host> = placement
        .host
        .iter()
        .chain(own.iter().flat_map(|own| &own.hosts))
        .copied()
        .collect();
    if hosts.is_empty() {
        hosts = Some(hosts::found(&context.env).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
            .unwrap_or(vec![Host::FALLBACK]);
    }
    hosts.sort();
    hosts.dedup();

    let id = own.map_or_else(|| candidate.kind.id(&candidate.slug), |own| own.id.clone());
    let installed = || {
        library
            .helpers
            .iter()
            .filter(|helper| helper.kind == candidate.kind && helper.installation.is_some())
    };
    let twin = installed()
        .filter(|_| own.is_none())
        .find(|helper| is_twin(helper, &candidate, placement));
    let existing = own
        .map(|own| own.path.clone())
        .or(twin.and_then(|twin| Some(twin.installation.as_ref()?.path.clone())));
    let mut layout = lay_out(
        context,
        &candidate,
        project.is_none(),
        &hosts,
        existing.as_deref(),
    )?;
    let place = layout
        .path
        .parent()
        .filter(|_| candidate.kind == Kind::Skill)
        .unwrap_or(&layout.path);
    ensure!(
        !place.is_symlink() || place.exists(),
        Hinted::new(
            format!("{}: it is a link that leads nowhere", place.display()),
            format!("remove it, or run `kitroute remove {id}`")
        )
    );
    let mut written = layout
        .edits
        .iter()
        .map(|(_, edit, effect)| {
            if *effect == Effect::Linked {
                edit.path.with_file_name("")
            } else {
                edit.path.clone()
            }
        })
        .chain([layout.path.clone()]);
    if let Some(outside) = written
        .find(|path| twin.is_none() && project.is_some() && disk::leads_out(&context.repo, path))
    {
        bail!(Hinted::new(
            format!("{}: it links out of the repository", outside.display()),
            "remove the link, or pass --user"
        ));
    }

    let is_occupied = candidate.kind != Kind::Mcp && place.symlink_metadata().is_ok();
    ensure!(
        !is_occupied || layout.path.exists(),
        Hinted::new(
            format!(
                "{}: something that is no helper is in the way",
                place.display()
            ),
            "move it"
        )
    );
    let old = match own
        .and_then(|own| own.launch.as_ref())
        .filter(|_| installed().any(|helper| helper.id == id))
    {
        Some(launch) => Some(Package::of_launch(launch)),
        None => is_occupied
            .then(|| Package::read(&layout.path))
            .transpose()?,
    };
    let is_unchanged = |old: &Package| {
        old.digests() == layout.rendered.digests()
            || own.is_some_and(|own| own.files == layout.rendered.digests())
    };
    let standing = match &old {
        _ if twin.is_some() => Standing::Present,
        Some(old) if is_unchanged(old) => Standing::Present,
        Some(_) => Standing::Update,
        None => Standing::New,
    };
    let review = old
        .as_ref()
        .filter(|_| standing == Standing::Update)
        .map(|old| {
            let edits = own.map_or_else(
                || old.files().keys().cloned().collect(),
                |own| own.edits().unwrap_or_else(|error| vec![error.to_string()]),
            );
            UpdateReview::new(old, &layout.rendered, edits)
        });
    match &old {
        // Adding a host must not take back an edit.
        Some(old) if standing == Standing::Present && candidate.kind != Kind::Mcp => {
            layout.rendered = old.clone()
        }
        Some(old) if !learned::entries(&old.text()).is_empty() => {
            layout
                .rendered
                .set_text(learned::carried_over(&old.text(), &layout.rendered.text()));
        }
        _ => {}
    }
    if standing == Standing::Present && own.is_none() {
        layout.edits.clear();
    }

    let namesake = installed()
        .find(|helper| helper.id == id)
        .filter(|_| standing == Standing::New)
        .and_then(Helper::path);
    let shadow = namesake.map(|path| {
        Concern::ask(
            "shadows-installed",
            &candidate.package.main,
            format!("has the name of the helper in {path}"),
        )
    });
    let entry = |(host, edit, effect): (Host, _, Effect)| RecordedEdit {
        purpose: Purpose::Add,
        host: Some(host),
        helpers: vec![id.clone()],
        effect,
        reason: format!("For {}", text::label(&host)),
        edit,
    };
    let entries: Vec<RecordedEdit> = layout.edits.into_iter().map(entry).collect();
    let plan = plan_of(
        &record_of(context, project.as_deref())?.load()?,
        &id,
        &entries,
    )?;
    let is_refused = candidate.kind == Kind::Mcp
        && standing != Standing::Present
        && plan
            .steps
            .iter()
            .all(|(change, _)| *change == Change::Yield);
    ensure!(
        !is_refused,
        Hinted::new(
            format!(
                "{} has a server of your own named `{}`, which stays",
                layout.path.display(),
                candidate.slug
            ),
            "rename or remove it"
        )
    );
    let mut notes = candidate.notes.clone();
    notes.extend(
        layout
            .unserved
            .iter()
            .map(|host| format!("{} has no place for it here.", text::label(host))),
    );
    Ok(Offer {
        kind: candidate.kind,
        standing,
        origin: candidate.origin.clone(),
        from_repository: candidate.from_repository,
        path: layout.path,
        hosts,
        files: layout
            .rendered
            .files()
            .keys()
            .filter(|_| candidate.kind != Kind::Mcp)
            .cloned()
            .collect(),
        launch: candidate
            .launch
            .as_ref()
            .map(|launch| crate::source::vet::redact(&launch.describe())),
        changes: plan.steps.iter().map(Step::new).collect(),
        gate: Gate::new(&candidate.package, shadow, &installs.approved),
        review,
        notes,
        project,
        rendered: layout.rendered,
        replaces: old
            .filter(|_| candidate.kind != Kind::Mcp)
            .map(|old| old.hash()),
        id,
        candidate,
        entries,
    })
}

/// Whether a host already has the very same helper, put there by someone else.
fn is_twin(helper: &Helper, candidate: &Candidate, placement: &Placement) -> bool {
    let Some(installation) = &helper.installation else {
        return false;
    };
    let hosts = installation.hosts();
    let is_in_reach = !hosts.is_empty()
        && placement.host.iter().all(|host| hosts.contains(host))
        && !(placement.user && installation.root.scope == inventory::Scope::Project);
    is_in_reach
        && match &candidate.launch {
            Some(_) => {
                candidate.origin.catalog.as_ref() == Some(&helper.page().id)
                    && helper.page().fields.launch.is_some()
                    && helper.is_proven
            }
            None => {
                text::slug(&helper.name) == candidate.slug
                    && Package::read(&installation.path).is_ok_and(|own| {
                        own.digests()
                            .into_values()
                            .eq(candidate.package.digests().into_values())
                    })
            }
        }
}
