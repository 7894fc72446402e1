//! The `## Learned` section of a skill or a page: dated one-line notes on what helped and what misled.

use std::borrow::Cow;
use std::ops::Range;

use crate::support::text;

const HEADING: &str = "## Learned";
const MAX_ENTRIES: usize = 12;

/// The section's heading line, and its entries' lines, each with its line end.
struct Section {
    heading: Range<usize>,
    entries: Vec<Range<usize>>,
    /// Someone has written more in it than entries.
    has_prose: bool,
}

fn is_entry(line: &str) -> bool {
    line.starts_with("- [STRENGTH:") || line.starts_with("- [WEAKNESS:")
}

fn section(source: &str) -> Option<Section> {
    if !source.contains(HEADING) {
        return None;
    }
    let (mut found, mut is_code, mut start) = (None::<Section>, false, 0);
    for line in source.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        match &mut found {
            Some(_) if line.starts_with("# ") || line.starts_with("## ") => break,
            Some(section) if is_entry(line) => section.entries.push(range),
            Some(section) => section.has_prose |= !line.trim().is_empty(),
            None if line.starts_with("```") || line.starts_with("~~~") => is_code = !is_code,
            None if !is_code && line.trim_end() == HEADING => {
                found = Some(Section {
                    heading: range,
                    entries: Vec::new(),
                    has_prose: false,
                });
            }
            None => {}
        }
    }
    found
}

/// Newest first.
pub fn entries(source: &str) -> Vec<&str> {
    section(source)
        .into_iter()
        .flat_map(|section| section.entries)
        .map(|range| source[range].trim_end())
        .collect()
}

/// The text as it was before any entry was added.
pub fn without(source: &str) -> Cow<'_, str> {
    let Some(Section {
        heading,
        entries,
        has_prose,
    }) = section(source)
    else {
        return source.into();
    };
    let mut rest = source.to_owned();
    entries
        .into_iter()
        .rev()
        .for_each(|entry| rest.replace_range(entry, ""));
    if !has_prose {
        let (before, after) = (
            &rest[..heading.start],
            rest[heading.end..].trim_start_matches(['\r', '\n']),
        );
        let closed = before
            .strip_suffix("\r\n")
            .or(before.strip_suffix('\n'))
            .filter(|_| after.is_empty());
        rest = format!("{}{after}", closed.unwrap_or(before));
    }
    rest.into()
}

/// Puts `entry` first. An earlier entry that says the same goes, as do the oldest past the cap; every other byte stays.
pub fn with(source: &str, entry: &str) -> String {
    let newline = if source.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let Some(Section {
        heading, entries, ..
    }) = section(source)
    else {
        return format!("{source}{newline}{HEADING}{newline}{newline}{entry}{newline}");
    };
    let mut others = 0;
    let mut is_dropped = |old: &&Range<usize>| {
        let is_repeat = gist(&source[(*old).clone()]) == gist(entry);
        others += usize::from(!is_repeat);
        is_repeat || others >= MAX_ENTRIES
    };
    let dropped: Vec<&Range<usize>> = entries.iter().filter(&mut is_dropped).collect();
    let mut text = source.to_owned();
    dropped
        .into_iter()
        .rev()
        .for_each(|old| text.replace_range(old.clone(), ""));
    let at = entries.first().map_or(heading.end, |first| first.start);
    let opening = if text[..at].ends_with('\n') {
        ""
    } else {
        newline
    };
    text.insert_str(at, &format!("{opening}{entry}{newline}"));
    text
}

/// `source` with the entries of `earlier`, which it replaces.
pub fn carried_over(earlier: &str, source: &str) -> String {
    entries(earlier)
        .into_iter()
        .rev()
        .fold(source.to_owned(), |text, entry| with(&text, entry))
}

/// An entry's kind and words, without its date, score and intent.
fn gist(entry: &str) -> (bool, String) {
    let said = entry.split_once("] ").map_or(entry, |(_, said)| said);
    let joint = if said.contains(" on \"") {
        "\": "
    } else {
        ": "
    };
    let note = said
        .split_once(joint)
        .filter(|_| said.starts_with("Score "))
        .map_or(said, |(_, note)| note);
    (entry.starts_with("- [STRENGTH"), text::slug(note))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_repeated_note_is_merged_and_the_section_is_capped() {
        let note =
            |day: u32, words: &str| format!("- [WEAKNESS:2026-01-{day:02}] Score 0.15: {words}");
        let twice = with(&with("Body\n", &note(1, "Too slow.")), &note(2, "too slow"));
        assert_eq!(
            twice,
            "Body\n\n## Learned\n\n- [WEAKNESS:2026-01-02] Score 0.15: too slow\n"
        );
        let many = (1..30).fold(twice, |text, day| {
            with(&text, &note(day, &format!("fault {day}")))
        });
        assert_eq!(
            (entries(&many).len(), entries(&many)[0]),
            (MAX_ENTRIES, note(29, "fault 29").as_str())
        );
    }

    #[test]
    fn prose_in_the_section_and_a_heading_in_code_are_left_alone() {
        let source = "```\n## Learned\n```\n\n## Learned\nMine.\n\n## Next\n";
        let noted = with(source, "- [STRENGTH:2026-01-01] x");
        assert_eq!(
            noted,
            "```\n## Learned\n```\n\n## Learned\n- [STRENGTH:2026-01-01] x\nMine.\n\n## Next\n"
        );
        assert_eq!(without(&noted), source);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn entries_come_out_again_and_leave_every_other_byte(
            source in "(## Steps\n|é word|\n|```\ncode\n```\n){0,8}\n", notes in proptest::collection::vec("[a-c]{1,2}", 1..20),
        ) {
            let source = source.replace("word```", "word\n```");
            let noted = notes.iter().fold(source.clone(), |text, note| with(&text, &format!("- [STRENGTH:2026-01-01] {note}")));
            prop_assert!(noted.starts_with(&source) && entries(&noted).len() <= MAX_ENTRIES);
            prop_assert_eq!(without(&noted), source);
        }
    }
}
