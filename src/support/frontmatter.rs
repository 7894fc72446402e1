//! Markdown with YAML frontmatter, read as people write it.
//!
//! Authors break YAML all the time, mostly with a colon in a description. Where the block does not
//! parse, each top-level key is read by itself, and one that still fails is taken as plain text.

use super::text;
use super::tree::{self, Node, Value};

pub struct Document<'a> {
    /// A map, whose offsets are into the whole file. Null if there is no frontmatter.
    pub keys: Node,
    pub body: &'a str,
    /// The lines of the frontmatter that belong to no key.
    pub stray_lines: Vec<u32>,
}

pub fn parse(source: &str) -> Document<'_> {
    let Some((start, end, body)) = fences(source) else {
        return Document {
            keys: Node::default(),
            body: source,
            stray_lines: Vec::new(),
        };
    };
    let block = &source[start..end];
    let (chunks, stray) = chunks(block);
    let (mut entries, stray) = match tree::yaml(block) {
        Ok(Node {
            value: Value::Map(entries),
            ..
        }) => (entries, Vec::new()),
        _ => (chunks.iter().map(Chunk::read_alone).collect(), stray),
    };
    for (key, node) in &mut entries {
        // YAML would end the text at " #", though the author meant all of it.
        let whole = chunks
            .iter()
            .find(|chunk| key == "description" && chunk.at == node.at && chunk.is_plain());
        if let Some(chunk) = whole {
            node.value = Value::Text(chunk.plain_text());
        }
        shift(node, start);
    }
    let stray_lines = stray
        .into_iter()
        .map(|offset| text::line_at(source, start + offset))
        .collect();
    Document {
        keys: Node {
            at: start,
            value: Value::Map(entries),
        },
        body,
        stray_lines,
    }
}

/// The keys as a strict reader of the specification would take them; None if it would refuse the file.
pub fn strict(source: &str) -> Option<Node> {
    let (start, end, _) = fences(source)?;
    let is_fenced = source[..start].trim_end() == "---" && source[end..].starts_with("---");
    tree::yaml(&source[start..end])
        .ok()
        .filter(|keys| is_fenced && keys.is_map())
}

/// Where the frontmatter starts and ends, and the body. Blank lines and comments may come first.
fn fences(source: &str) -> Option<(usize, usize, &str)> {
    let mut rest = source.trim_start();
    while let Some((_, after)) = rest
        .strip_prefix("<!--")
        .and_then(|comment| comment.split_once("-->"))
    {
        rest = after.trim_start();
    }
    let is_fence =
        |line: &str| line.starts_with("---") && line.trim_end().bytes().all(|byte| byte == b'-');
    let (opening, block) = rest.split_once('\n')?;
    let start = source.len() - block.len();
    if !is_fence(opening) {
        return None;
    }
    let closing = text::lines_with_offsets(block)
        .find(|(_, line)| is_fence(line) || line.trim_end() == "...");
    match closing {
        Some((end, line)) => Some((
            start,
            start + end,
            block[end + line.len()..].trim_start_matches('\n'),
        )),
        None => {
            // With the closing fence forgotten, the keys end at the first blank line.
            let end = block.find("\n\n").unwrap_or(block.len());
            key_of(block.lines().next()?).map(|_| (start, start + end, block[end..].trim_start()))
        }
    }
}

/// A top-level key with its value, which may run over several lines.
struct Chunk<'a> {
    at: usize,
    key: &'a str,
    source: &'a str,
}

fn key_of(line: &str) -> Option<&str> {
    let key = line
        .split_once([':', '：'])?
        .0
        .trim_end()
        .trim_matches(['"', '\'']);
    let is_name = key.starts_with(char::is_alphabetic)
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.".contains(c));
    is_name.then_some(key)
}

