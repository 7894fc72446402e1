//! `kitroute import`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::consent::Consent;
use super::ui::{DIM, PLAIN, Screen, Ui};
use super::{Status, input};
use crate::compat::{self, Migrated, Migration};
use crate::config::peers::STEWARD_FILE;
use crate::context::Context;
use crate::feedback;
use crate::feedback::import::{self, ScoreBatch};
use crate::support::text;

/// Bring in scores, or another tool's data
#[derive(clap::Subcommand)]
pub enum Command {
    /// Scores from 0 to 1, from CI or an evaluation
    Scores {
        /// JSON or NDJSON of {"slug", "score", "notes", "intent"}; - is standard input
        file: PathBuf,
        /// What measured them
        #[arg(long)]
        source: Option<String>,
    },
    /// context-steward's config and outcomes
    Steward {
        /// Its outcomes.db [default: where its config says, else in ~/.context-steward]
        #[arg(long, value_name = "FILE")]
        db: Option<PathBuf>,
        #[command(flatten)]
        consent: Consent,
    },
    /// context-teleport's skills, usage, ratings and proposals
    Teleport {
        /// Its folder [default: .context-teleport in the repository]
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Serialize)]
struct MigrationReport<'a> {
    #[serde(flatten)]
    migration: &'a Migration,
    done: bool,
    #[serde(flatten)]
    added: Migrated,
}

pub fn run(command: &Command, context: &Context, ui: &Ui) -> Result<Status> {
    feedback::ensure_can_record(context)?;
    match command {
        Command::Scores { file, source } => import_scores(file, source.as_deref(), context, ui),
        Command::Steward { db, consent } => {
            // The config's warnings about that tool's file advise running this very command.
            let mut advice = context.findings();
            advice.retain(|finding| finding.path.ends_with(STEWARD_FILE));
            ui.mark_shown(advice);
            let migration = compat::steward::plan(context, db.as_deref())?;
            migrate(&migration, *consent, context, ui)
        }
        Command::Teleport { folder, consent } => {
            let migration = compat::teleport::plan(context, folder.as_deref())?;
            migrate(&migration, *consent, context, ui)
        }
    }
}

fn import_scores(file: &Path, source: Option<&str>, context: &Context, ui: &Ui) -> Result<Status> {
    let written = input::read(&context.env, file)?;
    let mut batch = ScoreBatch::parse(&written).with_context(|| file.display().to_string())?;
    if let Some(source) = source {
        batch.source = Some(source.to_owned());
    }
    let imported =
        import::import_scores(context, &batch).with_context(|| file.display().to_string())?;
    ui.show(&imported, &[], |screen| {
        screen.say(&format!(
            "Scores recorded: {}. Notes learned: {}.",
            imported.recorded, imported.improved
        ));
    })
}

fn migrate(
    migration: &Migration,
    mut consent: Consent,
    context: &Context,
    ui: &Ui,
) -> Result<Status> {
    if !migration.needs_consent() {
        consent.yes = true;
    }
    let attempt = consent.run(
        ui,
        |screen| draw_migration(screen, migration),
        || compat::migrate(context, migration),
    )?;
    let added = attempt.result.unwrap_or_default();
    let report = MigrationReport {
        migration,
        done: attempt.is_done(),
        added,
    };
    ui.show(&report, &migration.warnings, |screen| {
        let counts = count_records(added.events, added.proposals);
        attempt.draw(screen, &format!("Done. New: {counts}."));
    })
}

fn draw_migration(screen: &mut Screen<'_>, migration: &Migration) {
    let settings = migration
        .settings
        .iter()
        .map(|(key, value)| [format!("add to `{key}` in your config"), value.clone()]);
    screen.table([DIM, PLAIN], settings);
    let skills = migration.skills.iter().map(|offer| {
        let path = offer.path.to_string_lossy().into_owned();
        [format!("install {}", offer.id), path]
    });
    screen.table([DIM, PLAIN], skills);
    let counts = count_records(migration.events.len(), migration.proposals.len());
    screen.say(&format!("Found {counts}."));
}

/// As in `3 events and 1 proposal`.
fn count_records(events: usize, proposals: usize) -> String {
    format!(
        "{} and {}",
        text::count(events, "event"),
        text::count(proposals, "proposal")
    )
}
