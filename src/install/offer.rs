//! What installing a candidate would do, as a value to show before anything is written.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::candidate::Candidate;
use super::diff::UpdateReview;
use super::entries;
use super::gate::Gate;
use super::known::known_installs;
use super::places::{HostEdit, Layout, lay_out};
use super::standing::{Standing, installed_version, keep_local_work, review, standing};
use super::target::{Placement, Target};
use crate::catalog::library::Library;
use crate::catalog::{self, inventory};
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::records::changes::step::Step;
use crate::records::changes::{Change, RecordedEdit};
use crate::records::installs::{Install, Installs, whole_helper};
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::source::secrets;
use crate::source::vet::Concern;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::{disk, text};

/// A note names at most this many of the files that git ignores.
const NAMED_IGNORED: usize = 5;

#[derive(Serialize)]
pub struct Offer {
    pub id: HelperId,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub standing: Standing,
    pub origin: Origin,
    /// Only the repository's own wiki says where it comes from.
    pub from_repository: bool,
    /// Its main file, or the first config that is to name a server.
    pub path: PathBuf,
    pub hosts: Vec<Host>,
    pub files: Vec<String>,
    /// What the host will run or contact.
    pub launch: Option<String>,
    /// The links, copies and config entries that would change.
    pub changes: Vec<Step>,
    pub gate: Gate,
    /// What an update would change, gain and risk.
    pub review: Option<UpdateReview>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) candidate: Candidate,
    /// None for the user's own folders.
    #[serde(skip)]
    pub(super) project: Option<PathBuf>,
    /// What the real copy is to hold.
    #[serde(skip)]
    pub(super) rendered: Package,
    /// The hash of what is on disk now.
    #[serde(skip)]
    pub(super) replaces: Option<String>,
    /// Every link, copy and config entry that the helper is to have.
    #[serde(skip)]
    pub(super) entries: Vec<RecordedEdit>,
    /// The install that it is a version of.
    #[serde(skip)]
    pub(super) earlier: Option<Install>,
    /// The same files are in the project already, and are now to be put on record.
    pub adopts: bool,
}

impl Offer {
    /// Whether carrying it out would change anything.
    pub fn has_work(&self) -> bool {
        self.standing != Standing::Present || self.adopts || changes_anything(&self.changes)
    }

    /// `path` from the project's root, if it is the project's.
    pub fn shown_path(&self, path: &Path) -> String {
        let project = self.project.as_deref();
        let relative = project.and_then(|project| disk::relative(project, path));
        relative.unwrap_or_else(|| path.display().to_string())
    }

    pub(super) fn replaces_local_edits(&self) -> bool {
        self.review
            .as_ref()
            .is_some_and(|review| !review.local_edits.is_empty())
    }
}

/// What several offers are made against, read once.
pub struct Planner<'a> {
    context: &'a Context,
    installs: Installs,
    library: Library,
}

impl<'a> Planner<'a> {
    pub fn new(context: &'a Context, placement: &Placement) -> Result<Self> {
        // A fault in the project's lock need not stop an install in the user's own folders.
        let installs = if placement.user {
            context.installs()?
        } else {
            known_installs(context)?
        };
        Ok(Self {
            context,
            installs,
            library: catalog::library(context),
        })
    }

    pub fn offer(&self, candidate: Candidate, placement: &Placement) -> Result<Offer> {
        let target = Target::find(
            self.context,
            &self.installs,
            &self.library,
            &candidate,
            placement,
        );
        offer_as(self.context, &self.installs, candidate, target)
    }
}

/// Works out what installing `candidate` would do. It writes nothing.
pub fn offer(context: &Context, candidate: Candidate, placement: &Placement) -> Result<Offer> {
    Planner::new(context, placement)?.offer(candidate, placement)
}

