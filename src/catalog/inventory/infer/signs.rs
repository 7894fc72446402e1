//! The needs of a helper whose name, heading and description state none, from its tags, its globs
//! and its code.

use super::evidence::Evidence;
use super::passage::{Passage, is_in};
use crate::support::word_lists::WordList;
use crate::technology::needs::{Basis, Breadth, Group, Needs, Requirement};
use crate::technology::{Category, Inference, Rule, Tier};

/// Fewer blocks of code in one language may be examples of something general.
const MIN_BLOCKS: usize = 4;
/// Where the code imports the package that the helper is named after, fewer will do.
const MIN_BLOCKS_OF_PACKAGE: usize = 2;

const NPM_LANGUAGES: [&str; 2] = ["javascript", "typescript"];

pub fn needs_in_signs(name: &Passage<'_>, evidence: &Evidence<'_>) -> Option<Needs> {
    if let Some(rule) = leading_tag(evidence) {
        return Some(needs([rule.id.as_str()], Basis::Tags, None));
    }
    if !evidence.glob_languages.is_empty() {
        let ids = evidence.glob_languages.iter().map(|rule| rule.id.as_str());
        let doubt = "only its globs say what it is for".to_owned();
        return Some(needs(ids, Basis::Globs, Some(doubt)));
    }
    if let Some(language) = only_language(evidence) {
        return Some(needs([language.id.as_str()], Basis::Code, None));
    }
    let package = own_npm_package(name, evidence)?;
    let doubt = format!("it is for `{package}`, which kitroute cannot detect");
    Some(needs(NPM_LANGUAGES, Basis::Code, Some(doubt)))
}

fn needs<'a>(ids: impl IntoIterator<Item = &'a str>, basis: Basis, doubt: Option<String>) -> Needs {
    Needs {
        groups: vec![Group {
            any_of: ids.into_iter().map(Requirement::any_version).collect(),
            is_binding: true,
        }],
        basis,
        breadth: Breadth::Narrow,
        doubt,
    }
}

/// The language or framework that is the first of the tags, if the globs or the code bear it out.
fn leading_tag<'a>(evidence: &'a Evidence<'_>) -> Option<&'a Rule> {
    let mention = evidence.tags.mentions.first()?;
    let rule = mention.rule;
    let is_foundation = rule.tier == Tier::Core
        && rule.inference == Inference::Needed
        && matches!(rule.category, Category::Language | Category::Framework)
        && !WordList::Ubiquitous.contains(&rule.id);
    let is_borne_out = if mention.is_ambiguous {
        evidence.confirms(rule)
    } else {
        !evidence.glob_languages.is_empty() || evidence.confirms_in_body(rule)
    };
    (mention.words.start == 0 && is_foundation && is_borne_out).then_some(rule)
}

/// The language that all of many blocks of code are in. General advice is often shown in Python or
/// JavaScript, so those say nothing.
fn only_language<'a>(evidence: &'a Evidence<'_>) -> Option<&'a Rule> {
    let blocks = &evidence.block_languages;
    let first = *blocks.first()?;
    let is_only = blocks.len() >= MIN_BLOCKS && blocks.iter().all(|rule| rule.id == first.id);
    (is_only && !WordList::Ubiquitous.contains(&first.id)).then_some(first)
}

/// The word of the name that is a library on npm, by the helper's own account. A repository with no
/// JavaScript cannot take that up. A package that is run and not imported serves any repository.
fn own_npm_package<'a>(name: &Passage<'a>, evidence: &Evidence<'_>) -> Option<&'a str> {
    let blocks = &evidence.block_languages;
    let is_javascript = blocks.len() >= MIN_BLOCKS_OF_PACKAGE
        && blocks
            .iter()
            .all(|rule| NPM_LANGUAGES.contains(&rule.id.as_str()));
    let mut described = evidence.description.words.iter();
    if !is_javascript || !described.any(|word| is_in(WordList::Library, word)) {
        return None;
    }
    let word = name.words.first()?;
    let is_own = !is_in(WordList::General, word)
        && !is_in(WordList::Common, word)
        && evidence.imports_npm_package(word.text);
    is_own.then_some(word.text)
}
