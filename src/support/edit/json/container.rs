//! An object or a list, taken apart into its members and the text between them.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::layout::{self, Style, Writer};
use crate::support::edit::Shape;
use crate::support::tree::{self, members};

/// A value as it is written.
pub struct Part {
    source: Rc<str>,
    range: Range<usize>,
    /// That of the line on which it starts.
    indent: String,
    /// Once it is taken apart, this counts and not the source.
    container: OnceCell<Box<Container>>,
}

impl Part {
    pub fn new(source: Rc<str>, range: Range<usize>, indent: &str) -> Self {
        Self {
            source,
            range,
            indent: indent.to_owned(),
            container: OnceCell::new(),
        }
    }

    /// None if it is neither an object nor a list.
    pub fn container(&self) -> Option<&Container> {
        let is_container = members::opens_container(&self.source, self.range.start);
        is_container.then(|| &**self.container.get_or_init(|| Container::of(self).into()))
    }

    pub fn container_mut(&mut self) -> Option<&mut Container> {
        self.container()?;
        Some(self.container.get_mut()?)
    }

    pub fn to_json(&self) -> Value {
        // The file was checked, and edits keep it valid.
        tree::json(&self.text()).unwrap_or_default().to_json()
    }

    fn text(&self) -> String {
        let mut writer = Writer::new("\n");
        self.write(&mut writer);
        writer.text
    }

    pub fn write(&self, writer: &mut Writer) {
        match self.container.get() {
            Some(container) => container.write(writer),
            None => writer.code(&self.source[self.range.clone()]),
        }
    }
}

/// One member, with the comments and spaces that go with it. Commas are made when it is written.
#[derive(Default)]
struct Member {
    before: String,
    /// Its key and the colon, as they are written. Empty in a list.
    key: String,
    /// None if only comments and spaces stand here, as after a removal.
    value: Option<Part>,
    before_comma: String,
    /// The rest of its line.
    after: String,
}

pub struct Container {
    pub is_object: bool,
    members: Vec<Member>,
    /// The positions in `members` of each key of an object, or of each item of a list.
    positions: FxHashMap<Value, Vec<usize>>,
    /// What stands before the closing bracket.
    tail: String,
    has_trailing_comma: bool,
    /// That of the line on which it opens.
    indent: String,
    /// That of its members. None while they are all on that line.
    inner_indent: Option<String>,
    /// On one line, there is a space after the opening bracket.
    is_padded: bool,
}

impl Container {
    fn of(part: &Part) -> Self {
        let source = &part.source;
        let found = members::members(source, part.range.start);
        let mut container = Self {
            is_object: found.is_object,
            // This one holds the rest of the opening bracket's line.
            members: vec![Member::default()],
            positions: FxHashMap::default(),
            tail: String::new(),
            has_trailing_comma: found.list.last().is_some_and(|last| last.comma.is_some()),
            indent: part.indent.clone(),
            inner_indent: None,
            is_padded: !found.list.is_empty() && source[part.range.start + 1..].starts_with(' '),
        };
        let mut end = part.range.start + 1;
        for member in found.list {
            let before = container.finish_line(&source[end..member.start]);
            if let Some(indent) = layout::indent_after(before) {
                container.inner_indent = Some(indent.to_owned());
            }
            let indent = container.inner_indent.as_ref().unwrap_or(&part.indent);
            let value = Part::new(Rc::clone(source), member.value.clone(), indent);
            let name = if found.is_object {
                Value::String(member.key)
            } else {
                value.to_json()
            };
            end = member.comma.map_or(member.value.end, |comma| comma + 1);
            let comma = member.comma.unwrap_or(end);
            let member = Member {
                before: before.to_owned(),
                key: source[member.start..member.value.start].to_owned(),
                value: Some(value),
                before_comma: source[member.value.end..comma].to_owned(),
                after: String::new(),
            };
            container.push(name, member);
        }
        container.tail = container.finish_line(&source[end..found.closer]).to_owned();
        container
    }

