//! Text → search terms, the same for skills and for tasks.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::support::word_lists::WordList;

/// Anything longer is a hash or a blob.
const MAX_WORD_BYTES: usize = 40;
/// In Japanese, shorter runs of hiragana are nearly all particles and endings.
const MIN_HIRAGANA: usize = 4;

/// The term that stands for a technology under all of its names. No word can spell it.
pub fn of_technology(id: &str) -> String {
    format!("@{id}")
}

/// The terms of a text, in order.
pub fn of_text(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    words(text, |word| terms.extend(term(word)));
    terms
}

/// Calls `each` with every word of `text`, in lowercase.
pub fn words(text: &str, mut each: impl FnMut(&str)) {
    let folded = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        fold(text)
    };
    for run in folded.split(|c| !is_letter(c)) {
        if !run.is_ascii() {
            words_by_script(run, &mut each);
        } else if !run.is_empty() {
            each(run);
        }
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// Splits a run of letters where the script changes. A script that is written without spaces gives
/// overlapping pairs of characters.
fn words_by_script(run: &str, each: &mut impl FnMut(&str)) {
    let letters: Vec<char> = run.chars().collect();
    for part in letters.chunk_by(|&a, &b| script(a) == script(b)) {
        match script(part[0]) {
            Script::Spaced => each(&String::from_iter(part)),
            Script::Hiragana if part.len() < MIN_HIRAGANA => {}
            Script::Hiragana | Script::Katakana | Script::Unspaced => {
                for pair in part.windows(part.len().min(2)) {
                    each(&String::from_iter(pair));
                }
            }
        }
    }
}

/// Whether a word is worth no term.
pub fn says_nothing(word: &str) -> bool {
    word.len() > MAX_WORD_BYTES || WordList::Stop.contains(word)
}

/// What is looked up for a word, which starts with the same letter. None for one that says nothing.
pub fn term(word: &str) -> Option<String> {
    if says_nothing(word) {
        return None;
    }
    Some(match word.chars().next()? {
        'a'..='z' => Stemmer::create(Algorithm::English).stem(word).into_owned(),
        'а'..='я' => Stemmer::create(Algorithm::Russian).stem(word).into_owned(),
        _ => word.to_owned(),
    })
}

/// The text without case, width and Latin accents, which people leave out when they type.
fn fold(text: &str) -> String {
    let mut unaccented = String::with_capacity(text.len());
    let mut is_after_latin = false;
    for c in text.nfkd() {
        if !is_combining_mark(c) {
            is_after_latin = c.is_ascii();
        } else if is_after_latin {
            continue;
        }
        unaccented.push(c);
    }
    unaccented.nfc().flat_map(char::to_lowercase).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    Hiragana,
    Katakana,
    /// Chinese characters, Hangul, Thai, Lao and Khmer.
    Unspaced,
}

fn script(letter: char) -> Script {
    match letter {
        '\u{3040}'..='\u{309f}' => Script::Hiragana,
        '\u{30a0}'..='\u{30ff}' => Script::Katakana,
        '\u{0e00}'..='\u{0eff}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{20000}'.. => Script::Unspaced,
        _ => Script::Spaced,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_script_gives_terms() {
        let cases = [
            ("Writing the tests", "write test"),
            ("Migración ＡＰＩ", "migracion api"),
            ("用Django写单元测试", "用 django 写单 单元 元测 测试"),
            ("テストを書く", "テス スト 書"),
            ("Миграции базы", "миграц баз"),
        ];
        for (text, expected) in cases {
            assert_eq!(of_text(text).join(" "), expected);
        }
    }
}
