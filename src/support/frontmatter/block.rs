//! Finds the frontmatter in a file, and cuts it into its top-level keys without parsing YAML.

use super::entry::{Entry, key_of};
use crate::support::text;

/// The lines between the fences of `---\nname: a\n---\nBody`.
pub struct Block<'a> {
    /// The offset of `text` in the file.
    pub start: usize,
    pub text: &'a str,
    /// What follows the frontmatter, from its first line that is not empty.
    pub body: &'a str,
}

/// A block, cut up by its lines. All offsets are into the block.
#[derive(Default)]
pub struct Outline<'a> {
    pub entries: Vec<Entry<'a>>,
    /// The offsets of the lines that belong to no key.
    pub stray_offsets: Vec<usize>,
}

impl<'a> Block<'a> {
    /// Blank lines and HTML comments may come before the opening fence. The closing fence may be
    /// YAML's `...`, or be missing.
    pub fn find(source: &'a str) -> Option<Self> {
        let (opening, rest) = skip_comments(source).split_once('\n')?;
        if !is_fence(opening) {
            return None;
        }
        let start = source.len() - rest.len();
        for (at, line) in text::lines_with_offsets(rest) {
            if is_fence(line) || line.trim_end() == "..." {
                let body = rest[at + line.len()..].trim_start_matches('\n');
                return Some(Self {
                    start,
                    text: &rest[..at],
                    body,
                });
            }
        }
        // A lone fence is a horizontal rule, unless a key follows it. Then the closing fence was
        // forgotten, and the keys end at the first blank line.
        key_of(rest.lines().next()?)?;
        let (text, body) = rest.split_once("\n\n").unwrap_or((rest, ""));
        Some(Self {
            start,
            text,
            body: body.trim_start(),
        })
    }

    /// The offset in the file just past `text`.
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Starts an entry at each `key:` line, and adds to it the lines that continue it.
    pub fn outline(&self) -> Outline<'a> {
        let mut outline = Outline::default();
        for (at, line) in text::lines_with_offsets(self.text) {
            if line.starts_with('#') || line.trim().is_empty() {
                continue;
            }
            if let Some(key) = key_of(line) {
                outline.entries.push(Entry {
                    at,
                    key,
                    text: line,
                });
            } else if let Some(entry) = outline.entries.last_mut()
                && entry.is_continued_by(line)
            {
                entry.text = &self.text[entry.at..at + line.len()];
            } else {
                outline.stray_offsets.push(at);
            }
        }
        outline
    }
}

/// `source` without the white space and the `<!-- … -->` comments at its start.
fn skip_comments(source: &str) -> &str {
    let mut rest = source.trim_start();
    while let Some(comment) = rest.strip_prefix("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        rest = after.trim_start();
    }
    rest
}

/// Three or more hyphens, alone in their line.
fn is_fence(line: &str) -> bool {
    line.starts_with("---") && line.trim_end().bytes().all(|byte| byte == b'-')
}
