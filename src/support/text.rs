//! Small operations on text that other people wrote.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::Serialize;
use sha2::{Digest, Sha256};

/// UTF-8 or UTF-16, with or without a byte-order mark; stray bytes are Windows-1252. Lines end in `\n`.
pub fn decode(bytes: Vec<u8>) -> String {
    let unmarked = match bytes.as_slice() {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    };
    let text = match Encoding::for_bom(&bytes)
        .map(|(encoding, _)| encoding)
        .or(unmarked)
    {
        Some(encoding) => encoding.decode_with_bom_removal(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| mend(error.as_bytes())),
    };
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// Byte by byte, because a UTF-8 file with one pasted Latin-1 character is the usual case.
fn mend(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count() as u32
        + 1
}

/// Each line with the offset of its start.
pub fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.trim_end_matches('\n')))
    })
}

/// An estimate: a real tokenizer takes longer to start than a whole scan.
pub fn tokens(text: &str) -> u32 {
    text.len().div_ceil(4) as u32
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, the last of them `…` if any were cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let mut ends = text
        .char_indices()
        .map(|(offset, _)| offset)
        .skip(limit.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some(end), Some(_)) => format!("{}…", text[..end].trim_end()).into(),
        _ => text.into(),
    }
}

/// The longest start of `text` that has at most `bytes` bytes.
pub fn prefix(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len()))
        .rev()
        .find_map(|end| text.get(..end))
        .unwrap_or_default()
}

/// Without the characters that could move a terminal's cursor or reorder what it shows.
pub fn printable(text: &str) -> String {
    let hidden = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().filter(|&c| !hidden(c)).collect()
}

/// Lowercase letters and digits of any script, with single hyphens between them.
pub fn slug(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(hex_digit)
        .collect()
}

fn hex_digit(nibble: u8) -> Option<char> {
    char::from_digit(nibble.into(), 16)
}

/// The name that a unit variant has in JSON and TOML.
pub fn label(value: &impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|json| json.as_str().map(str::to_owned))
        .unwrap_or_default()
}

/// "a", "a or b", "a, b or c".
pub fn series<T: AsRef<str>>(items: impl IntoIterator<Item = T>, last_joint: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let words: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {last_joint} {last}", rest.join(", "))
        }
        _ => words.concat(),
    }
}

/// "1 skill", "2 skills".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The words that people write for true and false.
pub fn boolean(word: &str) -> Option<bool> {
    match word.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = prefix(typed, 200).to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let slips = strsim::normalized_damerau_levenshtein(&typed, &candidate);
        let is_part = typed.len() >= 3 && candidate.contains(&typed);
        if is_part { 0.6 + slips * 0.3 } else { slips }
    };
    let scored = candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate));
    scored
        .filter(|(score, _)| *score >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|best| best.1)
}

/// "did you mean `x`?", or else `otherwise`.
pub fn did_you_mean<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    nearest(typed, candidates).map_or_else(
        || otherwise.to_owned(),
        |near| format!("did you mean `{near}`?"),
    )
}

/// Whether `text` matches `pattern`, in which `*` stands for any run of characters.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text
        .strip_prefix(first)
        .and_then(|text| text.strip_suffix(last));
    let after = |text: &'_ str, part: &str| text.find(part).map(|start| start + part.len());
    between.is_some_and(|text| {
        middle
            .split('*')
            .try_fold(text, |text, part| Some(&text[after(text, part)?..]))
            .is_some()
    })
}

/// `path` as seen from `folder`, made relative to the root. None if it leads out.
pub fn join_path(folder: &str, path: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    (!path.starts_with(['/', '\\'])).then(|| parts.join("/"))
}

/// The first lines of prose in Markdown, as one.
pub fn first_paragraph(body: &str) -> String {
    let lines = body
        .lines()
        .skip_while(|line| line.trim().is_empty() || line.starts_with('#'));
    let paragraph: Vec<&str> = lines
        .take_while(|line| !line.trim().is_empty())
        .take(10)
        .collect();
    shorten(&one_line(&paragraph.join(" ")), 300).into_owned()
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
    fn a_slip_finds_its_word_and_nonsense_finds_none() {
        assert_eq!(
            nearest("never_laod", ["always_load", "never_load"]),
            Some("never_load")
        );
        assert_eq!(nearest("zzz", ["always_load", "never_load"]), None);
    }

    #[test]
    fn wildcards_match_whole_names() {
        assert!(wildcard("docker-compose*.y*ml", "docker-compose.dev.yaml"));
        assert!(wildcard("*.csproj", "App.csproj"));
        assert!(!wildcard("a*a", "a"));
        assert!(!wildcard("vite.config.*", "invite.config.ts"));
    }
}
