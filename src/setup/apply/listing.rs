//! What one host puts in its listing of skills and subagents, with some entries in force.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::view::{HostView, Seen};
use crate::catalog::inventory::Scope;
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::listing::{Format, ListingItem};
use crate::hosts::plugins::Plugin;
use crate::hosts::switches::ListingSettings;
use crate::records::changes::{Record, RecordedEdit};
use crate::resolve::{Outcome, Verdict};
use crate::support::ids::HelperId;

/// A skill that the host has not started for this long is no longer in use.
const IN_USE_FOR: SignedDuration = SignedDuration::from_hours(60 * 24);
/// The same for kitroute's own score of use, to which a single use has faded by about then.
const IN_USE_FROM_SCORE: f64 = 0.05;

pub struct HostListing<'a> {
    view: &'a HostView<'a>,
    /// With the budget that the user's settings give it.
    pub format: Format,
    /// Without the switches that kitroute wrote for this project.
    pub settings: ListingSettings,
    now: Timestamp,
}

/// One helper in the listing.
pub struct Listed<'a> {
    pub verdict: &'a Verdict<'a>,
    /// None for one that `apply` brings in.
    pub seen: Option<&'a Seen<'a>>,
    pub item: ListingItem<'a>,
    /// How often the host has started it.
    pub uses: u64,
    pub is_in_use: bool,
    /// A setting that is not kitroute's says how it is listed.
    pub is_preset: bool,
}

impl<'a> HostListing<'a> {
    pub fn new(context: &Context, view: &'a HostView<'a>, record: &Record) -> Self {
        let mut findings = Vec::new();
        let mut settings = view
            .host
            .listing_settings(&context.env, &context.repo, &mut findings);
        context.report(findings);
        let own_edits = record.edits();
        settings.switches.retain(|_, switch| match switch {
            Some(switch) => !own_edits.contains(&switch.edit),
            None => true,
        });
        Self {
            view,
            format: view.host.table().listing.with_budget(settings.budget),
            settings,
            now: context.env.now(),
        }
    }

    pub fn host(&self) -> Host {
        self.view.host
    }

    /// What is listed while `entries` are in force, in the order in which the host gives out its
    /// budget: the most used first, and then the user's, the project's and the plugins'.
    pub fn listed_with<'e>(
        &self,
        entries: impl Iterator<Item = &'e RecordedEdit>,
    ) -> Vec<Listed<'a>> {
        let mut effects: BTreeMap<&HelperId, Effect> = BTreeMap::new();
        for entry in entries.filter(|entry| entry.host == Some(self.view.host)) {
            for id in &entry.helpers {
                effects.insert(id, entry.effect);
            }
        }
        let mut seen: BTreeMap<&HelperId, &Seen<'_>> = BTreeMap::new();
        for one in &self.view.seen {
            seen.insert(&one.helper().id, one);
        }
        let mut listed = Vec::new();
        for verdict in self.view.verdicts {
            let id = &verdict.helper.id;
            listed.extend(self.listed(verdict, seen.get(id).copied(), effects.get(id).copied()));
        }
        listed.sort_by_cached_key(|one| {
            (Reverse(one.uses), one.source_order(), one.item.name.clone())
        });
        listed
    }

    /// The characters that these skills take, if the host cuts nothing.
    pub fn characters(&self, skills: &[Listed<'_>]) -> usize {
        skills.iter().map(|skill| self.size(skill)).sum()
    }

    /// The characters that they take with no description.
    pub fn name_characters(&self, skills: &[Listed<'_>]) -> usize {
        let sizes = skills
            .iter()
            .map(|skill| self.format.skill_size(&skill.item));
        sizes.map(|size| size.name_only).sum()
    }

    pub fn size(&self, skill: &Listed<'_>) -> usize {
        self.format.skill_size(&skill.item).whole
    }

    /// The characters that a skill's description takes.
    pub fn description_size(&self, skill: &Listed<'_>) -> usize {
        let size = self.format.skill_size(&skill.item);
        size.whole.saturating_sub(size.name_only)
    }

    /// How the host lists a helper on which an entry has `effect`. None if it does not list it.
    fn listed(
        &self,
        verdict: &'a Verdict<'a>,
        seen: Option<&'a Seen<'a>>,
        effect: Option<Effect>,
    ) -> Option<Listed<'a>> {
        let helper = verdict.helper;
        if !self.has_place_for(helper) {
            return None;
        }
        let (name, path) = match seen {
            Some(seen) => (listed_name(seen), seen.path),
            None => (helper.name.clone(), &*helper.installation.as_ref()?.path),
        };
        let preset = match helper.kind {
            Kind::Skill => self.settings.switches.get(&name),
            _ => None,
        };
        let preset_effect = preset.and_then(|switch| Some(switch.as_ref()?.effect));
        let description = match effect.or(preset_effect) {
            Some(Effect::NameOnly) => None,
            Some(Effect::Linked | Effect::Converted) => Some(helper.description.as_str()),
            None if seen.is_some() => Some(helper.description.as_str()),
            _ => return None,
        };
        let usage = self.settings.uses.get(&name).copied().unwrap_or_default();
        let is_recent = |last| self.now.duration_since(last) < IN_USE_FOR;
        Some(Listed {
            verdict,
            seen,
            uses: usage.count,
            is_in_use: usage.last.is_some_and(is_recent) || helper.track.usage >= IN_USE_FROM_SCORE,
            is_preset: preset.is_some(),
            item: ListingItem {
                kind: helper.kind,
                alias: (!name.ends_with(&helper.name)).then_some(helper.name.as_str()),
                name,
                description,
                path,
                is_loaded: verdict.outcome == Outcome::Load && preset_effect.is_none(),
            },
        })
    }

    /// Whether the host would list such a helper when a session starts.
    fn has_place_for(&self, helper: &Helper) -> bool {
        let activation = &helper.activation;
        let is_held_back = activation.is_manual || activation.waits_for_files;
        match helper.kind {
            Kind::Skill => !(is_held_back && self.view.host.runs_skill_features()),
            kind => kind == Kind::Agent,
        }
    }
}

impl Listed<'_> {
    /// Whether it is to keep its description. A pinned skill is loaded.
    pub fn is_wanted(&self) -> bool {
        self.verdict.outcome == Outcome::Load || self.is_in_use
    }

    pub fn is_in_project(&self) -> bool {
        self.seen
            .is_none_or(|seen| seen.root.scope == Scope::Project)
    }

    pub fn plugin(&self) -> Option<&Plugin> {
        self.seen?.root.plugin.as_deref()
    }

    /// Sorts the user's skills first, then the project's, and then the plugins'.
    fn source_order(&self) -> (bool, bool) {
        (self.plugin().is_some(), self.is_in_project())
    }
}

fn listed_name(seen: &Seen<'_>) -> String {
    match seen.root.prefix() {
        Some(prefix) => format!("{prefix}:{}", seen.name),
        None => seen.name.clone(),
    }
}
