//! Changes to other people's files, as values: previewed, carried out and taken back.
//!
//! A caller says which entries it wants. Reconciling compares those with the record of what
//! kitroute wrote and with the files as they are. So a second run changes nothing, an entry that is
//! no longer wanted is taken back, and an entry that is the user's own is never touched.

mod entry;
mod files;
mod folder_id;
mod history;
mod ignore_line;
mod plan;
mod record;
pub mod step;

pub use self::entry::{Change, Purpose, RecordedEdit};
pub use self::folder_id::FolderId;
pub use self::plan::Plan;
pub use self::record::{Record, RecordFile};
