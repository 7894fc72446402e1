//! Makes what a person or an agent wrote fit to be stored, shared and shown.

use crate::records::events::MAX_COMMENT_CHARACTERS;
use crate::source::vet;
use crate::support::text;

/// Only this much of a text is searched for secrets. The rest is past every limit anyway.
const MAX_INPUT_BYTES: usize = 8000;
const MAX_RATIONALE_CHARACTERS: usize = 2000;

/// One printable line of at most `limit` characters, with no secret in it. None if nothing is left.
pub fn clean(written: Option<&str>, limit: usize) -> Option<String> {
    let start = text::prefix(written?, MAX_INPUT_BYTES);
    let unstyled = anstream::adapter::strip_str(start).to_string();
    let line = text::one_line(&text::printable(&vet::redact(&unstyled)));
    if line.is_empty() {
        return None;
    }
    Some(text::shorten(&line, limit).into_owned())
}

/// The comment on a rating, as it is stored.
pub fn clean_comment(written: Option<&str>) -> Option<String> {
    clean(written, MAX_COMMENT_CHARACTERS)
}

/// The rationale of a proposal, as it is stored: empty if none was given.
pub fn clean_rationale(written: Option<&str>) -> String {
    clean(written, MAX_RATIONALE_CHARACTERS).unwrap_or_default()
}

/// A skill's name or id as someone typed it, without the type.
pub fn strip_type(name: &str) -> &str {
    name.trim_start_matches("skill/")
}
