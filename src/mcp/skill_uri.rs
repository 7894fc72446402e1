//! `skill://[prefix/]name/file` addresses.
//!
//! The fuzzer compiles this file by itself, so it must use nothing else of the crate.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub const SCHEME: &str = "skill://";

/// All but the slash and the characters that are unreserved in a URI.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// A skill's folder within an address: `plugin/name` for `plugin:name`, and `qualifier/name` for
/// `name@qualifier`. The Skills extension wants the last folder to be the skill's name.
pub fn folder(handle: &str) -> String {
    match handle.split_once('@') {
        Some((name, qualifier)) => format!("{qualifier}/{}", name.replace(':', "/")),
        None => handle.replace(':', "/"),
    }
}

/// The address of a file of the skill with this handle.
pub fn address(handle: &str, file: &str) -> String {
    let path = format!("{}/{file}", folder(handle));
    format!("{SCHEME}{}", utf8_percent_encode(&path, ESCAPED))
}

/// An address's path, decoded.
pub struct Address(String);

impl Address {
    /// None for another scheme, or for a path that is not UTF-8.
    pub fn parse(uri: &str) -> Option<Self> {
        let path = percent_decode_str(uri.strip_prefix(SCHEME)?);
        Some(Self(path.decode_utf8().ok()?.into_owned()))
    }

    /// The file that it names within the skill with this handle, if it lies there. The handle
    /// itself is accepted in place of the skill's folder.
    pub fn file_of(&self, handle: &str) -> Option<&str> {
        self.below(&folder(handle)).or_else(|| self.below(handle))
    }

    fn below(&self, folder: &str) -> Option<&str> {
        self.0.strip_prefix(folder)?.strip_prefix('/')
    }
}
