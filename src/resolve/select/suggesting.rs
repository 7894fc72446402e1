//! Why a contender from the catalog is not suggested.

use super::limits::ListLimits;
use super::round::{Round, share_lead};
use crate::catalog::wiki::Publisher;
use crate::helper::Kind;
use crate::resolve::adoption::Adoption;
use crate::resolve::outcome::Outcome;
use crate::resolve::verdict::Verdict;
use crate::support::text;
use crate::technology::Tier;
use crate::technology::needs::Breadth;

/// How many times `suggestions.max_per_technology` holds for popular helpers.
const POPULAR_PLACES: usize = 3;

impl Round<'_, '_> {
    pub(super) fn objection_to_suggesting(&self, verdict: &Verdict<'_>) -> Option<String> {
        let suggestions = &self.config.suggestions;
        let quality = verdict.helper.quality();
        if quality < suggestions.min_quality {
            return Some(format!(
                "Its quality of {quality} is under {} (suggestions.min_quality)",
                suggestions.min_quality
            ));
        }
        let limits = ListLimits {
            table: "suggestions",
            min_score: suggestions.min_score,
            max: suggestions.max,
            max_per_technology: suggestions
                .max_per_technology
                .saturating_mul(places_for(verdict)),
        };
        self.objection_as_covered(verdict)
            .or_else(|| objection_as_filler(verdict))
            .or_else(|| self.objection_as_unpopular(verdict))
            .or_else(|| self.objection_as_no_skill(verdict))
            .or_else(|| self.exceeded_kind_limit(verdict))
            .or_else(|| self.exceeded_limit(verdict, &limits))
    }

    fn objection_as_covered(&self, verdict: &Verdict<'_>) -> Option<String> {
        if verdict.is_companion {
            return None;
        }
        let lead = verdict.lead()?;
        let installed = self.all_chosen().find(|other| covers(other, verdict))?;
        Some(format!(
            "{} already covers {}",
            installed.helper.id, lead.name
        ))
    }

    fn objection_as_unpopular(&self, verdict: &Verdict<'_>) -> Option<String> {
        if verdict.matches_task || verdict.is_companion || verdict.is_makers_own_for_primary() {
            return None;
        }
        let adoption = Adoption::of(verdict.helper)?;
        if !adoption.is_under(self.config.suggestions.min_adoption) {
            return None;
        }
        Some(format!(
            "Few want it: {} (suggestions.min_adoption)",
            adoption.describe()
        ))
    }

    /// Adoption is counted only for skills. Without this, a subagent or a server would take the
    /// place of each skill that too few install.
    fn objection_as_no_skill(&self, verdict: &Verdict<'_>) -> Option<String> {
        if verdict.helper.kind == Kind::Skill || verdict.is_makers_server() || verdict.matches_task
        {
            return None;
        }
        let lead = verdict.lead()?;
        if !self.lineup.with_skills.contains(lead.id.as_str()) {
            return None;
        }
        Some(format!(
            "The catalog has skills for {}, which come first",
            lead.name
        ))
    }

    /// Helpers for a kind of project, and for no technology, overlap much. So those that are
    /// installed count toward the limit too.
    fn exceeded_kind_limit(&self, verdict: &Verdict<'_>) -> Option<String> {
        if !verdict.serves.is_empty() {
            return None;
        }
        let kind = verdict.project_kind?;
        let mut holders = 0;
        for &slot in &self.lineup.for_a_kind {
            let other = &self.verdicts[slot];
            let has_place = other.helper.is_installed() || self.chosen.contains(&slot);
            let is_for_same_kind = other
                .project_kind
                .is_some_and(|theirs| theirs.id == kind.id);
            if has_place && is_for_same_kind {
                holders += 1;
            }
        }
        if holders < self.config.suggestions.max_per_kind {
            return None;
        }
        let holders = text::count(holders, "helper");
        Some(format!(
            "Its {} has {holders} (suggestions.max_per_kind)",
            kind.name
        ))
    }
}

/// Why a helper that fits is not worth a maintainer's while, unless a task calls for it.
fn objection_as_filler(verdict: &Verdict<'_>) -> Option<String> {
    if verdict.matches_task {
        return None;
    }
    let lead = verdict.lead()?;
    let name = &lead.name;
    if let Some(reason) = &lead.incidental {
        return Some(format!("{name} is incidental here: {reason}"));
    }
    // A page that names no publisher is the user's own, or the team's.
    let publisher = verdict.helper.page().fields.publisher?;
    let is_third_party = matches!(publisher, Publisher::Community | Publisher::Bulk);
    if is_third_party && verdict.helper.kind == Kind::Agent {
        return Some(format!(
            "A general subagent for {name} adds little to the model"
        ));
    }
    let is_popular = Adoption::of(verdict.helper).is_some_and(|adoption| adoption.is_popular());
    if lead.primary || is_popular || verdict.is_companion {
        None
    } else if lead.tier == Tier::Core {
        Some(format!("{name} is not primary here"))
    } else if publisher == Publisher::Bulk {
        Some(format!(
            "{name} is not primary here, and the helper is from a bulk collection"
        ))
    } else {
        None
    }
}

/// What many maintainers install may share its technology with other suggestions.
fn places_for(verdict: &Verdict<'_>) -> usize {
    match Adoption::of(verdict.helper) {
        Some(adoption) if adoption.is_popular() => POPULAR_PLACES,
        _ if verdict.is_companion => POPULAR_PLACES,
        _ => 1,
    }
}

/// Whether a loaded helper makes a suggestion for the same technology needless. It must be general,
/// or the package's own. Skills and subagents both give guidance and so cover each other, while a
/// server gives tools.
fn covers(chosen: &Verdict<'_>, suggestion: &Verdict<'_>) -> bool {
    chosen.outcome == Outcome::Load
        && (chosen.helper.needs.breadth == Breadth::Stack || chosen.helper.dependency().is_some())
        && share_lead(chosen, suggestion)
        && (chosen.helper.kind == Kind::Mcp) == (suggestion.helper.kind == Kind::Mcp)
}
