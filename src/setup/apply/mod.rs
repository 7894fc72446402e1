//! Makes hosts follow the manifest.
//!
//! For each host, `view` finds the helpers that it sees and `levels` decides how far to switch each
//! off. `switch_off` and `bring_in` then turn that into edits, and `cost` prices the result.

mod bring_in;
mod cost;
mod levels;
mod plan;
mod switch_off;
mod unattended;
mod view;

pub use self::plan::{ApplyRequest, apply_unattended, is_automatic, listing_costs, plan_apply};
