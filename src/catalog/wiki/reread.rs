//! Reads a page's text again. A `Page` does not keep it, since few commands need it.

use super::layer::Layer;
use super::page::Page;
use super::{pack, shipped};
use crate::support::{disk, frontmatter, text};

/// The text of the page at `path`. None if it cannot be read: a page that was unreadable when the
/// wiki was loaded is a finding already.
pub fn text_of(layer: Layer, path: &str) -> Option<String> {
    match layer {
        Layer::Shipped => {
            let place = path.strip_prefix(shipped::PATH_PREFIX)?;
            shipped::shipped_text(place).map(str::to_owned)
        }
        Layer::Imported => pack::text_at(path),
        // Its links were checked when the page was loaded.
        Layer::User | Layer::Repository => disk::followed(path).read_text().ok(),
    }
}

/// The line on which `page` sets `key`, for a finding. It is 1 if the key or the page is not there.
pub fn line_of(page: &Page, key: &str) -> u32 {
    let Some(source) = text_of(page.layer, &page.path) else {
        return 1;
    };
    text::line_at(&source, frontmatter::parse(&source).keys.get(key).at)
}
