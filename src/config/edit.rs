//! Writes to the user's config.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut};

use crate::support::disk;

/// Adds each value to the list at its dotted key in the user's config, and keeps the rest of the
/// file as it is.
pub fn add_to_lists(file: &disk::CheckedPath, settings: &[(String, String)]) -> Result<()> {
    file.amend("", |text| {
        // The config has been read, and found sound, before any command runs.
        let Ok(mut document) = text.parse::<DocumentMut>() else {
            return text.to_owned();
        };
        for (key, value) in settings {
            add_to_list(&mut document, key, value);
        }
        document.to_string()
    })
    .with_context(|| format!("{}: not written", file.display()))
}

/// A single string at `dotted_key` becomes the first item of the list.
fn add_to_list(document: &mut DocumentMut, dotted_key: &str, value: &str) {
    let mut item = document.as_item_mut();
    for name in dotted_key.split('.') {
        item = &mut item[name];
    }
    let mut list = item.as_array().cloned().unwrap_or_else(Array::new);
    if let Some(single) = item.as_str() {
        list.push(single);
    }
    list.push(value);
    *item = toml_edit::value(list);
}
