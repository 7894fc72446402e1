//! What keeps a description from doing its job.

use serde::Serialize;

use crate::catalog::inventory::{self, Holds};
use crate::catalog::library::Helper;
use crate::support::{disk, frontmatter, text, word_lists};

const SHORTEST: usize = 40;
const LONGEST: usize = 1024;

#[derive(Serialize)]
pub struct Problem {
    pub id: String,
    pub name: String,
    pub path: String,
    pub problem: &'static str,
    pub fix: &'static str,
}

/// `meets_prompts` is None where there are no prompts to go by.
pub fn problems(skill: &Helper, meets_prompts: Option<bool>) -> Vec<Problem> {
    let Some(installation) = skill
        .installation
        .as_ref()
        .filter(|installation| installation.root.holds == Holds::Skills)
    else {
        return Vec::new();
    };
    let source = disk::read_text(&installation.path).unwrap_or_default();
    let keys = frontmatter::parse(&source).keys;
    let (name, written) = (
        keys.get("name").text().unwrap_or(""),
        keys.get("description").text().unwrap_or(""),
    );
    let is_valid_name =
        name.is_ascii() && (1..=64).contains(&name.len()) && text::slug(name) == name;
    let lowercase = skill.description.to_lowercase();
    let says_when = lowercase
        .split(|c: char| !c.is_alphanumeric())
        .any(|word| word_lists::has("occasion", word))
        || [
            "use for", "use to", "use this", "use it", "used for", "used to",
        ]
        .iter()
        .any(|phrase| lowercase.contains(phrase));
    // The list of words is English.
    let is_latin =
        lowercase.chars().filter(char::is_ascii).count() * 10 >= lowercase.chars().count() * 9;
    let checks = [
        (
            skill.description.chars().count() < SHORTEST,
            "too_short",
            "Say what it does and when to use it",
        ),
        (
            meets_prompts == Some(false),
            "no_prompt_overlap",
            "None of its words occurs in your prompts; use the words that you would type",
        ),
        (
            !says_when && is_latin,
            "no_trigger_vocabulary",
            "Add a sentence that starts with \"Use when\"",
        ),
        (
            written.trim().is_empty(),
            "no_description",
            "Most hosts skip it; add a `description`",
        ),
        (
            written.chars().count() > LONGEST,
            "too_long",
            "A strict host refuses more than 1,024 characters",
        ),
        (
            !keys.is_null() && frontmatter::strict(&source).is_none(),
            "invalid_yaml",
            "Copilot CLI refuses it; put values that hold a colon in quotes",
        ),
        (
            !is_valid_name,
            "invalid_name",
            "A strict host wants a `name` of 1 to 64 lowercase letters, digits and hyphens",
        ),
        (
            is_valid_name && name != inventory::name_on_disk(&installation.path),
            "name_mismatch",
            "A strict host wants the folder to have the skill's name",
        ),
    ];
    let problem = |(_, problem, fix)| Problem {
        id: skill.id.to_string(),
        name: skill.name.clone(),
        path: skill.path().unwrap_or_default(),
        problem,
        fix,
    };
    checks
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(problem)
        .collect()
}