    /// Gives the last member the part of `gap` that is on its line, and returns the rest.
    fn finish_line<'a>(&mut self, gap: &'a str) -> &'a str {
        let (same_line, rest) = gap.split_at(layout::first_line_end(gap).unwrap_or(0));
        if let Some(last) = self.members.last_mut() {
            last.after = same_line.to_owned();
        }
        rest
    }

    fn push(&mut self, name: Value, member: Member) {
        let positions = self.positions.entry(name).or_default();
        positions.push(self.members.len());
        self.members.push(member);
    }

    pub(super) fn shape(&self) -> Shape {
        let is_empty = self.positions.is_empty();
        if self.is_object {
            Shape::Table { is_empty }
        } else {
            Shape::List { is_empty }
        }
    }

    /// `name` is a key of an object, or an item of a list.
    pub fn get(&self, name: &Value) -> Option<&Part> {
        let position = *self.positions.get(name)?.last()?;
        self.members[position].value.as_ref()
    }

    pub fn get_mut(&mut self, name: &Value) -> Option<&mut Part> {
        let position = *self.positions.get(name)?.last()?;
        self.members[position].value.as_mut()
    }

    /// Adds a member at the end, laid out as the others are. A list's item has no `key`.
    pub fn append(&mut self, key: Option<&str>, value: &Value, style: &Style) {
        let closes_on_own_line = self.tail.contains('\n');
        let needs_lines =
            self.positions.is_empty() && (self.is_object || layout::takes_lines(value));
        if self.inner_indent.is_none() && (closes_on_own_line || needs_lines) {
            self.inner_indent = Some(style.deeper(&self.indent));
            if !closes_on_own_line {
                self.tail = self.tail.trim_end().to_owned() + &style.new_line(&self.indent);
            }
        }
        let (before, text) = match &self.inner_indent {
            Some(indent) => (style.new_line(indent), style.on_lines(value, indent)),
            None => (" ".to_owned(), layout::on_one_line(value)),
        };
        let indent = self.inner_indent.as_ref().unwrap_or(&self.indent);
        let member = Member {
            before,
            key: key.map(layout::key).unwrap_or_default(),
            value: Some(Part::new(Rc::from(text.as_str()), 0..text.len(), indent)),
            ..Member::default()
        };
        self.push(key.map_or_else(|| value.clone(), Value::from), member);
    }

    /// Removes the last member with this name. Every comment around it and within it stays, since
    /// kitroute writes none.
    pub fn remove(&mut self, name: &Value, style: &Style) {
        let Some(positions) = self.positions.get_mut(name) else {
            return;
        };
        let Some(position) = positions.pop() else {
            return;
        };
        if positions.is_empty() {
            self.positions.remove(name);
        }
        let old = std::mem::take(&mut self.members[position]);
        let value = old.value.as_ref().map(Part::text).unwrap_or_default();
        let text = [old.key, value, old.before_comma, old.after].join("\n");
        let comments = layout::comments(&text);
        self.members[position].before = if comments.is_empty() {
            layout::without_last_line(&old.before).to_owned()
        } else {
            let indent = self.inner_indent.as_ref().unwrap_or(&self.indent);
            old.before + &comments.join(&style.new_line(indent))
        };
        if self.positions.is_empty() {
            self.close_if_blank();
        }
    }

    /// Brings the brackets of an empty container together, unless a comment stands between them.
    fn close_if_blank(&mut self) {
        let is_blank = |text: &str| text.trim().is_empty();
        let mut members = self.members.iter();
        if is_blank(&self.tail)
            && members.all(|member| is_blank(&member.before) && is_blank(&member.after))
        {
            self.members.clear();
            self.tail.clear();
            self.inner_indent = None;
            self.is_padded = false;
        }
    }

    fn write(&self, writer: &mut Writer) {
        writer.code(if self.is_object { "{" } else { "[" });
        let has_value = |member: &Member| member.value.is_some();
        let first = self.members.iter().position(has_value);
        let last = self.members.iter().rposition(has_value);
        for (position, member) in self.members.iter().enumerate() {
            // A member may have come to be the first, with the space that followed a comma.
            let is_stray_space = first == Some(position) && member.before == " " && !self.is_padded;
            if !is_stray_space {
                writer.gap(&member.before);
            }
            if let Some(value) = &member.value {
                writer.code(&member.key);
                value.write(writer);
                writer.gap(&member.before_comma);
                if last != Some(position) || self.has_trailing_comma {
                    writer.code(",");
                }
            }
            writer.gap(&member.after);
        }
        writer.gap(&self.tail);
        writer.code(if self.is_object { "}" } else { "]" });
    }
}
