//! Makes hosts follow the manifest.
//!
//! For each host, `view` finds the helpers that it sees and `levels` decides how far to switch each
//! off. `switch_off` and `bring_in` then turn that into edits. Where the `listing` still overflows,
//! `room` adds more, and `cost` prices the result.

mod bring_in;
mod cost;
mod costly_plugins;
mod home;
mod lazy;
mod levels;
mod listing;
mod plan;
mod plugins;
mod room;
mod switch_off;
mod unattended;
mod view;

pub use self::plan::{
    ApplyRequest, apply_unattended, described_listing, is_automatic, listing_costs, plan_apply,
};
