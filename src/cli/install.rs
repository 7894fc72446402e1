//! `kitroute add`, `new`, `remove`, `outdated` and `update`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Status;
use super::confirm::Consent;
use super::input::compose;
use super::offer::{self, InstallConsent, OfferReport, Outcome, try_install};
use super::ui::{self, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use crate::context::Context;
use crate::hosts::Host;
use crate::install::upkeep::{self, Check, Update};
use crate::install::{
    self, Candidate, Copies, Offer, Placement, Provenance, Standing, obtain, reviews,
};
use crate::source::origin::Origin;
use crate::support::error::{self, Hinted, NEW_ITEM};
use crate::support::ids::HelperId;
use crate::support::text;

/// The list of a helper's edited files is folded to this many columns.
const EDITS_WIDTH: usize = 30;

/// Install a skill, a subagent or an MCP server
#[derive(clap::Args)]
pub struct AddArgs {
    /// A catalog id, a path, a git address, owner/repo[/path][@ref], or the https address of a
    /// SKILL.md
    source: String,
    /// The helper's folder or file within the source
    #[arg(long)]
    path: Option<String>,
    /// The branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    #[command(flatten)]
    placement: PlacementArgs,
    #[command(flatten)]
    flags: InstallConsent,
}

/// Write a skill of your own, from a file, standard input or your editor
#[derive(clap::Args)]
pub struct NewArgs {
    /// Lowercase letters, digits and hyphens
    name: String,
    /// Its text, with or without frontmatter; - is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// What it does and when to use it [default: from its text]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    placement: PlacementArgs,
    #[command(flatten)]
    flags: InstallConsent,
}

/// Remove a helper that kitroute installed and that nobody has edited
#[derive(clap::Args)]
pub struct RemoveArgs {
    /// Its id or name
    name: String,
    /// The copy in your own folders, where the project has one too
    #[arg(long, visible_alias = "global")]
    user: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Report local edits and upstream changes; exit 1 if there are any
#[derive(clap::Args)]
pub struct OutdatedArgs {
    /// Look for local edits only
    #[arg(long)]
    offline: bool,
}

/// Review and install newer versions of what kitroute installed
#[derive(clap::Args)]
pub struct UpdateArgs {
    /// Only this helper
    name: Option<String>,
    #[command(flatten)]
    flags: InstallConsent,
}

#[derive(clap::Args)]
struct PlacementArgs {
    /// Install it in your own folders, for every project
    #[arg(long, visible_alias = "global")]
    user: bool,
    /// The hosts that are to see it [default: those on this machine, else claude]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
}

impl From<&PlacementArgs> for Placement {
    fn from(args: &PlacementArgs) -> Self {
        Self {
            user: args.user,
            hosts: args.host.clone(),
        }
    }
}

#[derive(Serialize)]
struct RemoveReport<'a> {
    id: &'a HelperId,
    path: &'a Path,
    done: bool,
    backup: Option<&'a Path>,
}

#[derive(Serialize)]
struct UpdateReport<'a> {
    results: Vec<OfferReport<'a>>,
}

pub fn add(args: &AddArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let request = obtain::Request {
        source: &args.source,
        path: args.path.as_deref(),
        reference: args.reference.as_deref(),
    };
    let candidate = obtain::obtain(context, request, &|origin| confirm_contact(ui, origin))?;
    add_candidate(candidate, &args.placement, &args.flags, context, ui)?;
    Ok(Status::Done)
}

/// Asks before an unusual host is contacted that only the repository's wiki names.
fn confirm_contact(ui: &Ui, origin: &Origin) -> Result<()> {
    let fact = format!("only this repository's wiki says that it comes from {origin}");
    ensure!(
        ui.can_ask() && ui.confirm(&format!("{fact}. Contact that host?"), false)?,
        Hinted::new(
            format!("{fact}, which was not contacted"),
            "run this in a terminal, and agree"
        )
    );
    Ok(())
}

pub fn new(mut args: NewArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let env = &context.env;
    // It is the user's own text, so there is no plan to agree to.
    args.flags.consent.yes = true;
    // A bad name is refused before the user has written anything in their editor.
    obtain::check_name(&args.name)?;
    let description = args.description.as_deref();
    // A JSON string is a quoted string in YAML too.
    let quoted = serde_json::to_string(description.unwrap_or(""))?;
    let template = format!("---\nname: {}\ndescription: {quoted}\n---\n\n", args.name);
    compose(env, ui, args.file.as_deref(), &template, |source| {
        let candidate = obtain::author(&args.name, description, source)?;
        add_candidate(candidate, &args.placement, &args.flags, context, ui)
    })
}

/// Installs a new helper. One that exists is never replaced: its update is filed for review. Says
/// whether the candidate is stored now, in either way.
fn add_candidate(
    candidate: Candidate,
    placement: &PlacementArgs,
    flags: &InstallConsent,
    context: &Context,
    ui: &Ui,
) -> Result<bool> {
    let offer = install::offer::offer(context, candidate, &placement.into())?;
    if offer.standing == Standing::Update {
        file_for_review(&offer, flags.consent, context, ui)?;
        return Ok(!flags.consent.dry_run);
    }
    let outcome = try_install(&offer, flags, context, ui)?;
    outcome.show(ui)?;
    Ok(outcome.is_in_place())
}

