//! pixi's tables, which stand in pixi.toml or under `[tool.pixi]` in pyproject.toml.

use super::dependency::read_table;
use crate::scan::facts::{Facts, Usage};
use crate::support::tree::{self, Node, SyntaxError};

/// pixi.toml, which has the tables at its top level.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read_tables(&tree::toml(source)?, out);
    Ok(())
}

/// `[dependencies]`, and the optional `[feature.test.dependencies]`.
pub fn read_tables(pixi: &Node, out: &mut Facts) {
    for feature in pixi.get("feature").values() {
        read_dependencies(feature, Usage::Dev, out);
    }
    read_dependencies(pixi, Usage::Product, out);
}

/// `numpy = ">=2"` under `dependencies`, which come from conda, or under `pypi-dependencies`.
fn read_dependencies(section: &Node, usage: Usage, out: &mut Facts) {
    read_table(section.get("dependencies"), usage, out);
    read_table(section.get("pypi-dependencies"), usage, out);
}
