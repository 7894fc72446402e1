//! Finds the headings of a Markdown text.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::frontmatter;

/// The bytes of each heading. Frontmatter is skipped, since its closing fence would underline its
/// last line.
///
/// The parser's own option for frontmatter is not used: it takes any two `---` rules for a block of
/// metadata, wherever they stand, and hides the headings between them.
pub fn headings(source: &str) -> Vec<Range<usize>> {
    let body = frontmatter::parse(source).body;
    let start = source.len() - body.len();
    let mut headings = Vec::new();
    for (event, range) in Parser::new(body).into_offset_iter() {
        if matches!(event, Event::Start(Tag::Heading { .. })) {
            headings.push(start + range.start..start + range.end);
        }
    }
    headings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(source: &str, expected: &[&str]) {
        let found: Vec<&str> = headings(source)
            .into_iter()
            .map(|range| source[range].trim_end())
            .collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn frontmatter_has_no_heading() {
        check("---\n# note\ntitle: é\n---\n\n# One\n", &["# One"]);
    }

    #[test]
    fn a_heading_between_two_rules_counts() {
        check(
            "# One\n\n---\n## Two\nWords.\n\n---\n## Three\n",
            &["# One", "## Two", "## Three"],
        );
    }
}