/// The keys of a block, and the offsets of lines before the first of them.
fn chunks(block: &str) -> (Vec<Chunk<'_>>, Vec<usize>) {
    let (mut chunks, mut stray): (Vec<Chunk<'_>>, _) = (Vec::new(), Vec::new());
    for (offset, line) in text::lines_with_offsets(block) {
        match (key_of(line), chunks.last_mut()) {
            (Some(key), _) => chunks.push(Chunk {
                at: offset,
                key,
                source: line,
            }),
            _ if line.starts_with('#') || line.trim().is_empty() => {}
            // Only prose runs on without indentation; after anything else the line is a slip.
            (None, Some(chunk))
                if chunk.key == "description" || line.starts_with([' ', '\t', '-', ']', '}']) =>
            {
                chunk.source = &block[chunk.at..offset + line.len()];
            }
            (None, _) => stray.push(offset),
        }
    }
    (chunks, stray)
}

impl Chunk<'_> {
    fn value(&self) -> &str {
        self.source
            .split_once([':', '：'])
            .map_or("", |(_, value)| value.trim())
    }

    fn is_plain(&self) -> bool {
        let value = self.value();
        value.contains(" #")
            && !value.starts_with(['"', '\'', '|', '>', '#', '[', '{', '&', '*', '!'])
    }

    fn plain_text(&self) -> String {
        let value = self.value();
        let value = match value.split_once('\n') {
            Some((header, rest)) if header.starts_with(['|', '>']) && header.trim().len() <= 3 => {
                rest
            }
            _ => value,
        };
        let unquoted = ['"', '\'']
            .iter()
            .find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
        text::one_line(unquoted.unwrap_or(value))
    }

    fn read_alone(&self) -> (String, Node) {
        // Tabs are not indentation in YAML, and `key:value` is not a pair.
        let spaced = self.source.replace('\t', " ");
        let read = |source: &str| match tree::yaml(source).ok()?.value {
            Value::Map(mut entries) => entries.pop().map(|(_, node)| node),
            _ => None,
        };
        let mut node = read(&spaced)
            .or_else(|| read(&format!("{}: {}", self.key, self.value())))
            .unwrap_or_else(|| Node {
                at: 0,
                value: Value::Text(self.plain_text()),
            });
        shift(&mut node, self.at);
        (self.key.to_owned(), node)
    }
}

fn shift(node: &mut Node, by: usize) {
    node.at += by;
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| shift(item, by)),
        Value::Map(entries) => entries.iter_mut().for_each(|(_, item)| shift(item, by)),
        _ => {}
    }
}

/// Each top-level key with its lines as they were written.
pub fn written_keys(source: &str) -> Vec<(&str, &str)> {
    let block = fences(source).map_or("", |(start, end, _)| &source[start..end]);
    chunks(block)
        .0
        .iter()
        .map(|chunk| (chunk.key, chunk.source.trim_end()))
        .collect()
}

/// `source` with `lines` in the place of the lines of `key`, or after the last key. Every other byte stays.
pub fn with_key(source: &str, key: &str, lines: &str) -> String {
    let (mark, source) = source
        .strip_prefix('\u{feff}')
        .map_or(("", source), |rest| ("\u{feff}", rest));
    let newline = if source.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let lines = lines.replace('\n', newline);
    let Some((start, end, _)) = fences(source) else {
        return format!("{mark}---{newline}{lines}{newline}---{newline}{source}");
    };
    let (before, after) = match chunks(&source[start..end])
        .0
        .iter()
        .rfind(|chunk| chunk.key == key)
    {
        Some(chunk) => (
            &source[..start + chunk.at],
            &source[start + chunk.at + chunk.source.trim_end().len()..],
        ),
        None if source[..end].ends_with('\n') => {
            (&source[..end], &*format!("{newline}{}", &source[end..]))
        }
        None => (&*format!("{}{newline}", &source[..end]), &source[end..]),
    };
    format!("{mark}{before}{lines}{after}")
}

/// `key: value`, with quotes only where YAML needs them.
pub fn line(key: &str, value: &serde_json::Value) -> String {
    let scalar = |value: &serde_json::Value| {
        let is_plain = |word: &&str| {
            let is_word = word.starts_with(char::is_alphabetic)
                && text::boolean(word).is_none()
                && !word.eq_ignore_ascii_case("null");
            is_word
                && !word.ends_with([' ', ':'])
                && !word.contains(": ")
                && word
                    .chars()
                    .all(|c| c.is_alphanumeric() || " -_./:".contains(c))
        };
        value
            .as_str()
            .filter(is_plain)
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    match value.as_array() {
        Some(items) => format!(
            "{key}: [{}]",
            items.iter().map(scalar).collect::<Vec<_>>().join(", ")
        ),
        None => format!("{key}: {}", scalar(value)),
    }
}

/// A whole frontmatter, fences included.
pub fn render(keys: &serde_json::Map<String, serde_json::Value>) -> String {
    format!(
        "---\n{}---\n",
        keys.iter()
            .map(|(key, value)| line(key, value) + "\n")
            .collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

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

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn setting_a_key_keeps_every_other_byte(
            before in "(# note\n|a: [1, 2] # why\n|b: \\|\n  é\n|\n){0,4}", after in "(# note\n|c:\n  - d\n|\n){0,3}",
            body in "(key: x\n|---\n|word ){0,4}", value in ".{0,20}", newline in "\r?\n",
        ) {
            let page = |line: &str| format!("---\n{before}{line}\n{after}---\n{body}").replace('\n', &newline);
            let written = line("key", &value.into());
            prop_assert_eq!(with_key(&page("key:\n  - old"), "key", &written), page(&written));
        }
    }
}
