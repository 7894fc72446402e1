//! A list in which a person ticks items, a page at a time.

use anyhow::Result;
use inquire::MultiSelect;
use inquire::error::InquireError;
use inquire::list_option::ListOption;

use super::Ui;
use crate::support::text;

/// With the title and the help, a page fits a terminal of 24 lines.
const PAGE_LINES: usize = 16;
/// With the cursor and the box before it, an item fits a terminal of 80 columns.
const ITEM_CHARACTERS: usize = 73;
const HELP: &str = "space ticks, → all, ← none, type to filter, enter accepts, esc quits";

pub struct ChecklistItem {
    pub text: String,
    /// A second line, unless it is empty.
    pub detail: String,
    pub is_ticked: bool,
}

impl Ui {
    /// Whether each of `items` is ticked in the end. None if the user quits.
    pub fn checklist(&self, title: &str, items: &[ChecklistItem]) -> Result<Option<Vec<bool>>> {
        let mut lines = Vec::new();
        let mut ticked = Vec::new();
        let mut page_size = PAGE_LINES;
        for (place, item) in items.iter().enumerate() {
            let mut line = self.item_line(&item.text);
            if !item.detail.is_empty() {
                line += &format!("\n      {}", self.item_line(&item.detail));
                page_size = PAGE_LINES / 2;
            }
            lines.push(line);
            if item.is_ticked {
                ticked.push(place);
            }
        }
        let summary = |chosen: &[ListOption<&String>]| format!("{} ticked", chosen.len());
        let answer = MultiSelect::new(title, lines)
            .with_default(&ticked)
            .with_page_size(page_size)
            .with_help_message(HELP)
            .with_formatter(&summary)
            .raw_prompt();
        let chosen = match answer {
            Ok(chosen) => chosen,
            Err(InquireError::OperationCanceled | InquireError::OperationInterrupted) => {
                return Ok(None);
            }
            Err(error) => return Err(error.into()),
        };
        let mut ticks = vec![false; items.len()];
        for option in chosen {
            ticks[option.index] = true;
        }
        Ok(Some(ticks))
    }

    fn item_line(&self, text: &str) -> String {
        let line = self.clean(text).replace(['\n', '\t'], " ");
        text::shorten(&line, ITEM_CHARACTERS).into_owned()
    }
}
