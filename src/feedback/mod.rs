//! Learns from use: records what was served and what came of it, adds that up to scores, keeps
//! notes with the skills, and takes proposals for a better text.

pub mod import;
mod notes;
pub mod outcomes;
pub mod proposals;
mod record;
pub mod scores;
pub mod upstream;
mod user_text;

pub use self::record::{
    Rated, ensure_can_record, rate, record_offer, record_opening, record_outside_use,
};
pub use self::user_text::{clean_comment, clean_rationale};
