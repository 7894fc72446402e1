//! What an import from either tool would bring, and how it is carried out.

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use serde::Serialize;

use crate::config;
use crate::context::Context;
use crate::feedback;
use crate::feedback::proposals::{self, Proposal};
use crate::install::{self, Offer};
use crate::records::events::Event;
use crate::support::finding::Finding;
use crate::support::{disk, text};

/// Another tool's ids are cut to this length, which leaves a UUID whole.
pub const MAX_ID_BYTES: usize = 64;

#[derive(Default, Serialize)]
pub struct Migration {
    /// The settings that go into the user's config: each a dotted key and a value to add.
    pub settings: Vec<(String, String)>,
    pub skills: Vec<Offer>,
    #[serde(skip)]
    pub events: Vec<Event>,
    #[serde(skip)]
    pub proposals: Vec<Proposal>,
    pub warnings: Vec<Finding>,
}

impl Migration {
    /// Whether the user must agree first. Events and proposals only add to kitroute's own records.
    pub fn needs_consent(&self) -> bool {
        !self.settings.is_empty() || !self.skills.is_empty()
    }
}

/// How many of a migration's events and proposals were new.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Migrated {
    pub events: usize,
    pub proposals: usize,
}

pub fn migrate(context: &Context, migration: &Migration) -> Result<Migrated> {
    feedback::ensure_can_record(context)?;
    bring_in(context, migration)
        .context("the import stopped part of the way, and goes on when it is run again")
}

/// Each part is passed over if an earlier run has brought it in.
fn bring_in(context: &Context, migration: &Migration) -> Result<Migrated> {
    if !migration.settings.is_empty()
        && let Some(folder) = context.env.config_dir()
    {
        config::add_to_lists(
            &disk::trusted(folder.join("config.toml")),
            &migration.settings,
        )?;
    }
    for offer in &migration.skills {
        install::install(context, offer)?;
    }
    let new_proposals: Vec<&Proposal> = migration
        .proposals
        .iter()
        .filter(|proposal| !is_stored(context, proposal))
        .collect();
    let mut transaction = context.transaction()?;
    for proposal in &new_proposals {
        proposal.stage(context, &mut transaction)?;
    }
    transaction.commit()?;
    Ok(Migrated {
        events: context.event_log().append_new(migration.events.clone())?,
        proposals: new_proposals.len(),
    })
}

fn is_stored(context: &Context, proposal: &Proposal) -> bool {
    proposals::find(context, &proposal.id).is_ok_and(|stored| stored.id == proposal.id)
}

/// The id of the event that `tool` knows as `id`. It is the same at every import, so that the event
/// is added once.
pub fn event_id(tool: &str, id: &str) -> String {
    format!("{tool}-{}", text::prefix(id, MAX_ID_BYTES))
}

/// Reads a time in ISO 8601. One without an offset is in UTC.
pub fn parse_time(written: &str) -> Option<Timestamp> {
    let written = written.trim();
    written
        .parse()
        .or_else(|_| format!("{written}Z").parse())
        .ok()
}
