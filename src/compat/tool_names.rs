//! The names that other servers gave to kitroute's tools and resources. They are accepted, so that
//! prompts written for those servers still work, but never listed.

/// context-teleport's address for the resource that is `kitroute://skills/stats` here.
pub const STATS_URI: &str = "context://skills/stats";

/// kitroute's name for the tool that a client calls `name`. A name that is no alias comes back as
/// it is.
pub fn canonical(name: &str) -> &str {
    match name {
        "skills_list" => "list_skills",
        _ => name.strip_prefix("context_").unwrap_or(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_gives_the_listed_name_and_any_other_name_stays() {
        for (called, expected) in [
            ("context_rate_skill", "rate_skill"),
            ("skills_list", "list_skills"),
            ("load_skills", "load_skills"),
            ("context_skills_list", "skills_list"),
        ] {
            assert_eq!(canonical(called), expected);
        }
    }
}
