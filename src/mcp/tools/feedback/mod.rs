//! The tools for outcomes, ratings, scores and proposals.
//!
//! The doc comment of a request's field is that argument's description, which a model reads.

mod proposals;
mod record;
mod schemas;
mod scores;

pub use self::record::report_outcome;
use crate::mcp::tool::{Reach, Tool, ToolSet};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "rate_skill",
            record::rate_skill,
            "Record the user's rating of a skill.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "report_skill_usage",
            record::report_skill_usage,
            "Record a use of a skill that did not go through this server.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Repository,
            "get_skill_scores",
            scores::get_skill_scores,
            "Show the scores of the skills that have a history.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "import_scores",
            record::import_scores,
            "Record scores that an evaluation measured.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Repository,
            "skill_experience",
            scores::skill_experience,
            "Show one skill's scores, comments and learned notes.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "experience_record",
            record::experience_record,
            "As report_outcome, for a skill by name.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "propose_skill_improvement",
            proposals::propose_skill_improvement,
            "Propose a better text for a skill. A person decides.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Repository,
            "list_skill_proposals",
            proposals::list_skill_proposals,
            "List proposed improvements.",
        ),
    ]
}
