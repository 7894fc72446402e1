//! Tells what a person typed from what a host sends through the prompt hook by itself.

use super::host::Host;

/// What a person typed of `prompt`, which is nothing if it is a notification.
///
/// The marks of every host count, since some hosts run the hooks that were registered for another.
pub fn typed_words(prompt: &str) -> String {
    let mut words = prompt.to_owned();
    for tag in Host::all().flat_map(|host| &host.table().asides) {
        words = without_blocks(&words, tag);
    }
    let mut starts = Host::all().flat_map(|host| &host.table().notifications);
    if starts.any(|start| words.trim_start().starts_with(start)) {
        return String::new();
    }
    words
}

/// `text` without each `<tag>…</tag>`. A tag that is never closed opens a block that was cut short
/// if it comes first, and is otherwise a word that the user wrote.
fn without_blocks(text: &str, tag: &str) -> String {
    let opening = format!("<{tag}>");
    let closing = format!("</{tag}>");
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, block)) = rest.split_once(&opening)
        && let Some((_, after)) = block.split_once(&closing)
    {
        kept.push_str(before);
        kept.push(' ');
        rest = after;
    }
    if !rest.trim_start().starts_with(&opening) {
        kept.push_str(rest);
    }
    kept
}
