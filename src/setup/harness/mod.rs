//! Picks a harness for a model, installs it and attaches kitroute to it.

mod install;
mod model;
mod ranking;

pub use self::install::{HarnessPlan, install_harness, plan_harness};
pub use self::ranking::recommend_harness;
