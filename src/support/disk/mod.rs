//! Bounded reads, writes that leave no file half written, and checks of where a path leads.

mod paths;
mod read;
mod stamp;
mod write;

pub use self::paths::{escapes, leads_out, moved, real_path, real_place, relative};
pub use self::read::{
    MAX_FILE_BYTES, files_in, is_absent, is_executable, read_bytes, read_head, read_text,
};
pub use self::stamp::{Identity, OpenFolder, Stamp};
pub use self::write::{
    amend, append, create_new, keep, link, lock, make_private, publish, replace,
};
