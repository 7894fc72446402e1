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
    pub is_ticked: bool,
}

impl Ui {
    /// Whether each of `items` is ticked in the end. None if the user quits.
    pub fn checklist(&self, title: &str, items: &[ChecklistItem]) -> Result<Option<Vec<bool>>> {
        let mut lines = Vec::new();
        let mut ticked = Vec::new();
        for (place, item) in items.iter().enumerate() {
            let line = self.clean(&item.text).replace(['\n', '\t'], " ");
            lines.push(text::shorten(&line, ITEM_CHARACTERS).into_owned());
            if item.is_ticked {
                ticked.push(place);
            }
        }
        let summary = |chosen: &[ListOption<&String>]| format!("{} ticked", chosen.len());
        let answer = MultiSelect::new(title, lines)
            .with_default(&ticked)
            .with_page_size(PAGE_LINES)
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
}
