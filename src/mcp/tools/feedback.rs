//! The tools for ratings, scores and proposals.

use crate::mcp::tool::{Reach, Tool, ToolSet};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "rate_skill",
            crate::feedback::rate,
            "Record the user's rating of a skill.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "report_skill_usage",
            crate::feedback::report_usage,
            "Record a use of a skill that did not go through this server.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Repository,
            "get_skill_scores",
            crate::feedback::scores::get_scores,
            "Show the scores of the skills that have a history.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "import_scores",
            crate::feedback::import_scores,
            "Record scores that an evaluation measured.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Repository,
            "skill_experience",
            crate::feedback::scores::skill_experience,
            "Show one skill's scores, comments and learned notes.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "experience_record",
            crate::feedback::record_experience,
            "As report_outcome, for a skill by name.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Records,
            "propose_skill_improvement",
            crate::feedback::proposals::propose,
            "Propose a better text for a skill. A person decides.",
        ),
        Tool::new(
            ToolSet::Feedback,
            Reach::Repository,
            "list_skill_proposals",
            crate::feedback::proposals::list_proposals,
            "List proposed improvements.",
        ),
    ]
}
