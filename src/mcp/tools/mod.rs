//! The tools, a file for each set. Every word of their descriptions is in a model's prompt, so there
//! are few.

mod core;
mod feedback;
mod manage;
mod window;

use std::sync::LazyLock;

use super::Setup;
use super::tool::{Reach, Tool, ToolSet};

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let sets = [
        core::tools(),
        feedback::tools(),
        manage::tools(),
        window::tools(),
    ];
    sets.into_iter().flatten().collect()
});

pub fn offered(setup: &Setup) -> impl Iterator<Item = &'static Tool> {
    let is_on = |tool: &Tool| setup.sets.contains(&tool.set) || setup.sets.contains(&ToolSet::All);
    TOOLS
        .iter()
        .filter(move |tool| is_on(tool) && (tool.reach == Reach::Library || !setup.is_shared))
}
