//! The size of a reply to an agent.

/// The most that a reply holds by default: one host shows only a preview of anything over 20 KiB.
pub const REPLY_BYTES: usize = 19_000;

/// The reason for choosing a helper is cut to this many characters, since a reply gives several.
pub const REASON_CHARACTERS: usize = 160;
