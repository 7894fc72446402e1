//! The wikilinks of a page. They are the edges of the catalog's graph.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde::{Deserialize, Serialize};

use crate::support::text;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    /// As it was written.
    pub target: String,
    pub kind: LinkKind,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkKind {
    Companion,
    Alternative,
    /// A companion on a shipped or imported page. Pages are read with `Companion`, and the merge
    /// tells the two apart.
    Related,
}

impl LinkKind {
    /// What the links below this Markdown heading are.
    fn under(heading: &str) -> Self {
        let title = heading.trim_start_matches(['#', ' ']).to_lowercase();
        if title.starts_with("alternative") || title.starts_with("replace") {
            Self::Alternative
        } else {
            Self::Companion
        }
    }
}

/// The wikilinks of `body`, which is the end of `source`. Lines count from the start of `source`.
pub fn links(source: &str, body: &str) -> Vec<Link> {
    let mut links = Vec::new();
    let mut kind = LinkKind::Companion;
    // Lines are counted on from the last link, so that a page of many links is read only once.
    let mut line = text::line_at(source, source.len() - body.len());
    let mut counted_to = 0;
    for (event, range) in Parser::new_ext(body, Options::ENABLE_WIKILINKS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => kind = LinkKind::under(&body[range]),
            Event::Start(Tag::Link {
                link_type: LinkType::WikiLink { .. },
                dest_url,
                ..
            }) if !dest_url.starts_with('#') => {
                let passed = body.get(counted_to..range.start).unwrap_or("");
                line += passed.matches('\n').count() as u32;
                counted_to = range.start;
                // In a table, the `|` before a link's label is written `\|`.
                let target = dest_url.trim_end_matches('\\').to_owned();
                links.push(Link { target, kind, line });
            }
            _ => {}
        }
    }
    links
}
