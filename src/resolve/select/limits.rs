//! The limits that `load` and `suggestions` both have.

use super::round::{Round, share_lead};
use crate::resolve::verdict::Verdict;
use crate::support::text;

pub struct ListLimits {
    /// The config's table that sets them.
    pub table: &'static str,
    pub min_score: f64,
    pub max: usize,
    pub max_per_technology: usize,
}

impl Round<'_, '_> {
    /// The limit that a place for this contender would break, in words.
    pub(super) fn exceeded_limit(
        &self,
        verdict: &Verdict<'_>,
        limits: &ListLimits,
    ) -> Option<String> {
        let table = limits.table;
        let score = verdict.score_without_feedback();
        if score < limits.min_score {
            return Some(format!(
                "Its score of {score:.2} is under {} ({table}.min_score)",
                limits.min_score
            ));
        }
        if let Some(lead) = verdict.lead() {
            let holders = self.listed_for_same_technology(verdict);
            if holders.len() >= limits.max_per_technology {
                let holders = if holders.is_empty() {
                    "no place".to_owned()
                } else {
                    text::series(holders, "and")
                };
                return Some(format!(
                    "{} has {holders} ({table}.max_per_technology)",
                    lead.name
                ));
            }
        }
        if self.listed().count() >= limits.max {
            let places = text::count(limits.max, "place");
            return Some(format!("The {places} went to others ({table}.max)"));
        }
        None
    }

    /// Their ids. A maker's server has a place of its own, beside the helpers that give guidance.
    fn listed_for_same_technology(&self, verdict: &Verdict<'_>) -> Vec<&str> {
        let mut ids = Vec::new();
        for other in self.listed() {
            if share_lead(verdict, other) && verdict.is_makers_server() == other.is_makers_server()
            {
                ids.push(other.helper.id.as_str());
            }
        }
        ids
    }
}
