//! pixi's tables, which stand in pixi.toml or under `[tool.pixi]` in pyproject.toml.

use super::conda;
use super::dependency::read_table;
use crate::scan::facts::{Facts, Usage};
use crate::support::tree::{self, Node, SyntaxError};

/// pixi.toml, which has the tables at its top level.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read_tables(&tree::toml(source)?, out);
    Ok(())
}

/// `[dependencies]`, the optional `[feature.test.dependencies]`, and what `[package]` needs.
pub fn read_tables(pixi: &Node, out: &mut Facts) {
    for feature in pixi.get("feature").values() {
        read_section(feature, Usage::Dev, out);
    }
    read_section(pixi, Usage::Product, out);
    read_section(pixi.get("package"), Usage::Product, out);
}

/// The tables for every platform, and those for one, such as `[target.linux-64.dependencies]`.
fn read_section(section: &Node, usage: Usage, out: &mut Facts) {
    read_dependencies(section, usage, out);
    let count = out.facts.len();
    read_other_tables(section, usage, out);
    for target in section.get("target").values() {
        read_dependencies(target, usage, out);
        read_other_tables(target, usage, out);
    }
    if out.facts.len() > count {
        out.revise(1);
    }
}

/// `numpy = ">=2"` under `dependencies`, which come from conda, or under `pypi-dependencies`.
fn read_dependencies(section: &Node, usage: Usage, out: &mut Facts) {
    let start = out.facts.len();
    read_table(section.get("dependencies"), usage, out);
    conda::add_r_packages(start, out);
    read_table(section.get("pypi-dependencies"), usage, out);
}

/// The tables of a project that is built into a package.
fn read_other_tables(section: &Node, usage: Usage, out: &mut Facts) {
    read_table(section.get("run-dependencies"), usage, out);
    read_table(section.get("host-dependencies"), usage, out);
    read_table(section.get("build-dependencies"), Usage::Dev, out);
}