fn offer_as(
    context: &Context,
    installs: &Installs,
    candidate: Candidate,
    mut target: Target<'_>,
) -> Result<Offer> {
    // An offer that could not be recorded must fail before it is shown.
    context.data_folder()?;
    let record = entries::load(context, target.project.as_deref(), target.earlier)?;
    if target.earlier.is_some() {
        // A teammate's host keeps its link.
        target.hosts.extend(entries::hosts_of(&record, &target.id));
        target.hosts.sort();
        target.hosts.dedup();
    }
    let layout = lay_out(context, &candidate, &target)?;
    check_links(&context.repo, &candidate, &target, &layout)?;

    let old = installed_version(&candidate, &target, &layout.path)?;
    let standing = standing(&target, old.as_ref(), &layout.rendered, &candidate.package);
    let review = match &old {
        Some(old) if standing == Standing::Update => {
            Some(review(&candidate, &target, old, &layout.rendered))
        }
        _ => None,
    };
    let rendered = keep_local_work(layout.rendered, old.as_ref(), &candidate, standing);

    let is_someone_elses = standing == Standing::Present && target.earlier.is_none();
    let adopts = is_someone_elses && can_adopt(context, &candidate, &target, &layout.path);
    let mut entries = Vec::new();
    if adopts || !is_someone_elses {
        let recorded = |edit| entries::recorded(&target.id, edit);
        entries.extend(layout.edits.into_iter().map(recorded));
    }
    let plan = entries::plan(&record, &target.id, &entries)?;
    let changes: Vec<Step> = plan.steps.iter().map(Step::new).collect();
    if !candidate.has_files() && standing != Standing::Present && !changes_anything(&changes) {
        bail!(server_name_taken(&layout.path, &candidate.slug));
    }

    let mut concerns = Vec::from_iter(shadowing(&candidate, &target, standing));
    concerns.extend(candidate.extra_concern.clone());
    Ok(Offer {
        id: target.id,
        kind: candidate.kind,
        standing,
        origin: candidate.origin.clone(),
        from_repository: candidate.from_repository,
        path: layout.path,
        hosts: target.hosts,
        files: file_names(&candidate, &rendered),
        launch: shown_launch(&candidate),
        changes,
        gate: Gate::new(&candidate.package, concerns, &installs.approved),
        review,
        notes: notes(&candidate, &layout.unserved),
        project: target.project,
        rendered,
        replaces: hash_on_disk(&candidate, old.as_ref()),
        entries,
        earlier: target.earlier.cloned(),
        adopts,
        candidate,
    })
}

/// Fails if the helper's place is a dead link, or if a project's install would write through a
/// link that leads out of the repository.
fn check_links(
    repo: &Path,
    candidate: &Candidate,
    target: &Target<'_>,
    layout: &Layout,
) -> Result<()> {
    let place = whole_helper(candidate.kind, &layout.path);
    ensure!(
        !place.is_symlink() || place.exists(),
        Hinted::new(
            inventory::dangling(place).to_string(),
            format!(
                "if kitroute made the link, `kitroute remove {}` takes it away",
                target.id
            )
        )
    );
    // An identical copy is left as it is, wherever it lies.
    if target.is_for_user() || target.identical_copy.is_some() {
        return Ok(());
    }
    let mut written: Vec<PathBuf> = layout.edits.iter().map(HostEdit::written_path).collect();
    written.push(layout.path.clone());
    for path in written {
        disk::in_repo(repo, path)
            .map_err(|refusal| refusal.with_hint("remove the link, or pass --user"))?;
    }
    Ok(())
}

/// Whether a copy that kitroute did not install can be followed from now on: it is the project's,
/// and its source is not that very folder.
fn can_adopt(context: &Context, candidate: &Candidate, target: &Target<'_>, path: &Path) -> bool {
    let has_source = match candidate.origin.via {
        Via::Written => false,
        Via::Folder => !disk::real_path(path).starts_with(candidate.origin.source.expose()),
        _ => true,
    };
    let is_own_copy = disk::in_repo(&context.repo, path).is_ok()
        && !whole_helper(candidate.kind, path).is_symlink();
    has_source && is_own_copy && candidate.has_files() && !target.is_for_user()
}

/// Whether any step does more than yield to a setting of the user's own.
fn changes_anything(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.change != Change::Yield)
}

fn server_name_taken(config: &Path, slug: &str) -> Hinted {
    let message = format!(
        "{} has a server of your own named `{slug}`, which stays",
        config.display()
    );
    Hinted::new(message, "rename or remove it")
}

/// The question that the gate asks about a new helper with the name of an installed one.
fn shadowing(candidate: &Candidate, target: &Target<'_>, standing: Standing) -> Option<Concern> {
    if standing != Standing::New {
        return None;
    }
    let path = target.namesake?.path()?;
    Some(Concern::ask(
        "shadows-installed",
        &candidate.package.main,
        format!("has the name of the helper in {path}"),
    ))
}

fn file_names(candidate: &Candidate, rendered: &Package) -> Vec<String> {
    if candidate.has_files() {
        rendered.files().keys().cloned().collect()
    } else {
        Vec::new()
    }
}

/// A server's command or address, with no secret in it.
fn shown_launch(candidate: &Candidate) -> Option<String> {
    Some(secrets::hide_in(candidate.launch.as_ref()?).describe())
}

fn notes(candidate: &Candidate, unserved: &[Host]) -> Vec<String> {
    let mut notes = candidate.notes.clone();
    if !candidate.ignored.is_empty() {
        notes.push(ignored_note(&candidate.ignored));
    }
    for host in unserved {
        notes.push(format!("{} has no place for it here.", host.name()));
    }
    notes
}

fn ignored_note(ignored: &[String]) -> String {
    let mut names: Vec<String> = ignored.iter().take(NAMED_IGNORED).cloned().collect();
    if ignored.len() > NAMED_IGNORED {
        names.push(format!("{} more", ignored.len() - NAMED_IGNORED));
    }
    format!(
        "What git ignores is left out: {}",
        text::series(names, "and")
    )
}

fn hash_on_disk(candidate: &Candidate, old: Option<&Package>) -> Option<String> {
    if candidate.has_files() {
        old.map(Package::hash)
    } else {
        None
    }
}
