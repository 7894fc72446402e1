//! `skill://[prefix/]name/file` addresses.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// `name`, `plugin/name` or `qualifier/name`: the Skills extension wants the last folder to be the skill's name.
pub fn folder(handle: &str) -> String {
    let (name, qualifier) = handle
        .split_once('@')
        .map_or((handle, None), |(name, qualifier)| (name, Some(qualifier)));
    qualifier
        .into_iter()
        .chain(name.split(':'))
        .collect::<Vec<_>>()
        .join("/")
}

pub fn address(handle: &str, file: &str) -> String {
    format!(
        "skill://{}",
        utf8_percent_encode(&format!("{}/{file}", folder(handle)), ESCAPED)
    )
}

/// An address's path, decoded.
pub struct Address(String);

impl Address {
    pub fn parse(uri: &str) -> Option<Self> {
        Some(Self(
            percent_decode_str(uri.strip_prefix("skill://")?)
                .decode_utf8()
                .ok()?
                .into_owned(),
        ))
    }

    /// The file that it names within a skill, if it lies there. A slug will do for the folder.
    pub fn file_of(&self, handle: &str) -> Option<&str> {
        let below = |folder: &str| self.0.strip_prefix(folder)?.strip_prefix('/');
        below(&folder(handle)).or_else(|| below(handle))
    }
}
