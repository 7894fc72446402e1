//! Lays text out for a person. Other people's text stays text: nothing in it reaches the terminal
//! as a command.

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use unicode_width::UnicodeWidthStr;

use super::Ui;
use crate::support::text;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTICE: Style = AnsiColor::Yellow.on_default().bold();
pub const OFFER: Style = AnsiColor::Cyan.on_default().bold();

/// The width that folded lines are kept within.
pub const WIDTH: usize = 110;
/// The width of a terminal that has not been widened.
const NARROW_WIDTH: usize = 80;
/// A wider cell does not widen its column: one long name should not push every other row's columns
/// off the screen.
const MAX_COLUMN_WIDTH: usize = 48;

/// Text that is built up before it is printed.
pub struct Screen<'a> {
    ui: &'a Ui,
    text: String,
}

impl Screen<'_> {
    pub(super) fn render(ui: &Ui, draw: impl FnOnce(&mut Screen<'_>)) -> String {
        let mut screen = Screen {
            ui,
            text: String::new(),
        };
        draw(&mut screen);
        screen.text
    }

    fn push(&mut self, style: Style, text: &str) {
        self.text += &format!("{style}{text}{style:#}");
    }

    /// One line, of spans that each have their style. A line end within a span is shown as `\n`.
    pub fn line(&mut self, spans: &[(Style, &str)]) {
        for &(style, span) in spans {
            self.push(style, &text::printable_line(&self.ui.clean(span)));
        }
        self.text.push('\n');
    }

    pub fn say(&mut self, line: &str) {
        self.line(&[(PLAIN, line)]);
    }

    /// `text` after `label`, broken between words to fit a narrow terminal, and lined up.
    pub fn wrapped(&mut self, style: Style, label: &str, text: &str) {
        let indent = label.width();
        let mut used = indent;
        self.push(style, label);
        for word in self.ui.clean(text).split_whitespace() {
            if used > indent && used + 1 + word.width() > NARROW_WIDTH {
                self.text += &format!("\n{:indent$}", "");
                used = indent;
            } else if used > indent {
                self.text.push(' ');
                used += 1;
            }
            self.text += word;
            used += word.width();
        }
        self.text.push('\n');
    }

    /// A helper's own text, with no path in it shortened.
    pub fn verbatim(&mut self, body: &str) {
        self.text += text::printable(body).trim_end();
        self.text.push('\n');
    }

    /// A unified diff, in colour.
    pub fn diff(&mut self, diff: &str) {
        for line in diff.lines() {
            let style = if line.starts_with('+') {
                AnsiColor::Green.on_default()
            } else if line.starts_with('-') {
                AnsiColor::Red.on_default()
            } else if line.starts_with("@@") {
                AnsiColor::Cyan.on_default()
            } else {
                PLAIN
            };
            self.push(style, &text::printable(line));
            self.text.push('\n');
        }
    }

    /// An empty line, unless the screen is empty or ends in one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// A gap, and then a title with a remark beside it, which may be empty.
    pub fn heading(&mut self, style: Style, title: &str, remark: &str) {
        self.gap();
        let space = if remark.is_empty() { "" } else { "  " };
        self.line(&[(style, title), (DIM, space), (DIM, remark)]);
    }

    /// Indented rows whose columns line up. There is a style for each column.
    pub fn table<const N: usize>(
        &mut self,
        styles: [Style; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let mut cleaned = Vec::new();
        let mut widths = [0; N];
        for row in rows {
            let row = row.map(|cell| text::one_line(&self.ui.clean(&cell)));
            for (width, cell) in widths.iter_mut().zip(&row) {
                if cell.width() <= MAX_COLUMN_WIDTH {
                    *width = cell.width().max(*width);
                }
            }
            cleaned.push(row);
        }
        for row in cleaned {
            // A line ends with its last cell that has text, and so never in spaces.
            let last = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            for (column, cell) in row.iter().enumerate().take(last + 1) {
                let padding = if column == last {
                    0
                } else {
                    widths[column].saturating_sub(cell.width())
                };
                self.text += "  ";
                self.push(styles[column], &format!("{cell}{:padding$}", ""));
            }
            self.text.push('\n');
        }
    }

    /// One line, indented like the rows of a table.
    pub fn indented(&mut self, style: Style, line: &str) {
        self.table([style], [[line.to_owned()]]);
    }

    /// A table of labels and values. A fact whose value is empty is left out.
    pub fn facts<'l>(&mut self, facts: impl IntoIterator<Item = (&'l str, String)>) {
        let stated = facts.into_iter().filter(|(_, value)| !value.is_empty());
        self.table(
            [DIM, PLAIN],
            stated.map(|(label, value)| [label.to_owned(), value]),
        );
    }

    /// What to run next: each command without `kitroute`, and what it is for. A command is never
    /// cut, so where a row would be too wide, the purposes go below the commands.
    pub fn next(&mut self, commands: &[(&str, &str)]) {
        self.heading(BOLD, "Next", "");
        let mut rows = Vec::new();
        let mut command_width = 0;
        let mut purpose_width = 0;
        for &(command, purpose) in commands {
            let command = self
                .ui
                .clean(&format!("  kitroute {command}{}", self.ui.location_flags));
            command_width = command_width.max(command.width());
            purpose_width = purpose_width.max(purpose.width());
            rows.push((command, purpose));
        }
        for (command, purpose) in rows {
            if command_width + 2 + purpose_width <= WIDTH {
                let padding = " ".repeat(command_width - command.width() + 2);
                self.line(&[(PLAIN, &command), (PLAIN, &padding), (DIM, purpose)]);
            } else {
                self.say(&command);
                self.line(&[(PLAIN, "      "), (DIM, purpose)]);
            }
        }
    }
}

/// As many of `items` as fit in `width`, but at least one, and then a count of the rest.
pub fn fold<T: AsRef<str>>(items: &[T], width: usize) -> String {
    const SEPARATOR: &str = ", ";
    let mut shown = Vec::new();
    let mut used = 0;
    for item in items.iter().map(AsRef::as_ref) {
        used += item.width() + SEPARATOR.len();
        if used > width && !shown.is_empty() {
            return format!(
                "{} and {} more",
                shown.join(SEPARATOR),
                items.len() - shown.len()
            );
        }
        shown.push(item);
    }
    shown.join(SEPARATOR)
}

/// The day of a moment, as in `2026-12-25`.
pub fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

/// A table's cell, with a dash where there is no value.
pub fn or_dash(value: Option<impl ToString>) -> String {
    match value {
        Some(value) => value.to_string(),
        None => "-".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::env::Env;

    #[test]
    fn columns_line_up_by_their_width_on_screen() {
        let ui = Ui::new(&Env::new("/".into(), []), false);
        let rows = [["表格", "wide"], ["abcde", "narrow"]].map(|row| row.map(str::to_owned));
        let text = Screen::render(&ui, |screen| screen.table([PLAIN, PLAIN], rows));
        assert_eq!(text, "  表格   wide\n  abcde  narrow\n");
    }

    #[test]
    fn a_long_list_is_folded_but_keeps_its_first_item() {
        assert_eq!(fold(&["one", "two"], 10), "one, two");
        assert_eq!(fold(&["one", "two", "three"], 10), "one, two and 1 more");
        assert_eq!(fold(&["one", "two"], 1), "one and 1 more");
    }
}
