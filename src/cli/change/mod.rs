//! `kitroute apply`, `undo`, `init` and `dismiss`: show the plan, ask, and then act.

mod apply;
mod dismiss;
mod draw;
mod init;
mod report;
mod rows;
mod select;
mod undo;

pub use self::apply::{ApplyArgs, apply};
pub use self::dismiss::{DismissArgs, dismiss};
pub use self::draw::{draw_costs, draw_plan, draw_steps};
pub use self::init::{InitArgs, init};
pub use self::report::PlanReport;
pub use self::undo::{UndoArgs, undo};
