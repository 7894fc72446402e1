//! Lays out new JSON as its file is laid out, and reads gaps: the comments and spaces between
//! values.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde_json::Value;

const USUAL_INDENT: &str = "  ";

pub struct Style {
    pub line_end: &'static str,
    /// One level of indentation.
    unit: String,
}

impl Style {
    /// `first_gap` is what stands before the file's first key.
    pub fn new(line_end: &'static str, first_gap: &str) -> Self {
        let unit = indent_after(first_gap).filter(|indent| !indent.is_empty());
        Self {
            line_end,
            unit: unit.unwrap_or(USUAL_INDENT).to_owned(),
        }
    }

    pub fn deeper(&self, indent: &str) -> String {
        format!("{indent}{}", self.unit)
    }

    pub fn new_line(&self, indent: &str) -> String {
        format!("{}{indent}", self.line_end)
    }

    /// The text of a value that starts on a line with `indent`.
    pub fn on_lines(&self, value: &Value, indent: &str) -> String {
        if !takes_lines(value) {
            return on_one_line(value);
        }
        let inner = self.deeper(indent);
        let members = member_texts(value, |member| self.on_lines(member, &inner));
        let new_line = self.new_line(&inner);
        let body = members.join(&format!(",{new_line}"));
        bracketed(value, &format!("{new_line}{body}{}", self.new_line(indent)))
    }
}

/// An object has a line for each key. A list has a line for each item if any is such an object.
pub fn takes_lines(value: &Value) -> bool {
    match value {
        Value::Object(entries) => !entries.is_empty(),
        Value::Array(items) => items.iter().any(takes_lines),
        _ => false,
    }
}

pub fn on_one_line(value: &Value) -> String {
    match value {
        Value::Object(_) | Value::Array(_) => {
            bracketed(value, &member_texts(value, on_one_line).join(", "))
        }
        _ => value.to_string(),
    }
}

/// A key with its colon.
pub fn key(name: &str) -> String {
    format!("{}: ", Value::from(name))
}

fn member_texts(container: &Value, text_of: impl Fn(&Value) -> String) -> Vec<String> {
    match container {
        Value::Object(entries) => entries
            .iter()
            .map(|(name, value)| key(name) + &text_of(value))
            .collect(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        _ => Vec::new(),
    }
}

fn bracketed(container: &Value, body: &str) -> String {
    if container.is_object() {
        format!("{{{body}}}")
    } else {
        format!("[{body}]")
    }
}

/// The indentation of a gap's last line. None if it has only one.
pub fn indent_after(gap: &str) -> Option<&str> {
    let (_, line) = gap.rsplit_once('\n')?;
    Some(&line[..line.len() - line.trim_start().len()])
}

/// A gap without the line break and the indentation that led up to a member.
pub fn without_last_line(gap: &str) -> &str {
    let gap = gap.trim_end_matches([' ', '\t']);
    let without_break = gap.strip_suffix("\r\n").or(gap.strip_suffix('\n'));
    without_break.unwrap_or(gap)
}

/// Where a gap's first line break starts. One within a block comment does not count.
pub fn first_line_end(gap: &str) -> Option<usize> {
    let comments = comment_ranges(gap);
    let mut breaks = gap.match_indices(['\r', '\n']).map(|(offset, _)| offset);
    breaks.find(|offset| !comments.iter().any(|comment| comment.contains(offset)))
}

pub fn comments(text: &str) -> Vec<&str> {
    let ranges = comment_ranges(text).into_iter();
    ranges.map(|range| &text[range]).collect()
}

fn comment_ranges(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut ranges = Vec::new();
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            ranges.push(scanner.token_start()..scanner.token_end());
        }
    }
    ranges
}

/// Joins pieces of JSON. A removal may have taken away the line break that ended a `//` comment,
/// and what follows must not become a part of that comment.
pub struct Writer {
    pub text: String,
    line_end: &'static str,
    is_in_comment: bool,
}

impl Writer {
    pub fn new(line_end: &'static str) -> Self {
        Self {
            text: String::new(),
            line_end,
            is_in_comment: false,
        }
    }

    pub fn code(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }
        if self.is_in_comment && !piece.starts_with(['\r', '\n']) {
            self.text += self.line_end;
        }
        self.is_in_comment = false;
        self.text += piece;
    }

    pub fn gap(&mut self, gap: &str) {
        self.code(gap);
        if let Some(last) = comment_ranges(gap).pop() {
            self.is_in_comment = last.end == gap.len() && gap[last].starts_with("//");
        }
    }
}
