//! Several helpers in one plan. One helper's trouble does not hold up the others.

use anyhow::{Error, Result, anyhow};
use serde::{Serialize, Serializer};

use super::candidate::Fetched;
use super::carry_out::{Done, install};
use super::offer::{Offer, Planner};
use super::reviews;
use super::standing::Standing;
use super::target::Placement;
use crate::context::Context;
use crate::source::address;
use crate::support::error;

#[derive(Default)]
pub struct Batch {
    pub items: Vec<Item>,
    pub failures: Vec<Failure>,
}

pub struct Item {
    pub offer: Offer,
    pub action: Action,
    /// None until it has been installed.
    pub done: Option<Done>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Install,
    /// Another version is installed, and stays until a person accepts this one.
    FileForReview,
    Nothing,
}

#[derive(Serialize)]
pub struct Failure {
    pub name: String,
    #[serde(serialize_with = "as_message")]
    pub error: Error,
}

fn as_message<S: Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&address::redact_in(&error::inline(error)))
}

impl Batch {
    /// What `add` would do with each of `fetched`.
    pub fn adding(context: &Context, fetched: Vec<Fetched>, placement: &Placement) -> Result<Self> {
        let planner = Planner::new(context, placement)?;
        let mut batch = Self::default();
        for one in fetched {
            batch.push(&planner, one, placement, Action::FileForReview);
        }
        Ok(batch)
    }

    /// `on_update` is what to do if another version is installed.
    pub(super) fn push(
        &mut self,
        planner: &Planner<'_>,
        Fetched { name, candidate }: Fetched,
        placement: &Placement,
        on_update: Action,
    ) {
        let offer = match candidate.and_then(|candidate| planner.offer(candidate, placement)) {
            Ok(offer) => offer,
            Err(error) => {
                self.fail(name, error);
                return;
            }
        };
        if let Some(other) = self.items.iter().find(|other| other.offer.id == offer.id) {
            // The same helper may well be named twice, as by --suggested and by hand.
            if other.offer.gate.hash != offer.gate.hash {
                let error = anyhow!("{} comes from {} already", offer.id, other.offer.origin);
                self.fail(name, error);
            }
            return;
        }
        let action = match offer.standing {
            Standing::Update => on_update,
            _ if offer.has_work() => Action::Install,
            _ => Action::Nothing,
        };
        self.items.push(Item {
            offer,
            action,
            done: None,
        });
    }

    pub fn fail(&mut self, name: impl ToString, error: Error) {
        let name = name.to_string();
        self.failures.push(Failure { name, error });
    }

    pub fn has_work(&self) -> bool {
        self.items.iter().any(|item| item.action != Action::Nothing)
    }

    /// Keeps the items for which `step` gives true. Its errors become failures.
    pub fn try_retain(&mut self, mut step: impl FnMut(&mut Item) -> Result<bool>) {
        for mut item in std::mem::take(&mut self.items) {
            match step(&mut item) {
                Ok(true) => self.items.push(item),
                Ok(false) => {}
                Err(error) => self.fail(item.offer.id, error),
            }
        }
    }

    /// The caller has had every item approved. Each is a transaction of its own.
    pub fn carry_out(&mut self, context: &Context) {
        let count_one = context.cache.counter("installing", self.items.len());
        self.try_retain(|item| {
            count_one();
            match item.action {
                Action::Install => item.done = Some(install(context, &item.offer)?),
                Action::FileForReview => reviews::file(context, &item.offer)?,
                Action::Nothing => {}
            }
            Ok(true)
        });
    }
}
