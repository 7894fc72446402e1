//! Fits Markdown into a reply. Room is measured in the bytes that text takes inside a JSON string.

use std::ops::Range;

use crate::support::{json, markdown, text};

/// The headings of what was cut take room too, so only so many are named, and only so far.
const MAX_SECTIONS_NAMED: usize = 12;
const TITLE_BYTES: usize = 50;

/// Where to cut if no heading will do, the best first: after a paragraph, a line or a word.
const BREAKS: [&str; 3] = ["\n\n", "\n", " "];

pub struct Excerpt<'a> {
    pub content: &'a str,
    /// Where the rest starts, if any was cut.
    pub next_offset: Option<usize>,
    /// The headings of the rest.
    pub remaining_sections: Vec<String>,
}

/// The bytes that `text` takes inside a JSON string.
pub fn cost(text: &str) -> usize {
    text.chars().map(json::size_of).sum()
}

/// The part of `whole` that starts at `offset` and costs at most `room`. It ends before a heading
/// if it can, and otherwise after a paragraph, a line or a word.
pub fn cut(whole: &str, offset: usize, room: usize) -> Excerpt<'_> {
    let start = text::prefix(whole, offset).len();
    let fitting = longest_fitting(&whole[start..], room);
    if start + fitting.len() == whole.len() {
        return Excerpt {
            content: fitting,
            next_offset: None,
            remaining_sections: Vec::new(),
        };
    }
    let headings = markdown::headings(whole);
    let end = start + length_to_keep(fitting, start, &headings);
    let later_headings = headings
        .into_iter()
        .filter(|heading| heading.start >= end)
        .map(|heading| &whole[heading])
        .collect();
    Excerpt {
        content: &whole[start..end],
        next_offset: Some(end),
        remaining_sections: section_titles(later_headings),
    }
}

/// The longest start of `text` that costs at most `room`.
fn longest_fitting(text: &str, room: usize) -> &str {
    let mut spent = 0;
    for (offset, character) in text.char_indices() {
        spent += json::size_of(character);
        if spent > room {
            return &text[..offset];
        }
    }
    text
}

/// How much of `fitting` to keep. It begins at `start` of the text that has these `headings`.
fn length_to_keep(fitting: &str, start: usize, headings: &[Range<usize>]) -> usize {
    // A cut that gives up three quarters of the room is worse than one within a section.
    let acceptable = fitting.len() / 4 + 1..=fitting.len();
    for heading in headings.iter().rev() {
        if let Some(length) = heading.start.checked_sub(start)
            && acceptable.contains(&length)
        {
            return length;
        }
    }
    for separator in BREAKS {
        if let Some(offset) = fitting.rfind(separator)
            && acceptable.contains(&(offset + separator.len()))
        {
            return offset + separator.len();
        }
    }
    fitting.len()
}

/// The titles of `headings`. If there are too many, it names the major ones and counts the others.
fn section_titles(mut headings: Vec<&str>) -> Vec<String> {
    let total = headings.len();
    // Of Markdown's six levels the second is never given up, since the first is only a title.
    for deepest in (2..6).rev() {
        let leaves_any = headings.iter().any(|heading| level(heading) <= deepest);
        if headings.len() > MAX_SECTIONS_NAMED && leaves_any {
            headings.retain(|heading| level(heading) <= deepest);
        }
    }
    headings.truncate(MAX_SECTIONS_NAMED);
    let mut titles: Vec<String> = headings.into_iter().map(title).collect();
    if total > titles.len() {
        titles.push(format!("and {} more", total - titles.len()));
    }
    titles
}

/// The number of `#` signs, which is 0 for an underlined heading.
fn level(heading: &str) -> usize {
    heading.len() - heading.trim_start_matches('#').len()
}

fn title(heading: &str) -> String {
    let first_line = heading.lines().next().unwrap_or("");
    let mut title = first_line.trim_start_matches('#').trim();
    // Closing signs follow a space, unlike the one in "C#".
    let unclosed = title.trim_end_matches('#');
    if unclosed.is_empty() || unclosed.ends_with([' ', '\t']) {
        title = unclosed.trim_end();
    }
    text::prefix(&text::printable(title), TITLE_BYTES).to_owned()
}

/// Shares `room` among texts of these costs. Each may take at least half of what is left when its
/// turn comes, and what it does not need passes on.
pub fn share(costs: &[usize], mut room: usize) -> Vec<usize> {
    let mut shares = Vec::new();
    for (index, &cost) in costs.iter().enumerate() {
        let later_costs: usize = costs[index + 1..].iter().sum();
        let reserved = later_costs.min(room / 2);
        let share = cost.min(room - reserved);
        shares.push(share);
        room -= share;
    }
    shares
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_cut_falls_at_a_heading_and_not_at_a_comment_in_code() {
        let text = "# One\n\nSome words here.\n\n\
                    ## Two\n\n```sh\n# not a heading\nrun\n```\n\n\
                    ## Three\n\nMore.\n";
        let excerpt = cut(text, 0, 64);
        assert_eq!(excerpt.content, "# One\n\nSome words here.\n\n");
        assert_eq!(excerpt.remaining_sections, ["Two", "Three"]);
    }

    #[test]
    fn a_title_loses_only_the_signs_of_its_heading() {
        assert_eq!(title("## Using C#\n"), "Using C#");
        assert_eq!(title("## Using C# ##\n"), "Using C#");
        assert_eq!(title("F#\n---\n"), "F#");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_parts_keep_within_their_room_and_add_up_to_the_whole(
            text in "(# é\n|日本|\"| |\n\n|word){0,60}",
            room in 8..90_usize,
        ) {
            let mut joined = String::new();
            let mut next_offset = Some(0);
            while let Some(offset) = next_offset {
                let excerpt = cut(&text, offset, room);
                prop_assert!(cost(excerpt.content) <= room && excerpt.next_offset != Some(offset));
                joined += excerpt.content;
                next_offset = excerpt.next_offset;
            }
            prop_assert_eq!(joined, text);
        }

        #[test]
        fn shares_keep_within_the_room_and_fill_it(
            costs in prop::collection::vec(0..900_usize, 1..4),
            room in 0..2000_usize,
        ) {
            let used: usize = share(&costs, room).iter().sum();
            prop_assert_eq!(used, room.min(costs.iter().sum()));
        }
    }
}
