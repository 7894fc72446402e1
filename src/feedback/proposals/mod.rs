//! Proposed improvements to skills. Anyone may make one, and only a person accepts it.

mod decide;
mod propose;
mod skill_text;
mod store;

pub use self::decide::{Comparison, accept, compare, reject};
pub use self::propose::{Proposed, current_text, propose};
pub use self::skill_text::base_hash;
pub(super) use self::skill_text::{gate_of, holds_secret, read_skill};
pub(super) use self::store::resolve;
pub use self::store::{Filter, Proposal, ProposalStatus, Visibility, file_for, find, list};
