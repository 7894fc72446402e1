//! Keeps a generated page of `docs/` equal to the code that it describes.

use std::path::Path;

use super::text;

/// Fails unless `docs/{name}` holds `page`. With `UPDATE_DOCS` set, it rewrites the file first.
#[track_caller]
pub fn assert_current(name: &str, page: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs")
        .join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, page).unwrap();
    }
    let written = text::decode(std::fs::read(&path).unwrap());
    assert!(
        written == page,
        "docs/{name} is out of date; run `UPDATE_DOCS=1 cargo test`"
    );
}

/// Text for a cell of a Markdown table.
pub fn cell(text: &str) -> String {
    text::one_line(text).replace('|', "\\|")
}
