//! The tools, with a file for each set.
//!
//! Every word of a tool's description, and of the doc comments on its request's fields, is in a
//! model's prompt. That is why they are so short. Keep each of those comments on one line, since a
//! line break would go into the schema.

mod core;
mod feedback;
pub(super) mod manage;
mod window;

use std::sync::LazyLock;

use super::tool::Tool;

/// Every tool, in the order in which they are listed.
pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let sets = [
        core::tools(),
        feedback::tools(),
        manage::tools(),
        window::tools(),
    ];
    sets.into_iter().flatten().collect()
});
