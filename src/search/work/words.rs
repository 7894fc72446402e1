//! Picks the words of a text that may be paths. It looks at no file.

use std::collections::BTreeSet;

use crate::scan::paths::{extension, file_name};
use crate::support::text;
use crate::technology::Technologies;

/// Only this much of a text is read, and only this many words are taken, since each costs a look
/// at the disk.
const MAX_TEXT_BYTES: usize = 16_000;
const MAX_WORDS: usize = 64;

/// These stand around a path and not in it. Brackets may be in one, as in `app/[id]/page.tsx`.
const SEPARATORS: &str = "`\"'<>,;|*{}=";
const OPENERS: [char; 3] = ['(', '[', '@'];
const CLOSERS: [char; 6] = ['.', ':', '!', '?', ')', ']'];

/// A word that starts with a name that ends so is a web address without its scheme.
const HOST_ENDINGS: [&str; 6] = [".com", ".org", ".net", ".io", ".dev", "docs.rs"];

/// The words that may be paths, each once, with `/` for `\` and without a line number.
pub fn path_words(text: &str) -> Vec<String> {
    // The space parts a Markdown link's text from its target.
    let text = text::prefix(text, MAX_TEXT_BYTES).replace("](", " ");
    let mut words = Vec::new();
    for run in text.split_whitespace().filter(|run| !run.contains("://")) {
        for piece in run.split(is_separator) {
            let piece = piece.replace('\\', "/");
            let word =
                without_position(piece.trim_start_matches(OPENERS).trim_end_matches(CLOSERS));
            if may_be_path(word) && !words.iter().any(|known| known == word) {
                words.push(word.to_owned());
            }
            if words.len() == MAX_WORDS {
                return words;
            }
        }
    }
    words
}

fn is_separator(c: char) -> bool {
    SEPARATORS.contains(c) || !(c.is_ascii() || c.is_alphanumeric())
}

/// Cuts off a place in the file, as in `a.go:12:3`, `a.go#L12`, `a.cs(12)` and `a.py::test_b`.
pub fn without_position(path: &str) -> &str {
    let name = file_name(path);
    match name.find([':', '#', '(']) {
        Some(at) if at > 0 => &path[..path.len() - name.len() + at],
        _ => path,
    }
}

fn may_be_path(word: &str) -> bool {
    let first = word.split(['/', ':']).next().unwrap_or(word);
    if first.starts_with("www.") || HOST_ENDINGS.iter().any(|end| first.ends_with(end)) {
        return false;
    }
    // Such as Dockerfile and Makefile. Any other plain word is taken for a word.
    let is_tool_file = word.starts_with(char::is_uppercase) && word.ends_with("file");
    is_tool_file || (word.contains(['/', '.']) && word.contains(char::is_alphabetic))
}

/// Whether a word with a language's extension reads as a file, unlike "Node.js" or "9 a.m.".
pub fn reads_as_file(word: &str, technologies: &Technologies) -> bool {
    let name = file_name(word).to_lowercase();
    if let Some(stem) = name.strip_suffix(".js") {
        let is_known = |id: &str| technologies.get(id).is_some();
        // "React/Next.js" has a slash too, but a file with such a name is in lowercase.
        let may_be_name = !word.contains('/') || file_name(word) != name;
        return !(may_be_name && (is_known(stem) || is_known(&format!("{stem}js"))));
    }
    !name.ends_with("a.m") && !name.ends_with("p.m") || word.contains('/')
}

/// The ids of the languages of the files that `text` names, by their extensions alone. It needs no
/// profile and only the technologies' names, so it is cheap enough for every prompt.
pub fn languages_of_named_files<'a>(
    text: &str,
    technologies: &'a Technologies,
) -> BTreeSet<&'a str> {
    let mut languages = BTreeSet::new();
    for word in path_words(text) {
        if let Some(extension) = extension(&word)
            && reads_as_file(&word, technologies)
        {
            let rules = technologies.with_extension(extension);
            languages.extend(
                rules
                    .filter(|rule| rule.is_source_language())
                    .map(|rule| rule.id.as_str()),
            );
        }
    }
    languages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_names_languages_by_its_files_and_not_by_products_or_addresses() {
        let technologies = Technologies::names_only();
        let cases: [(&str, &[&str]); 4] = [
            ("port `src/a.go:12` to web\\b.tsx.", &["go", "typescript"]),
            ("why does (test_x.py::test_y) fail?", &["python"]),
            ("use React/Next.js and node.js by 9 a.m.", &[]),
            (
                "see https://x.test/a.go, github.com/a/b.py and docs.rs",
                &[],
            ),
        ];
        for (text, expected) in cases {
            let found = languages_of_named_files(text, &technologies);
            assert_eq!(Vec::from_iter(found), expected, "{text}");
        }
    }
}
