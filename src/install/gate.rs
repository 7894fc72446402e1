//! The gate's verdict on one content, and the answers that let it pass.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::collection;
use crate::context::Context;
use crate::source::package::Package;
use crate::source::snapshot::Snapshot;
use crate::source::vet::{self, Concern, Level};
use crate::support::error::Hinted;

/// Enough of a hash that another content cannot be made to match it.
const SHORT_HASH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GateVerdict {
    Blocked,
    Asks,
    /// It asks, and a person has answered for this very content.
    Approved,
    /// Which is not to say that it is safe.
    NoObjection,
}

#[derive(Serialize)]
pub struct Gate {
    pub verdict: GateVerdict,
    pub hash: String,
    pub findings: Vec<Concern>,
}

/// What only a person may say. `--yes` says neither.
#[derive(Clone, Default, clap::Args)]
pub struct Answers {
    /// Answer the gate's questions for the content with this hash; may be repeated
    #[arg(long, value_name = "HASH")]
    pub approve: Vec<String>,
    /// Replace local edits too. They are kept in a backup
    #[arg(long)]
    pub discard_edits: bool,
}

impl Gate {
    pub fn new(
        package: &Package,
        more: Option<Concern>,
        approved: &std::collections::BTreeSet<String>,
    ) -> Self {
        let (mut findings, hash) = (vet::inspect(package), package.hash());
        findings.extend(more);
        findings.sort();
        let verdict = match findings.first().map(|gravest| gravest.level) {
            Some(Level::Block) => GateVerdict::Blocked,
            Some(Level::Ask) if approved.contains(&hash) => GateVerdict::Approved,
            Some(Level::Ask) => GateVerdict::Asks,
            _ => GateVerdict::NoObjection,
        };
        Self {
            verdict,
            hash,
            findings,
        }
    }

    pub fn short_hash(&self) -> &str {
        &self.hash[..SHORT_HASH]
    }

    pub fn refuse_if_blocked(&self) -> Result<()> {
        ensure!(
            self.verdict != GateVerdict::Blocked,
            "the gate blocks it, so nothing was changed:{}",
            self.list(Level::Block)
        );
        Ok(())
    }

    /// Whether a person must still be asked.
    pub fn is_open_question(&self, answers: &Answers) -> bool {
        let is_answered = answers
            .approve
            .iter()
            .any(|given| given.len() >= SHORT_HASH && self.hash.starts_with(&given.to_lowercase()));
        self.verdict == GateVerdict::Asks && !is_answered
    }

    /// For a caller who cannot ask. `command` is what a person would run.
    pub fn refuse_if_asks(&self, answers: &Answers, command: &str) -> Result<()> {
        self.refuse_if_blocked()?;
        if self.is_open_question(answers) {
            bail!(Hinted::new(
                format!(
                    "the gate has questions for a person, so nothing was changed:{}",
                    self.list(Level::Ask)
                ),
                format!("{command}")
            ));
        }
        Ok(())
    }

    fn list(&self, level: Level) -> String {
        self.findings
            .iter()
            .filter(|concern| concern.level == level)
            .take(5)
            .map(|concern| format!("\n  {concern}"))
            .collect()
    }
}

#[derive(Serialize)]
pub struct Vetted {
    pub path: String,
    #[serde(flatten)]
    pub gate: Gate,
}

/// One helper, or each in a folder of them.
pub fn vet(context: &Context, path: &Path) -> Result<Vec<Vetted>> {
    let (snapshot, within) = Snapshot::of_disk(&context.env.resolve(context.env.cwd(), path))?;
    let found = collection::helpers(&snapshot, "")
        .into_iter()
        .map(|(_, place)| place);
    let mut places: Vec<&str> = if snapshot.has(crate::helper::MAIN_FILE) {
        Vec::new()
    } else {
        found.collect()
    };
    places.sort_unstable();
    places.extend(places.is_empty().then_some(within.as_str()));
    let approved = context.installs()?.approved;
    snapshot.each_package(
        &places,
        context.cache.counter("vetting", places.len()),
        |at, package| {
            let path = if places[at] == within {
                path.to_owned()
            } else {
                path.join(places[at])
            };
            Vetted {
                path: path.to_string_lossy().into_owned(),
                gate: Gate::new(&package, None, &approved),
            }
        },
    )
}
