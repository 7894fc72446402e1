//! The wiki that is built into the binary.

/// The place and the text of each file of `wiki/`, as it was when the binary was built.
pub static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/wiki.rs"));

/// What the paths of shipped pages start with, in place of a folder.
pub const PATH_PREFIX: &str = "<shipped>/";

/// The text of the shipped file at this place in the wiki, such as `SCHEMA.md`.
pub fn shipped_text(place: &str) -> Option<&'static str> {
    let (_, text) = FILES.iter().find(|(name, _)| *name == place)?;
    Some(text)
}
