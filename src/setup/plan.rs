//! What a set-up command would change, as a value that is shown first and then carried out.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::linked::host_file;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::listing::ListingCost;
use crate::hosts::setup::Scope;
use crate::records::changes::step::Step;
use crate::records::changes::{Plan, Purpose, Record, RecordFile, RecordedEdit};
use crate::support::finding::Finding;
use crate::support::ids::HelperId;

#[derive(Default, Serialize)]
pub struct SetupPlan {
    pub changes: Vec<Step>,
    pub costs: Vec<Cost>,
    /// The project's own helpers that could be switched off, each with the reason.
    pub optional: Vec<(HelperId, String)>,
    /// The plugins that take much of a listing's budget and could be disabled, likewise.
    pub costly_plugins: Vec<(HelperId, String)>,
    /// The helpers that the user has chosen to leave as they are, now or before.
    pub kept: BTreeSet<HelperId>,
    pub notes: Vec<String>,
    pub warnings: Vec<Finding>,
    /// Those of `notes` that say what the user must do in a host afterwards.
    #[serde(skip)]
    pub caveats: Vec<String>,
    /// Carrying it out would change a file or the record.
    #[serde(skip)]
    pub has_work: bool,
    /// It replaces the recorded entries that are for these commands, and for `hosts` or no host.
    #[serde(skip)]
    pub(super) purposes: Vec<Purpose>,
    #[serde(skip)]
    pub(super) hosts: Vec<Host>,
    /// The entries that take their place.
    #[serde(skip)]
    pub(super) wanted: Vec<RecordedEdit>,
    /// Entries that are not on record, and that it replaces as if they were.
    #[serde(skip)]
    pub(super) outdated: Vec<RecordedEdit>,
    /// Whose record it changes.
    #[serde(skip)]
    pub(super) scope: Scope,
    /// Those of `hosts` that are to list only the skills that are loaded.
    #[serde(skip)]
    pub(super) lazy: BTreeSet<Host>,
    /// The helpers to leave alone from now on.
    #[serde(skip)]
    pub(super) dismissed: Vec<HelperId>,
}

/// What a host's listing of skills and subagents costs.
#[derive(Serialize)]
pub struct Cost {
    pub host: Host,
    /// The estimated tokens, if the host had no budget.
    pub before: usize,
    pub after: usize,
    /// All the figures, those after the host's own cut among them.
    pub listed_before: ListingCost,
    pub listed_after: ListingCost,
    /// The host is known to give the model the descriptions of skills.
    pub describes_skills: bool,
    /// The characters that the host leaves for the user's skills, by the user's own settings.
    #[serde(skip)]
    pub(super) budget: Option<usize>,
}

impl SetupPlan {
    /// Whether there is anything to agree to, or to pick.
    pub fn has_choices(&self) -> bool {
        self.has_work || !self.optional.is_empty() || !self.costly_plugins.is_empty()
    }

    /// Whether some host's listing has no room to spare.
    pub fn is_crowded(&self) -> bool {
        let mut steps = self.changes.iter();
        steps.any(|step| step.effect == Effect::NameOnly)
    }

    /// Takes as its starting figures those of a plan that was made before other changes.
    pub fn count_from(&mut self, earlier: &Self) {
        for cost in &mut self.costs {
            if let Some(first) = earlier.costs.iter().find(|first| first.host == cost.host) {
                cost.before = first.before;
                cost.listed_before = first.listed_before.clone();
            }
        }
    }

    /// Whether the user has turned down any change to this helper.
    pub(super) fn leaves_alone(&self, helper: &Helper) -> bool {
        helper.is_dismissed || self.dismissed.contains(&helper.id) || self.kept.contains(&helper.id)
    }

    /// Compares the wanted entries with the record, and with the files as they are now.
    pub(super) fn reconcile(&self, record: &Record) -> Result<Plan> {
        let mut record = record.clone();
        record.entries.extend(self.outdated.iter().cloned());
        Plan::new(&record, |entry| self.replaces(entry), &self.wanted)
    }

    /// Reconciles, and fills in `changes` and `has_work`.
    pub(super) fn preview(&mut self, context: &Context, record: &Record) -> Result<Plan> {
        let file_plan = self.reconcile(record)?;
        file_plan.check_paths(&|path| host_file(context, self.scope, path))?;
        let dismisses_more = self
            .dismissed
            .iter()
            .any(|id| !record.dismissed.contains(id));
        self.has_work = !file_plan.is_empty() || dismisses_more;
        self.changes = file_plan.steps.iter().map(Step::new).collect();
        Ok(file_plan)
    }

    fn replaces(&self, entry: &RecordedEdit) -> bool {
        self.purposes.contains(&entry.purpose)
            && entry.host.is_none_or(|host| self.hosts.contains(&host))
    }
}

/// The record of what kitroute wrote for this project, or for all of the user's.
pub(super) fn record_file(context: &Context, scope: Scope) -> Result<RecordFile> {
    match scope {
        Scope::Project => context.record_file(),
        Scope::User => Ok(RecordFile::for_user(&context.data_folder()?)),
    }
}

/// Reconciles again under the lock, since another run may have been at work since the preview.
pub fn carry_out(context: &Context, plan: &SetupPlan) -> Result<()> {
    let file = record_file(context, plan.scope)?;
    let mut transaction = context.transaction()?;
    let mut record = file.load()?;
    record.dismissed.extend(plan.dismissed.iter().cloned());
    if plan.purposes.contains(&Purpose::Apply) {
        record.lazy.retain(|host| !plan.hosts.contains(host));
        record.lazy.extend(&plan.lazy);
        record.kept = plan.kept.clone();
    }
    let check = |path: &Path| host_file(context, plan.scope, path);
    plan.reconcile(&record)?
        .stage(&file, &check, &mut transaction)?;
    transaction.commit()
}
