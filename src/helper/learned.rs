//! The `## Learned` section of a skill or a page: dated one-line notes on what helped and what
//! misled. An entry looks like `- [WEAKNESS:2026-01-31] Score 0.15 on "the intent": the note`.

use std::borrow::Cow;
use std::ops::Range;

use crate::support::text;

const HEADING: &str = "## Learned";
const STRENGTH_PREFIX: &str = "- [STRENGTH:";
const WEAKNESS_PREFIX: &str = "- [WEAKNESS:";

/// The section is served with its skill, so it must not grow without end.
const MAX_ENTRIES: usize = 12;

/// Where the section's lines are in a text. Each range includes the line end.
struct Section {
    heading: Range<usize>,
    entries: Vec<Range<usize>>,
    /// Whether someone has written more in it than entries.
    has_prose: bool,
}

impl Section {
    fn find(source: &str) -> Option<Self> {
        let heading = find_heading(source)?;
        let mut start = heading.end;
        let mut section = Self {
            heading,
            entries: Vec::new(),
            has_prose: false,
        };
        for line in source[start..].split_inclusive('\n') {
            if line.starts_with("# ") || line.starts_with("## ") {
                break;
            }
            if line.starts_with(STRENGTH_PREFIX) || line.starts_with(WEAKNESS_PREFIX) {
                section.entries.push(start..start + line.len());
            } else if !line.trim().is_empty() {
                section.has_prose = true;
            }
            start += line.len();
        }
        Some(section)
    }
}

/// The line of the first heading that is not in a code block.
fn find_heading(source: &str) -> Option<Range<usize>> {
    // Most texts have no such section, and one search is quicker than a look at each line.
    if !source.contains(HEADING) {
        return None;
    }
    let mut is_in_code = false;
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        if line.starts_with("```") || line.starts_with("~~~") {
            is_in_code = !is_in_code;
        } else if !is_in_code && line.trim_end() == HEADING {
            return Some(start..start + line.len());
        }
        start += line.len();
    }
    None
}

/// The entries in `source`, newest first.
pub fn entries(source: &str) -> Vec<&str> {
    let Some(section) = Section::find(source) else {
        return Vec::new();
    };
    let lines = section.entries.into_iter();
    lines.map(|line| source[line].trim_end()).collect()
}

/// The text as it was before any entry was added. A section with prose in it keeps its heading.
pub fn without_entries(source: &str) -> Cow<'_, str> {
    let Some(section) = Section::find(source) else {
        return source.into();
    };
    let rest = remove_lines(source, &section.entries);
    if section.has_prose {
        return rest.into();
    }
    let before = &rest[..section.heading.start];
    let after = rest[section.heading.end..].trim_start_matches(['\r', '\n']);
    if !after.is_empty() {
        return format!("{before}{after}").into();
    }
    // A section at the end was added with a line end before its heading.
    let original = before.strip_suffix("\r\n").or(before.strip_suffix('\n'));
    original.unwrap_or(before).to_owned().into()
}

/// The text with `entry` as its first entry. An earlier entry that says the same is removed, as are
/// the oldest past the limit. Every other byte stays.
pub fn with_entry(source: &str, entry: &str) -> String {
    let newline = if source.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let Some(section) = Section::find(source) else {
        return format!("{source}{newline}{HEADING}{newline}{newline}{entry}{newline}");
    };
    let mut text = remove_lines(source, &displaced_by(entry, source, &section));
    let start = match section.entries.first() {
        Some(first) => first.start,
        None => section.heading.end,
    };
    let separator = if text[..start].ends_with('\n') {
        ""
    } else {
        newline
    };
    text.insert_str(start, &format!("{separator}{entry}{newline}"));
    text
}

/// `source` with the entries of `earlier`, the text that it replaces.
pub fn carried_over(earlier: &str, source: &str) -> String {
    let mut text = source.to_owned();
    for entry in entries(earlier).into_iter().rev() {
        text = with_entry(&text, entry);
    }
    text
}

/// The lines of the entries that `entry` repeats, or leaves no room for.
fn displaced_by(entry: &str, source: &str, section: &Section) -> Vec<Range<usize>> {
    let mut displaced = Vec::new();
    let mut room = MAX_ENTRIES - 1;
    for line in &section.entries {
        if room == 0 || says_the_same(&source[line.clone()], entry) {
            displaced.push(line.clone());
        } else {
            room -= 1;
        }
    }
    displaced
}

/// `lines` must be in rising order.
fn remove_lines(source: &str, lines: &[Range<usize>]) -> String {
    let mut text = source.to_owned();
    for line in lines.iter().rev() {
        text.replace_range(line.clone(), "");
    }
    text
}

/// Whether two entries are of one kind, and their notes have the same words.
fn says_the_same(a: &str, b: &str) -> bool {
    a.starts_with(STRENGTH_PREFIX) == b.starts_with(STRENGTH_PREFIX)
        && text::slug(note(a)) == text::slug(note(b))
}

/// An entry without its kind, date, score and intent.
fn note(entry: &str) -> &str {
    let body = entry.split_once("] ").map_or(entry, |(_, body)| body);
    if !body.starts_with("Score ") {
        return body;
    }
    let has_intent = body.contains(" on \"");
    let separator = if has_intent { "\": " } else { ": " };
    body.split_once(separator).map_or(body, |(_, note)| note)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn weakness(day: u32, note: &str) -> String {
        format!("- [WEAKNESS:2026-01-{day:02}] Score 0.15: {note}")
    }

    #[test]
    fn a_repeated_note_is_merged_and_the_section_is_capped() {
        let mut text = with_entry("Body\n", &weakness(1, "Too slow."));
        text = with_entry(&text, &weakness(2, "too slow"));
        assert_eq!(
            text,
            "Body\n\n## Learned\n\n- [WEAKNESS:2026-01-02] Score 0.15: too slow\n"
        );
        for day in 1..30 {
            text = with_entry(&text, &weakness(day, &format!("fault {day}")));
        }
        assert_eq!(entries(&text).len(), MAX_ENTRIES);
        assert_eq!(entries(&text)[0], weakness(29, "fault 29"));
    }

    #[test]
    fn prose_in_the_section_and_a_heading_in_code_are_left_alone() {
        let source = "```\n## Learned\n```\n\n## Learned\nMine.\n\n## Next\n";
        let noted = with_entry(source, "- [STRENGTH:2026-01-01] x");
        assert_eq!(
            noted,
            "```\n## Learned\n```\n\n## Learned\n- [STRENGTH:2026-01-01] x\nMine.\n\n## Next\n"
        );
        assert_eq!(without_entries(&noted), source);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn entries_come_out_again_and_leave_every_other_byte(
            source in "(## Steps\n|é word|\n|```\ncode\n```\n){0,8}\n",
            notes in proptest::collection::vec("[a-c]{1,2}", 1..20),
        ) {
            let source = source.replace("word```", "word\n```");
            let mut noted = source.clone();
            for note in notes {
                noted = with_entry(&noted, &format!("- [STRENGTH:2026-01-01] {note}"));
            }
            prop_assert!(noted.starts_with(&source) && entries(&noted).len() <= MAX_ENTRIES);
            prop_assert_eq!(without_entries(&noted), source);
        }
    }
}
