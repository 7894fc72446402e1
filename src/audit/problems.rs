//! What keeps a skill's description from doing its job.

use std::path::Path;

use serde::Serialize;

use crate::catalog::inventory::{self, Holds};
use crate::catalog::library::Helper;
use crate::support::ids::HelperId;
use crate::support::word_lists::WordList;
use crate::support::{disk, frontmatter, text};

/// Fewer characters cannot say both what a skill does and when to use it.
const MIN_DESCRIPTION_CHARACTERS: usize = 40;
/// A strict host refuses a longer description or name.
const MAX_DESCRIPTION_CHARACTERS: usize = 1024;
const MAX_NAME_BYTES: usize = 64;
/// These say when to use a skill, as do the words of the `occasion` list.
const TRIGGER_PHRASES: [&str; 6] = [
    "use for", "use to", "use this", "use it", "used for", "used to",
];

#[derive(Serialize)]
pub struct Problem {
    pub id: HelperId,
    pub name: String,
    pub path: String,
    #[serde(rename = "problem")]
    pub kind: ProblemKind,
    pub fix: &'static str,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    TooShort,
    NoPromptOverlap,
    NoTriggerVocabulary,
    NoDescription,
    TooLong,
    InvalidYaml,
    InvalidName,
    NameMismatch,
}

impl ProblemKind {
    fn fix(self) -> &'static str {
        match self {
            Self::TooShort => "Say what it does and when to use it",
            Self::NoPromptOverlap => {
                "None of its words occurs in your prompts; use the words that you would type"
            }
            Self::NoTriggerVocabulary => "Add a sentence that starts with \"Use when\"",
            Self::NoDescription => "Most hosts skip it; add a `description`",
            Self::TooLong => "A strict host refuses more than 1,024 characters",
            Self::InvalidYaml => "Copilot CLI refuses it; put values that hold a colon in quotes",
            Self::InvalidName => {
                "A strict host wants a `name` of 1 to 64 lowercase letters, digits and hyphens"
            }
            Self::NameMismatch => "A strict host wants the folder to have the skill's name",
        }
    }
}

/// The problems of a skill in a folder of skills. Any other helper has none.
pub fn problems(skill: &Helper, misses_all_prompts: bool) -> Vec<Problem> {
    let Some(installation) = &skill.installation else {
        return Vec::new();
    };
    if installation.root.holds != Holds::Skills {
        return Vec::new();
    }
    let mut kinds = Vec::new();
    if skill.description.chars().count() < MIN_DESCRIPTION_CHARACTERS {
        kinds.push(ProblemKind::TooShort);
    }
    if misses_all_prompts {
        kinds.push(ProblemKind::NoPromptOverlap);
    }
    if lacks_trigger(&skill.description) {
        kinds.push(ProblemKind::NoTriggerVocabulary);
    }
    kinds.extend(frontmatter_problems(&installation.path));
    let problems = kinds.into_iter().map(|kind| Problem {
        id: skill.id.clone(),
        name: skill.name.clone(),
        path: skill.path().unwrap_or_default(),
        kind,
        fix: kind.fix(),
    });
    problems.collect()
}

/// Whether a description does not say when to use the skill. The words that say so are English, so
/// a description of which less than nine tenths is ASCII is not judged.
fn lacks_trigger(description: &str) -> bool {
    let lowercase = description.to_lowercase();
    let ascii = lowercase.chars().filter(char::is_ascii).count();
    if ascii * 10 < lowercase.chars().count() * 9 {
        return false;
    }
    let mut words = lowercase.split(|c: char| !c.is_alphanumeric());
    let has_word = words.any(|word| WordList::Occasion.contains(word));
    let mut phrases = TRIGGER_PHRASES.iter();
    !has_word && !phrases.any(|phrase| lowercase.contains(phrase))
}

/// What a stricter reader than kitroute would object to in the skill's main file.
fn frontmatter_problems(file: &Path) -> Vec<ProblemKind> {
    // A file that has become unreadable since the inventory shows as having no frontmatter.
    let source = disk::followed(file).read_text().unwrap_or_default();
    let keys = frontmatter::parse(&source).keys;
    let name = keys.get("name").text().unwrap_or("");
    let description = keys.get("description").text().unwrap_or("");

    let mut kinds = Vec::new();
    if description.trim().is_empty() {
        kinds.push(ProblemKind::NoDescription);
    }
    if description.chars().count() > MAX_DESCRIPTION_CHARACTERS {
        kinds.push(ProblemKind::TooLong);
    }
    if !keys.is_null() && frontmatter::strict(&source).is_none() {
        kinds.push(ProblemKind::InvalidYaml);
    }
    if !is_valid_name(name) {
        kinds.push(ProblemKind::InvalidName);
    } else if name != inventory::name_on_disk(file) {
        kinds.push(ProblemKind::NameMismatch);
    }
    kinds
}

fn is_valid_name(name: &str) -> bool {
    name.is_ascii() && (1..=MAX_NAME_BYTES).contains(&name.len()) && text::slug(name) == name
}
