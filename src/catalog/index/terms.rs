//! Text → search terms, the same for skills and for tasks.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::support::word_lists;

/// Anything longer is a hash or a blob.
const MAX_WORD_BYTES: usize = 40;

/// The term that stands for a technology under all of its names. No word can spell it.
pub fn of_technology(id: &str) -> String {
    format!("@{id}")
}

/// Calls `each` with every word of `text`, in lowercase. Scripts without spaces give overlapping pairs of characters.
pub fn words(text: &str, mut each: impl FnMut(&str)) {
    let folded = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        fold(text)
    };
    let is_letter = |c: char| c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c));
    for run in folded
        .split(|c| !is_letter(c))
        .filter(|run| !run.is_empty())
    {
        if run.is_ascii() {
            each(run);
            continue;
        }
        let letters: Vec<char> = run.chars().collect();
        for part in letters.chunk_by(|&a, &b| script(a) == script(b)) {
            match part.first().map(|&first| script(first)) {
                // In Japanese these are nearly all particles and endings.
                Some(Script::Hiragana) if part.len() < 4 => {}
                Some(Script::Spaced) => each(&String::from_iter(part)),
                _ => part
                    .windows(part.len().min(2))
                    .for_each(|pair| each(&String::from_iter(pair))),
            }
        }
    }
}

/// What is looked up for a word; None for one that says nothing.
pub fn term(word: &str) -> Option<String> {
    if word.len() > MAX_WORD_BYTES || word_lists::has("stop", word) {
        return None;
    }
    Some(match word.chars().next()? {
        'a'..='z' => Stemmer::create(Algorithm::English).stem(word).into_owned(),
        'а'..='я' => Stemmer::create(Algorithm::Russian).stem(word).into_owned(),
        _ => word.to_owned(),
    })
}

/// Without case, width and Latin accents, which people leave out when they type.
fn fold(text: &str) -> String {
    let mut after_latin = false;
    let unaccented = text.nfkd().filter(|&c| {
        let is_accent = is_combining_mark(c);
        after_latin = if is_accent { after_latin } else { c.is_ascii() };
        !(is_accent && after_latin)
    });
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
            let mut terms = Vec::new();
            words(text, |word| terms.extend(term(word)));
            assert_eq!(terms.join(" "), expected);
        }
    }
}
