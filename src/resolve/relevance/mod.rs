//! How well each helper serves a task.

pub mod matches;
pub mod rank;
pub mod stance;
pub mod task;
