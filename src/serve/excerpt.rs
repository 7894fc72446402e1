//! Fits Markdown into a reply.

use pulldown_cmark::{Event, Parser, Tag};

use crate::support::text;

/// The most that a reply holds by default: one host shows only a preview of anything over 20 KiB.
pub const REPLY_BYTES: usize = 19_000;

const SECTIONS_NAMED: usize = 12;

pub struct Excerpt<'a> {
    pub content: &'a str,
    /// Where the rest starts, if any was cut.
    pub next_offset: Option<usize>,
    /// The headings of the rest.
    pub remaining: Vec<String>,
}

/// The bytes that `text` takes inside a JSON string.
pub fn cost(text: &str) -> usize {
    text.bytes().map(byte_cost).sum()
}

fn byte_cost(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\t' | b'\r' => 2,
        0..0x20 => 6,
        _ => 1,
    }
}

/// `whole` from `offset`, costing at most `room`. It ends before a heading, else at a paragraph or a line.
pub fn cut(whole: &str, offset: usize, room: usize) -> Excerpt<'_> {
    let start = text::prefix(whole, offset).len();
    let spent = whole[start..].bytes().scan(0, |spent, byte| {
        *spent += byte_cost(byte);
        Some(*spent)
    });
    let fitting = text::prefix(
        &whole[start..],
        spent.take_while(|&spent| spent <= room).count(),
    );
    if start + fitting.len() == whole.len() {
        return Excerpt {
            content: fitting,
            next_offset: None,
            remaining: Vec::new(),
        };
    }
    let is_heading =
        |(event, _): &(Event<'_>, _)| matches!(event, Event::Start(Tag::Heading { .. }));
    let headings: Vec<_> = Parser::new(whole)
        .into_offset_iter()
        .filter(is_heading)
        .map(|(_, range)| range)
        .collect();
    // A cut that gives up most of the room is worse than one within a section.
    let is_late = |length: &usize| (fitting.len() / 4 + 1..=fitting.len()).contains(length);
    let at_heading = headings
        .iter()
        .rev()
        .filter_map(|heading| heading.start.checked_sub(start))
        .find(is_late);
    let at_break = || {
        ["\n\n", "\n", " "]
            .iter()
            .find_map(|gap| fitting.rfind(gap).map(|at| at + gap.len()).filter(is_late))
    };
    let end = start + at_heading.or_else(at_break).unwrap_or(fitting.len());

    let later = headings
        .into_iter()
        .filter(|heading| heading.start >= end)
        .map(|heading| &whole[heading]);
    let mut later: Vec<(usize, &str)> = later
        .map(|line| (line.len() - line.trim_start_matches('#').len(), line))
        .collect();
    let total = later.len();
    // Where they cannot all be named, the major ones are.
    for level in (2..6).rev() {
        if later.len() > SECTIONS_NAMED && later.iter().any(|(own, _)| *own <= level) {
            later.retain(|(own, _)| *own <= level);
        }
    }
    let title = |line: &str| {
        text::prefix(
            &text::printable(line.lines().next().unwrap_or("").trim_matches(['#', ' '])),
            50,
        )
        .to_owned()
    };
    let mut remaining: Vec<String> = later
        .iter()
        .take(SECTIONS_NAMED)
        .map(|(_, line)| title(line))
        .collect();
    remaining
        .extend((total > remaining.len()).then(|| format!("and {} more", total - remaining.len())));
    Excerpt {
        content: &whole[start..end],
        next_offset: Some(end),
        remaining,
    }
}

/// Shares `room` among texts of these costs. The first gets at least half, and what one does not need passes on.
pub fn share(costs: &[usize], mut room: usize) -> Vec<usize> {
    let mut shares = Vec::new();
    for (place, &cost) in costs.iter().enumerate() {
        let kept_for_later = costs[place + 1..].iter().sum::<usize>().min(room / 2);
        shares.push(cost.min(room - kept_for_later));
        room -= shares[place];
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
        let text = "# One\n\nSome words here.\n\n## Two\n\n```sh\n# not a heading\nrun\n```\n\n## Three\n\nMore.\n";
        let excerpt = cut(text, 0, 64);
        assert_eq!(excerpt.content, "# One\n\nSome words here.\n\n");
        assert_eq!(excerpt.remaining, ["Two", "Three"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_parts_keep_within_their_room_and_add_up_to_the_whole(text in "(# é\n|日本|\"| |\n\n|word){0,60}", room in 8..90_usize) {
            let (mut joined, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let excerpt = cut(&text, offset, room);
                prop_assert!(cost(excerpt.content) <= room && excerpt.next_offset != Some(offset));
                joined += excerpt.content;
                next = excerpt.next_offset;
            }
            prop_assert_eq!(joined, text);
        }

        #[test]
        fn shares_keep_within_the_room_and_fill_it(costs in prop::collection::vec(0..900_usize, 1..4), room in 0..2000_usize) {
            let used: usize = share(&costs, room).iter().sum();
            prop_assert_eq!(used, room.min(costs.iter().sum()));
        }
    }
}
