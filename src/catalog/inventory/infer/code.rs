//! The languages that a helper's blocks of code and its globs are in.

use crate::technology::{Rule, Technologies};

/// The language of each block of code in `body`. Blocks of shell, data or plain text are left out.
pub fn languages_of_blocks<'a>(body: &str, technologies: &'a Technologies) -> Vec<&'a Rule> {
    let mut languages: Vec<&Rule> = Vec::new();
    // Most blocks of a body have the same label, so each label is looked up once.
    let mut known: Vec<(&str, Option<&Rule>)> = Vec::new();
    for line in body.lines() {
        let Some(info) = line.trim_start().strip_prefix("```") else {
            continue;
        };
        let Some(label) = info.split_whitespace().next() else {
            continue;
        };
        let language = match known.iter().find(|(other, _)| *other == label) {
            Some(&(_, language)) => language,
            None => {
                let language = language_called(label, technologies);
                known.push((label, language));
                language
            }
        };
        languages.extend(language);
    }
    languages
}

/// The languages of the files that `globs` match. Empty if one of them may match another file.
pub fn languages_of_globs<'a>(globs: &[String], technologies: &'a Technologies) -> Vec<&'a Rule> {
    let mut languages: Vec<&Rule> = Vec::new();
    for glob in globs {
        let (_, endings) = glob.rsplit_once('.').unwrap_or_default();
        for ending in endings.trim_matches(['{', '}']).split(',') {
            let Some(language) = language_of_extension(ending, technologies) else {
                return Vec::new();
            };
            if languages.iter().all(|known| known.id != language.id) {
                languages.push(language);
            }
        }
    }
    languages
}

fn language_called<'a>(label: &str, technologies: &'a Technologies) -> Option<&'a Rule> {
    let named = technologies
        .get(label)
        .filter(|rule| rule.is_stack_language());
    named.or_else(|| language_of_extension(label, technologies))
}

fn language_of_extension<'a>(ending: &str, technologies: &'a Technologies) -> Option<&'a Rule> {
    technologies.all().iter().find(|rule| {
        rule.is_stack_language() && rule.extensions.iter().any(|known| known == ending)
    })
}
