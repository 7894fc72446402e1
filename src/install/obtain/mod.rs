//! From what the user typed to a candidate in memory.

mod author;
mod fetched;
mod listed;
mod request;
mod several;

pub use self::author::{author, check_name};
pub(super) use self::fetched::candidate_in;
pub use self::fetched::obtain_from;
pub use self::listed::ConfirmContact;
pub(super) use self::request::obtain_server;
pub use self::request::{Request, obtain};
pub(super) use self::several::SourceHelpers;
pub use self::several::{obtain_among, obtain_each};
