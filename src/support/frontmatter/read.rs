//! Reads frontmatter.
//!
//! Authors break YAML all the time, mostly with a colon in a description. Where the block does not
//! parse, each top-level key is read by itself, and one that still fails is taken as plain text.

use super::block::Block;
use super::entry::{Entry, PROSE_KEY};
use crate::support::text;
use crate::support::tree::{self, Node, Value};

/// A Markdown file, split into its frontmatter and the rest.
pub struct Document<'a> {
    /// A map, whose offsets are into the whole file. Null if there is no frontmatter.
    pub keys: Node,
    pub body: &'a str,
    /// The numbers of the frontmatter's lines that belong to no key.
    pub stray_lines: Vec<u32>,
}

/// Reads `---\nname: a\n---\nBody` leniently. A file without frontmatter is all body.
pub fn parse(source: &str) -> Document<'_> {
    let Some(block) = Block::find(source) else {
        return Document {
            keys: Node::default(),
            body: source,
            stray_lines: Vec::new(),
        };
    };
    let outline = block.outline();
    let mut stray_lines = Vec::new();
    let mut keys = match tree::yaml(block.text).map(|node| node.value) {
        Ok(Value::Map(keys)) => keys,
        // The parser's error is dropped: what cannot be recovered is reported as stray lines.
        _ => {
            for offset in outline.stray_offsets {
                stray_lines.push(text::line_at(source, block.start + offset));
            }
            outline.entries.iter().map(parse_alone).collect()
        }
    };
    for (key, node) in &mut keys {
        if key == PROSE_KEY {
            restore_cut_text(node, &outline.entries);
        }
        shift_offsets(node, block.start);
    }
    Document {
        keys: Node {
            at: block.start,
            value: Value::Map(keys),
        },
        body: block.body,
        stray_lines,
    }
}

/// The keys as a strict reader of the specification would take them: a valid YAML map between
/// `---` fences, with nothing before it. None if such a reader would refuse the file.
pub fn strict(source: &str) -> Option<Node> {
    let block = Block::find(source)?;
    let is_fenced =
        source[..block.start].trim_end() == "---" && source[block.end()..].starts_with("---");
    if !is_fenced {
        return None;
    }
    tree::yaml(block.text).ok().filter(Node::is_map)
}

/// Each top-level key, with its lines as they were written: `("name", "name: a # why")`.
pub fn written_keys(source: &str) -> Vec<(&str, &str)> {
    let Some(block) = Block::find(source) else {
        return Vec::new();
    };
    let entries = block.outline().entries;
    entries
        .iter()
        .map(|entry| (entry.key, entry.text.trim_end()))
        .collect()
}

/// An entry's key and value, with offsets into the frontmatter.
fn parse_alone(entry: &Entry<'_>) -> (String, Node) {
    let mut node = entry.parse_value();
    shift_offsets(&mut node, entry.at);
    (entry.key.to_owned(), node)
}

/// YAML ends `description: Fixes #12 too` at the ` #`, although the author meant all of it.
fn restore_cut_text(node: &mut Node, entries: &[Entry<'_>]) {
    if let Some(entry) = entries.iter().find(|entry| entry.at == node.at)
        && entry.is_cut_by_comment()
    {
        node.value = Value::Text(entry.plain_text());
    }
}

/// Adds `distance` to the offset of `node` and of everything in it.
fn shift_offsets(node: &mut Node, distance: usize) {
    node.at += distance;
    match &mut node.value {
        Value::List(items) => {
            for item in items {
                shift_offsets(item, distance);
            }
        }
        Value::Map(entries) => {
            for (_, value) in entries {
                shift_offsets(value, distance);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(source: &str, description: &str, body: &str) {
        let document = parse(source);
        assert_eq!(
            document.keys.get("description").text().map(str::trim),
            Some(description)
        );
        assert_eq!(document.body, body);
    }

    #[test]
    fn broken_yaml_still_gives_the_description() {
        check(
            "---\ndescription: Use when: asked\n---\nBody",
            "Use when: asked",
            "Body",
        );
        check(
            "---\ndescription: \"Say \"hi\" first\"\n---\nBody",
            "Say \"hi\" first",
            "Body",
        );
        check("---\ndescription:no space\n---\nBody", "no space", "Body");
        check(
            "---\ndescription: runs\nover two lines\nname: a\n---\n",
            "runs over two lines",
            "",
        );
        check(
            "---\nx: [a] [b]\ndescription: >\n  folded\n  text\n---\n",
            "folded text",
            "",
        );
        check(
            "---\ndescription: never closed\n\nBody",
            "never closed",
            "Body",
        );
    }

    #[test]
    fn a_hash_is_text_in_a_description_and_a_comment_elsewhere() {
        let document = parse("---\nname: a # note\ndescription: Fixes #12 too\n# note\n---\n");
        assert_eq!(document.keys.get("name").text(), Some("a"));
        assert_eq!(
            document.keys.get("description").text(),
            Some("Fixes #12 too")
        );
    }

    #[test]
    fn keys_keep_their_lines_in_the_file() {
        for source in ["\n---\na: b\nc: d\n---\n", "\n---\na: b: b\nc: d\n---\n"] {
            assert_eq!(text::line_at(source, parse(source).keys.get("c").at), 4);
        }
    }

    #[test]
    fn a_line_that_is_no_key_is_reported() {
        assert_eq!(
            parse("---\ntitle: A\nnever_load true\n---\n").stray_lines,
            [3]
        );
    }
}
