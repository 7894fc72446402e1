//! The gate's verdict on one content, and the answers that let it pass.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::source::package::Package;
use crate::source::vet::{self, Concern, Level};
use crate::support::error::{Hinted, NEW_ITEM};

/// Enough digits of a hash that another content cannot be made to match them.
const SHORT_HASH_DIGITS: usize = 16;
/// A refusal lists at most this many concerns.
const LISTED_CONCERNS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GateVerdict {
    /// Nobody can install it.
    Blocked,
    /// It has questions that a person must answer.
    Asks,
    /// It has questions, and a person has answered them for this very content.
    Approved,
    /// No rule objects, which does not prove that the content is safe.
    NoObjection,
}

#[derive(Serialize)]
pub struct Gate {
    pub verdict: GateVerdict,
    /// The hash of the content, to which an approval is tied.
    pub hash: String,
    /// The gravest comes first.
    pub findings: Vec<Concern>,
}

/// What a person has agreed to in advance. `--yes` stands for neither answer.
#[derive(Clone, Default)]
pub struct Answers {
    /// The hashes, whole or shortened, of contents about which the gate's questions are answered.
    pub approve: Vec<String>,
    /// Local edits may be replaced.
    pub discard_edits: bool,
}

impl Answers {
    fn approves(&self, hash: &str) -> bool {
        self.approve.iter().any(|given| {
            given.len() >= SHORT_HASH_DIGITS && hash.starts_with(&given.to_lowercase())
        })
    }
}

impl Gate {
    /// Vets `package`. `extra` are concerns that its files do not show, and `approved` holds the
    /// hashes that a person has approved before.
    pub fn new(
        package: &Package,
        extra: impl IntoIterator<Item = Concern>,
        approved: &BTreeSet<String>,
    ) -> Self {
        let mut findings = vet::inspect(package);
        findings.extend(extra);
        findings.sort();
        let hash = package.hash();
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

    /// The start of the hash, which is enough for `--approve`.
    pub fn short_hash(&self) -> &str {
        &self.hash[..SHORT_HASH_DIGITS]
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
        self.verdict == GateVerdict::Asks && !answers.approves(&self.hash)
    }

    /// Fails if the gate blocks, or has an open question. This is for a caller that cannot ask, and
    /// `hint` says what a person can do instead.
    pub fn refuse_if_asks(&self, answers: &Answers, hint: &str) -> Result<()> {
        self.refuse_if_blocked()?;
        ensure!(
            !self.is_open_question(answers),
            self.unanswered(hint.to_owned())
        );
        Ok(())
    }

    /// The error that lists the questions which nobody was there to answer.
    pub(super) fn unanswered(&self, hint: String) -> Hinted {
        let message = format!(
            "the gate has questions for a person, so nothing was changed:{}",
            self.list(Level::Ask)
        );
        Hinted::new(message, hint)
    }

    /// The first few concerns of `level`, as the items of a list.
    fn list(&self, level: Level) -> String {
        self.findings
            .iter()
            .filter(|concern| concern.level == level)
            .take(LISTED_CONCERNS)
            .map(|concern| format!("{NEW_ITEM}{concern}"))
            .collect()
    }
}
