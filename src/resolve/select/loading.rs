//! Why an installed contender is not loaded.

use super::limits::ListLimits;
use super::round::Round;
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::resolve::verdict::Verdict;
use crate::support::text;

impl Round<'_, '_> {
    pub(super) fn objection_to_loading(&self, verdict: &Verdict<'_>) -> Option<String> {
        let load = &self.config.load;
        let limits = ListLimits {
            table: "load",
            min_score: load.min_score,
            max: load.max,
            max_per_technology: load.max_per_technology,
        };
        self.exceeded_limit(verdict, &limits)
            .or_else(|| self.exceeded_type_limit(verdict.helper.kind))
            .or_else(|| self.exceeded_token_limit(verdict.helper))
    }

    fn exceeded_type_limit(&self, kind: Kind) -> Option<String> {
        let load = &self.config.load;
        let (places, key) = match kind {
            Kind::Agent => (load.max_agents, "max_agents"),
            Kind::Mcp => (load.max_servers, "max_servers"),
            Kind::Skill | Kind::Plugin | Kind::Harness => (load.max_skills, "max_skills"),
        };
        let of_same_type = self.listed().filter(|other| other.helper.kind == kind);
        if of_same_type.count() < places {
            return None;
        }
        let places = text::count(places, "place");
        Some(format!(
            "The {places} for its type went to others (load.{key})"
        ))
    }

    fn exceeded_token_limit(&self, helper: &Helper) -> Option<String> {
        let limit = self.config.load.max_tokens;
        let loaded: u64 = self
            .listed()
            .map(|other| u64::from(other.helper.tokens))
            .sum();
        if loaded + u64::from(helper.tokens) <= limit {
            return None;
        }
        Some(format!(
            "Its {} tokens would pass the limit of {limit} (load.max_tokens)",
            helper.tokens
        ))
    }
}