/// Filing replaces nothing, so the user is not asked.
fn file_for_review(offer: &Offer, consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    offer.gate.refuse_if_blocked()?;
    if !consent.dry_run {
        reviews::file(context, offer)?;
    }
    ui.show(&OfferReport::unattempted(offer), &[], |screen| {
        offer::draw(screen, offer);
        screen.say("It exists, and was not replaced.");
        if !consent.dry_run {
            let accept = format!("wiki review accept {}", offer.id);
            let reject = format!("wiki review reject {}", offer.id);
            screen.next(&[
                (&accept, "replace it, with a backup"),
                (&reject, "keep what you have"),
            ]);
        }
    })
}

pub fn remove(args: &RemoveArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let copies = if args.user { Copies::User } else { Copies::Any };
    let install = install::removable(context, &args.name, copies)?;
    let plan = format!(
        "Remove {} from {}, with its links and copies for other hosts.",
        install.id,
        install.path.display()
    );
    let attempt = args.consent.run(
        ui,
        |screen| screen.say(&plan),
        || install::remove(context, &install),
    )?;
    let report = RemoveReport {
        id: &install.id,
        path: &install.path,
        done: attempt.is_done(),
        backup: attempt
            .result
            .as_ref()
            .and_then(|done| done.backup.as_deref()),
    };
    ui.show(&report, &[], |screen| {
        attempt.draw(screen, "Done.");
        if let Some(backup) = report.backup {
            screen.say(&format!("A copy is in {}", backup.display()));
        }
    })
}

pub fn outdated(args: &OutdatedArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let check = if args.offline {
        Check::LocalOnly
    } else {
        Check::LocalAndUpstream
    };
    let listing = upkeep::outdated(context, check)?;
    let helpers = &listing.results;
    ui.show(&listing, &listing.warnings, |screen| {
        draw_outdated(screen, helpers)
    })?;
    Ok(Status::found_if(
        helpers.iter().any(Provenance::has_changed),
    ))
}

fn draw_outdated(screen: &mut Screen<'_>, helpers: &[Provenance]) {
    if helpers.is_empty() {
        screen.say("No helper here has a recorded source.");
        return;
    }
    let mut rows = vec![["ID", "LOCAL", "UPSTREAM", "INSTALLER", "SOURCE"].map(str::to_owned)];
    for helper in helpers {
        let local = if helper.edited_files.is_empty() {
            text::label(&helper.local)
        } else {
            format!("edited: {}", ui::fold(&helper.edited_files, EDITS_WIDTH))
        };
        rows.push([
            helper.id.to_string(),
            local,
            text::label(&helper.upstream),
            helper.installer.to_string(),
            helper.origin.source.clone(),
        ]);
    }
    screen.table([BOLD, PLAIN, NOTICE, DIM, DIM], rows);
    if helpers.iter().any(Provenance::is_updatable) {
        screen.next(&[("update", "review the changes, and install them")]);
    }
}

pub fn update(args: &UpdateArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let updates = upkeep::updates(context, args.name.as_deref(), &upkeep::refuse_contact)?;
    let mut outcomes = Vec::new();
    // One helper's trouble does not hold up the others.
    let mut failures = Vec::new();
    for Update { id, offer } in &updates {
        match offer {
            Ok(offer) => match try_install(offer, &args.flags, context, ui) {
                Ok(outcome) => outcomes.push(outcome),
                Err(error) => failures.push(describe_failure(id, &error)),
            },
            Err(error) => failures.push(describe_failure(id, error)),
        }
    }
    if !outcomes.is_empty() || failures.is_empty() {
        let report = UpdateReport {
            results: outcomes.iter().map(Outcome::report).collect(),
        };
        ui.show(&report, &[], |screen| draw_updates(screen, &outcomes))?;
    }
    ensure!(
        failures.is_empty(),
        "{} not updated:{}",
        text::count(failures.len(), "helper"),
        failures.concat()
    );
    Ok(Status::Done)
}

fn describe_failure(id: &HelperId, failure: &anyhow::Error) -> String {
    format!("{NEW_ITEM}{id}: {}", error::inline(failure))
}

fn draw_updates(screen: &mut Screen<'_>, outcomes: &[Outcome<'_>]) {
    if outcomes.is_empty() {
        screen.say("kitroute has installed nothing here that has a source.");
        return;
    }
    let mut up_to_date = 0;
    for outcome in outcomes {
        if outcome.was_up_to_date() {
            up_to_date += 1;
        } else {
            outcome.draw(screen);
        }
    }
    if up_to_date > 0 {
        let helpers = text::count(up_to_date, "helper");
        screen.say(&format!("Up to date already: {helpers}."));
    }
}
