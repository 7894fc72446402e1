//! Small operations on text that other people wrote.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::Serialize;
use sha2::{Digest, Sha256};

/// Some editors on Windows start a UTF-8 file with this.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The usual average for English prose and for code.
pub const BYTES_PER_TOKEN: usize = 4;

/// Edit distance takes quadratic time, so only this much of a mistyped name is compared.
const MAX_TYPED_BYTES: usize = 200;
/// The similarity, from 0 to 1, below which a name is not worth suggesting.
const MIN_SIMILARITY: f64 = 0.6;
/// A shorter text is part of too many names to point to one.
const MIN_PART_BYTES: usize = 3;
/// How much spelling counts among the names that contain the typed text. They score at most
/// 0.9, so a near miss of a long name still beats them.
const PART_SPELLING_WEIGHT: f64 = 0.3;

/// A first paragraph stands in for a description, so it is cut to about the length of one.
const MAX_PARAGRAPH_LINES: usize = 10;
const MAX_PARAGRAPH_CHARACTERS: usize = 300;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark. Stray bytes are read as
/// Windows-1252, and every line end becomes `\n`.
pub fn decode(bytes: Vec<u8>) -> String {
    let text = match detect_encoding(&bytes) {
        Some(encoding) => encoding.decode_with_bom_removal(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| decode_mixed(error.as_bytes())),
    };
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// The encoding that a byte-order mark names, or UTF-16 if the text starts with two ASCII
/// characters in that encoding.
fn detect_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Some(encoding);
    }
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// Reads only the invalid bytes as Windows-1252, because the usual case is a UTF-8 file with one
/// pasted Latin-1 character.
fn decode_mixed(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    let before = text.bytes().take(offset);
    before.filter(|&byte| byte == b'\n').count() as u32 + 1
}

/// Each line, without its `\n`, and the offset of its start.
pub fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next_start, line| {
        let start = *next_start;
        *next_start += line.len();
        Some((start, line.trim_end_matches('\n')))
    })
}

/// Estimates the number of tokens. A real tokenizer takes longer to start than a whole scan.
pub fn tokens(text: &str) -> u32 {
    text.len().div_ceil(BYTES_PER_TOKEN) as u32
}

/// Trims `text`, and turns each run of white space into one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cuts `text` to at most `limit` characters, the last of them `…` if any were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let mut from_last_allowed = text.char_indices().skip(limit.saturating_sub(1));
    if let Some((end, _)) = from_last_allowed.next()
        && from_last_allowed.next().is_some()
    {
        return format!("{}…", text[..end].trim_end()).into();
    }
    text.into()
}

/// The longest start of `text` that has at most `bytes` bytes.
pub fn prefix(text: &str, bytes: usize) -> &str {
    let mut end = bytes.min(text.len());
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    &text[..end]
}

/// Drops the characters that could move a terminal's cursor or reorder what it shows.
pub fn printable(text: &str) -> String {
    text.chars().filter(|&c| is_printable(c)).collect()
}

/// [`printable`], with each line end written as `\n`, so that the text cannot start a line.
pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', r"\n")
}

fn is_printable(c: char) -> bool {
    match c {
        '\n' | '\t' => true,
        // Unicode's line and paragraph separators, direction embeddings, overrides and isolates.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => false,
        _ => !c.is_control(),
    }
}

/// The words of `name`, in any script, in lowercase and with single hyphens between them.
pub fn slug(name: &str) -> String {
    let words: Vec<&str> = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("-").to_lowercase()
}

/// The SHA-256 digest in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// Two lowercase hexadecimal digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let mut text = String::with_capacity(bytes.len() * 2);
    for &byte in bytes {
        text.push(DIGITS[usize::from(byte / 16)].into());
        text.push(DIGITS[usize::from(byte % 16)].into());
    }
    text
}

/// The name that a unit variant has in JSON and TOML. A value that is not stored as a string has
/// no label, and gives an empty one.
pub fn label(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        _ => String::new(),
    }
}

/// Lists items as a sentence does: "a", "a or b", "a, b or c".
pub fn series<T: AsRef<str>>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let words: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match words.as_slice() {
        [] | [_] => words.concat(),
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// A number with its noun: "1 skill", "2 skills".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// Parses the words that people write for true and false.
pub fn boolean(word: &str) -> Option<bool> {
    match word.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The candidate that `typed` is most likely a typo for. Of equals, the first in the alphabet wins.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = prefix(typed, MAX_TYPED_BYTES).to_lowercase();
    candidates
        .into_iter()
        .map(|name| (name, similarity(&typed, &name.to_lowercase())))
        .filter(|&(_, score)| score >= MIN_SIMILARITY)
        .max_by(|(a, a_score), (b, b_score)| a_score.total_cmp(b_score).then(b.cmp(a)))
        .map(|(name, _)| name)
}

/// From 0 to 1. A name that contains the typed text is always similar enough to suggest.
fn similarity(typed: &str, name: &str) -> f64 {
    let spelling = strsim::normalized_damerau_levenshtein(typed, name);
    if typed.len() >= MIN_PART_BYTES && name.contains(typed) {
        MIN_SIMILARITY + spelling * PART_SPELLING_WEIGHT
    } else {
        spelling
    }
}

/// The hint "did you mean `x`?", or `otherwise` if no candidate is near.
pub fn did_you_mean<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    match nearest(typed, candidates) {
        Some(name) => format!("did you mean `{name}`?"),
        None => otherwise.to_owned(),
    }
}

/// Joins `path` to `folder`, which is relative to some root, and resolves `.` and `..`. None if
/// `path` is absolute or leads out of the root.
pub fn join_path(folder: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) {
        return None;
    }
    let mut parts: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The first paragraph of prose in a Markdown text, shortened and on one line.
pub fn first_paragraph(body: &str) -> String {
    let lines: Vec<&str> = body
        .lines()
        .skip_while(|line| line.trim().is_empty() || line.starts_with('#'))
        .take_while(|line| !line.trim().is_empty())
        .take(MAX_PARAGRAPH_LINES)
        .collect();
    shorten(&one_line(&lines.join(" ")), MAX_PARAGRAPH_CHARACTERS).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_encodings_give_the_same_text() {
        let little: Vec<u8> = "café\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let big: Vec<u8> = "\u{feff}café\r\n"
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect();
        for bytes in [
            little,
            big,
            b"caf\xe9\n".to_vec(),
            "\u{feff}café\r".into(),
            "café\n".into(),
        ] {
            assert_eq!(decode(bytes), "café\n");
        }
    }

    #[test]
    fn one_stray_byte_leaves_the_rest_of_utf8_alone() {
        assert_eq!(decode(b"\xc3\xa9 \x93a\x94".to_vec()), "é “a”");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("日本語です", 3), "日本…");
        assert_eq!(shorten("日本語", 3), "日本語");
        assert_eq!(prefix("日本語", 7), "日本");
    }

    #[test]
    fn a_typo_finds_its_word_and_nonsense_finds_none() {
        assert_eq!(
            nearest("never_laod", ["always_load", "never_load"]),
            Some("never_load")
        );
        assert_eq!(nearest("zzz", ["always_load", "never_load"]), None);
    }
}
