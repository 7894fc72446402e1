//! Writes JSON for others to read. Its data is unchanged, but no character stands in it that a
//! terminal would obey or that would hide text: JSON itself escapes only the first 32.

use serde::Serialize;

/// What one `\uXXXX` takes.
const ESCAPE_BYTES: usize = 6;

/// On one line.
pub fn compact(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string(value).map(escape)
}

/// Indented, and with a final line end.
pub fn pretty(value: &impl Serialize) -> serde_json::Result<String> {
    Ok(escape(serde_json::to_string_pretty(value)?) + "\n")
}

/// Escapes the unsafe characters in a JSON text. They can stand only within its strings.
pub fn escape(json: String) -> String {
    if !json.contains(is_unsafe) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unsafe(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                escaped += &format!("\\u{unit:04x}");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// The most bytes that `character` takes within a string.
pub fn size_of(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\t' | '\r' => r"\n".len(),
        _ if character < ' ' || is_unsafe(character) => character.len_utf16() * ESCAPE_BYTES,
        _ => character.len_utf8(),
    }
}

fn is_unsafe(character: char) -> bool {
    matches!(
        character,
        // Delete and the C1 controls.
        '\u{7f}'..='\u{9f}'
            // Direction marks.
            | '\u{61c}' | '\u{200e}' | '\u{200f}'
            // Line and paragraph separators, direction embeddings and overrides, and isolates.
            | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
            // Invisible tags.
            | '\u{e0000}'..='\u{e007f}'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_character_reads_back_as_it_was_and_takes_no_more_than_its_size() {
        for character in ('\0'..'\u{2100}').chain('\u{e0000}'..'\u{e0100}') {
            let json = compact(&character).unwrap();
            assert!(!json.contains(is_unsafe) && !json.contains(char::is_control));
            assert_eq!(serde_json::from_str::<char>(&json).unwrap(), character);
            assert!(json.len() - r#""""#.len() <= size_of(character));
        }
    }
}
