//! Cuts that give the whole text if the separator is not in it.

/// `before("redis@sha256:1f", '@')` is `redis`.
pub fn before(text: &str, separator: char) -> &str {
    text.split_once(separator).map_or(text, |(start, _)| start)
}

/// The text before the first of any of `separators`.
pub fn before_any<const N: usize>(text: &str, separators: [char; N]) -> &str {
    text.split_once(separators).map_or(text, |(start, _)| start)
}

/// `before_str("flask # web", " #")` is `flask`.
pub fn before_str<'a>(text: &'a str, separator: &str) -> &'a str {
    text.split_once(separator).map_or(text, |(start, _)| start)
}

/// `after_last("hashicorp/aws", '/')` is `aws`.
pub fn after_last(text: &str, separator: char) -> &str {
    text.rsplit_once(separator).map_or(text, |(_, end)| end)
}

/// The longest start of `text` whose characters are all accepted, and the rest.
pub fn split_while(text: &str, accepts: impl Fn(char) -> bool) -> (&str, &str) {
    let end = text.find(|c| !accepts(c)).unwrap_or(text.len());
    text.split_at(end)
}
