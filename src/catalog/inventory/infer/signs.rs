//! The needs of a helper whose name, heading and description state none, from its tags, its globs
//! and its code.

use super::evidence::Evidence;
use super::passage::{Passage, is_in};
use crate::support::word_lists::WordList;
use crate::technology::needs::{Basis, Breadth, Group, Needs, Requirement};
use crate::technology::{Category, Inference, Rule, Technologies, Tier};

/// Fewer blocks of code in one language may be examples of something general.
const MIN_BLOCKS: usize = 4;
/// Where the code imports the package that the helper is named after, fewer will do.
const MIN_BLOCKS_OF_PACKAGE: usize = 2;

/// A variable that ends so shows the client of a hosted service, which people use from anywhere.
const KEY_ENDINGS: [&str; 2] = ["_API_KEY", "_TOKEN"];

const TYPED_LANGUAGE: &str = "typescript";
const NPM_LANGUAGES: [&str; 2] = ["javascript", TYPED_LANGUAGE];

pub fn needs_in_signs(
    name: &Passage<'_>,
    evidence: &Evidence<'_>,
    technologies: &Technologies,
) -> Option<Needs> {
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
    let known = technologies.all().iter().find(|rule| {
        let mut listed = rule.packages.get("npm").into_iter().flatten();
        rule.inference == Inference::Needed && listed.any(|listed| listed == package)
    });
    if let Some(rule) = known {
        return Some(needs([rule.id.as_str()], Basis::Code, None));
    }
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

/// The library on npm that the helper is named after and imports. A repository with no JavaScript
/// cannot take that up. Plain scripts that use a package serve any repository, so the code has to be
/// typed, or the description has to speak of a library.
fn own_npm_package<'a>(name: &Passage<'_>, evidence: &'a Evidence<'_>) -> Option<&'a str> {
    let blocks = &evidence.block_languages;
    let is_javascript = blocks.len() >= MIN_BLOCKS_OF_PACKAGE
        && blocks
            .iter()
            .all(|rule| NPM_LANGUAGES.contains(&rule.id.as_str()));
    let typed = blocks.iter().filter(|rule| rule.id == TYPED_LANGUAGE);
    let mut described = evidence.description.words.iter();
    let is_library =
        typed.count() >= MIN_BLOCKS || described.any(|word| is_in(WordList::Library, word));
    let word = name.words.first()?;
    let is_hosted = KEY_ENDINGS
        .iter()
        .any(|ending| evidence.body.text.contains(ending));
    if is_hosted
        || !is_javascript
        || !is_library
        || is_in(WordList::General, word)
        || is_in(WordList::Common, word)
    {
        return None;
    }
    let own = word.text.to_lowercase();
    let own = own.strip_suffix("js").unwrap_or(&own);
    let mut packages = evidence.quoted_imports().map(package_of_module);
    packages.find(|package| {
        package
            .split(['@', '/', '-', '.'])
            .any(|part| !part.is_empty() && part == own)
    })
}

/// `fp-ts` for `fp-ts/Option`, and `@acme/ui` for `@acme/ui/button`. Empty for a local module.
fn package_of_module(module: &str) -> &str {
    if module.starts_with(['.', '~', '/']) || module.starts_with("@/") {
        return "";
    }
    let slashes_within = usize::from(module.starts_with('@'));
    match module.match_indices('/').nth(slashes_within) {
        Some((end, _)) => &module[..end],
        None => module,
    }
}
