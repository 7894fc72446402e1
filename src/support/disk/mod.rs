//! The only code that opens, writes or removes files: `clippy.toml` forbids those calls elsewhere.
//!
//! Each of them needs a [`CheckedPath`] or a [`ReadablePath`], so no caller can forget that a
//! repository's link may lead anywhere. Reads are bounded, and no write leaves half a file.

#![allow(clippy::disallowed_methods, reason = "this module owns the raw calls")]

mod checked;
mod log;
mod paths;
mod read;
mod stamp;
mod trees;
mod write;

pub use self::checked::{CheckedPath, ReadablePath, Refusal, checked, followed, in_repo, trusted};
pub use self::log::{append, make_private};
pub use self::paths::{
    canonical, escapes, join, moved, real_path, real_place, relative, with_slashes,
};
pub use self::read::{
    MAX_FILE_BYTES, entries_in, files_in, is_absent, is_executable, read_in_repo, walk,
};
pub use self::stamp::{Identity, OpenFolder, Stamp};
pub use self::trees::Fingerprint;
pub use self::write::{Access, changed_meanwhile};
