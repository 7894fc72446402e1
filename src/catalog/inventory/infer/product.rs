//! Spots a product in a helper's name that no rule knows.
//!
//! "python-frobnix" is not for every Python repository, and kitroute cannot tell which of them
//! have Frobnix.

use super::evidence::Evidence;
use super::passage::{Passage, is_in};
use crate::support::word_lists::WordList;
use crate::technology::Word;

/// A shorter word is too likely to be an abbreviation of something common.
const MIN_PRODUCT_BYTES: usize = 3;

/// A word is a proper noun if more than this share of its uses in prose have a capital.
const PROPER_NOUN_SHARE: f64 = 0.75;

/// The doubt for the first of `name_words` that the text treats as a proper noun or as a package.
pub fn unknown_product_doubt(name_words: &[Word<'_>], evidence: &Evidence<'_>) -> Option<String> {
    let product = name_words
        .iter()
        .find(|word| is_product(word, name_words, evidence))?;
    Some(format!(
        "its name also has `{}`, which kitroute cannot detect",
        product.text
    ))
}

fn is_product(word: &Word<'_>, name_words: &[Word<'_>], evidence: &Evidence<'_>) -> bool {
    if is_in(WordList::General, word)
        || is_in(WordList::Common, word)
        || word.text.len() < MIN_PRODUCT_BYTES
        || word.text.starts_with(char::is_numeric)
    {
        return false;
    }
    is_proper_noun(word, evidence)
        || starts_module_path(word, name_words, &evidence.description)
        || evidence.uses_package(&word.text.to_ascii_lowercase())
}

fn is_proper_noun(word: &Word<'_>, evidence: &Evidence<'_>) -> bool {
    let mut uses = 0;
    let mut capitalised = 0;
    for passage in [&evidence.description, &evidence.body] {
        for (previous, current) in passage.words.iter().zip(passage.words.iter().skip(1)) {
            if current.gap != " " || !current.text.eq_ignore_ascii_case(word.text) {
                continue;
            }
            if !current.has_capital() {
                uses += 1;
            } else if !previous.has_capital() {
                // After another capitalised word it may be part of a title, which says nothing.
                uses += 1;
                capitalised += 1;
            }
        }
    }
    f64::from(capitalised) > f64::from(uses) * PROPER_NOUN_SHARE
}

/// Whether the description has `word/other` for another word of the name, as it has `google/wire`
/// for "golang-google-wire".
fn starts_module_path(word: &Word<'_>, name_words: &[Word<'_>], description: &Passage<'_>) -> bool {
    description.words.windows(2).any(|pair| {
        pair[0].text == word.text
            && pair[1].gap == "/"
            && name_words.iter().any(|other| other.text == pair[1].text)
    })
}
