//! The commands that change a host's set-up, and the one that checks it.
//!
//! `init`, `apply` and `undo` each make a [`SetupPlan`], which is shown first and then carried out.

pub mod apply;
mod dismiss;
pub mod doctor;
pub mod first_run;
mod git_exclude;
pub mod harness;
pub mod init;
mod linked;
mod plan;
mod undo;
mod upgrade;

pub use self::dismiss::{dismiss, dismissed, restore_dismissed};
pub use self::plan::{Cost, SetupPlan, carry_out};
pub use self::undo::{UndoScope, plan_undo};
