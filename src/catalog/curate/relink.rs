//! Rewrites the wikilinks of an exported page, so that each of them works in Obsidian.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};

use super::index_page::link_target;
use crate::catalog::wiki;
use crate::support::frontmatter;

/// Spells each wikilink in the body of `text` as Obsidian resolves it, and makes plain text of one
/// that leads to no id that `exists`.
pub fn relink(text: &str, exists: impl Fn(&str) -> bool) -> String {
    let body_start = text.len() - frontmatter::parse(text).body.len();
    let mut relinked = String::new();
    let mut copied_to = 0;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_WIKILINKS).into_offset_iter() {
        let Event::Start(Tag::Link {
            link_type: LinkType::WikiLink { .. },
            dest_url: target,
            ..
        }) = event
        else {
            continue;
        };
        let needs_no_change =
            target.starts_with('#') || wiki::RESERVED_PAGES.contains(&target.as_ref());
        if needs_no_change || range.start < body_start.max(copied_to) {
            continue;
        }
        // The parser's range may stop short of the last bracket.
        let mut end = range.end;
        if !text[range.start..end].ends_with("]]") && text[end..].starts_with(']') {
            end += 1;
        }
        relinked += &text[copied_to..range.start];
        relinked += &respell(&text[range.start..end], &target, &exists);
        copied_to = end;
    }
    relinked + &text[copied_to..]
}

/// What takes the place of the link `written`, which is `[[target]]` or `[[target|label]]`.
fn respell(written: &str, target: &str, exists: impl Fn(&str) -> bool) -> String {
    let inside = written.trim_matches(['[', ']']);
    let label = inside.split_once('|').map(|(_, label)| label);
    let id = wiki::targets(target.trim_end_matches('\\'))
        .into_iter()
        .map(|id| id.replace(':', "-"))
        .find(|id| exists(id));
    let Some(id) = id else {
        return label.unwrap_or(target).to_owned();
    };
    // In a table the bar is written `\|`, and the parser leaves that backslash on the target.
    let bar = if target.ends_with('\\') { "\\|" } else { "|" };
    match label {
        Some(label) => format!("[[{}{bar}{label}]]", link_target(&id)),
        None => format!("[[{}]]", link_target(&id)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_spelled_in_full_or_becomes_plain_text() {
        for (written, expected) in [
            ("See [[views]].", "See [[skills/views]]."),
            ("[[skill/views|them]]", "[[skills/views|them]]"),
            ("[[views\\|them]]", "[[skills/views\\|them]]"),
            ("[[gone]] and [[gone|that]]", "gone and that"),
            (
                "[[index]], [[#top]], `[[gone]]`",
                "[[index]], [[#top]], `[[gone]]`",
            ),
        ] {
            assert_eq!(relink(written, |id| id == "skill/views"), expected);
        }
    }
}
