//! The needs that only a helper's description states.

use std::collections::BTreeSet;

use super::evidence::Evidence;
use super::passage::{Passage, is_in};
use crate::support::word_lists::WordList;
use crate::technology::needs::{Basis, Breadth, Group, Needs, Requirement};
use crate::technology::{Category, Inference, Mention, Tier, Word};

/// How often the body must name a technology that only the description gives.
const MIN_MENTIONS_IN_BODY: usize = 3;

/// If a technology in the description's opening is what the helper is about, then any one of the
/// technologies that the description names will do.
pub fn needs_in_description(evidence: &Evidence<'_>) -> Option<Needs> {
    let description = &evidence.description;
    // What follows "not" or "instead" is what the helper is not for.
    let affirmed_end = end_before(&description.words, |word| is_in(WordList::Excluding, word));
    let meant: Vec<&Mention<'_>> = description
        .mentions
        .iter()
        .filter(|mention| mention.words.start < affirmed_end && is_meant(mention, evidence))
        .collect();

    let opening_end = end_before(&description.words, ends_opening);
    let subject = meant
        .iter()
        .find(|mention| mention.words.start < opening_end && is_subject(mention, evidence))?;

    let ids: BTreeSet<&str> = meant
        .iter()
        .map(|mention| mention.rule.id.as_str())
        .collect();
    let mut groups = vec![Group {
        any_of: ids.iter().copied().map(Requirement::any_version).collect(),
        is_binding: true,
    }];
    // Any of them keeps the helper from being unloaded, but only its subject gets it loaded.
    if ids.len() > 1 {
        groups.push(Group {
            any_of: vec![Requirement::any_version(&subject.rule.id)],
            is_binding: false,
        });
    }
    Some(Needs {
        groups,
        basis: Basis::Description,
        breadth: Breadth::Narrow,
        doubt: None,
    })
}

/// How many words come before the first that `is_end` accepts. The very first word ends nothing.
fn end_before(words: &[Word<'_>], is_end: impl Fn(&Word<'_>) -> bool) -> usize {
    (1..words.len())
        .find(|&index| is_end(&words[index]))
        .unwrap_or(words.len())
}

/// Whether `word` starts a second sentence, an aside or an example.
fn ends_opening(word: &Word<'_>) -> bool {
    word.gap.contains(". ") || word.gap.contains(['(', '—']) || is_in(WordList::Illustrating, word)
}

/// Whether `mention` surely means its technology, and that technology can be a need.
fn is_meant(mention: &Mention<'_>, evidence: &Evidence<'_>) -> bool {
    if mention.rule.inference == Inference::Never {
        return false;
    }
    !mention.is_ambiguous
        || (evidence.description.first_word(mention).has_capital()
            && evidence.confirms(mention.rule))
}

/// Whether `mention` is what the helper is about, and not an example, a means or an aside.
fn is_subject(mention: &Mention<'_>, evidence: &Evidence<'_>) -> bool {
    let rule = mention.rule;
    let description = &evidence.description;
    let in_body = evidence
        .body
        .mentions
        .iter()
        .filter(|other| other.rule.id == rule.id || other.rule.implies.contains(&rule.id));
    rule.tier == Tier::Core
        && rule.inference == Inference::Needed
        && rule.category != Category::Data
        && !is_in_series(mention, description)
        && !is_means(mention, description)
        && !description.is_ingredient(mention)
        && (in_body.count() >= MIN_MENTIONS_IN_BODY || evidence.is_tagged_with(rule))
}

/// Whether a comma, a slash, "and" or "or" stands on either side of `mention`.
fn is_in_series(mention: &Mention<'_>, description: &Passage<'_>) -> bool {
    const SEPARATORS: [char; 2] = [',', '/'];
    const CONJUNCTIONS: &[&str] = &["and", "or"];
    description.first_word(mention).gap.contains(SEPARATORS)
        || description.follows(mention, CONJUNCTIONS)
        || description
            .word_after(mention)
            .is_some_and(|word| word.gap.contains(SEPARATORS) || word.is(CONJUNCTIONS))
}

/// Whether `mention` says how the helper works, and not what the repository uses: "Edits
/// spreadsheets with Python" does, while "for Python" and "Python projects" do not.
fn is_means(mention: &Mention<'_>, description: &Passage<'_>) -> bool {
    let is_scripting_language = !mention.rule.shebangs.is_empty();
    (is_scripting_language || WordList::Means.contains(&mention.rule.id))
        && !description.follows(mention, &["for"])
        && !description
            .word_after(mention)
            .is_some_and(|word| is_in(WordList::Owning, word))
}
