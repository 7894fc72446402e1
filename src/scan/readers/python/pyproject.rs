//! pyproject.toml: the standard tables, and those of the package managers under `[tool]`.

use super::dependency::{read_list, read_table};
use super::pixi;
use crate::scan::facts::{Facts, Member, Usage};
use crate::support::tree::{self, Node, SyntaxError};

/// The tables whose every value is a list of optional or development requirements.
const DEV_GROUP_TABLES: [&str; 3] = [
    "project.optional-dependencies",
    "dependency-groups",
    "tool.pdm.dev-dependencies",
];

/// The single lists of requirements for building and development.
const DEV_LISTS: [&str; 3] = [
    "build-system.requires",
    "tool.uv.dev-dependencies",
    "tool.rye.dev-dependencies",
];

/// `dependencies = ["flask>=3"]` under `[project]`, the other places that list dependencies, and
/// the name of each configured tool, such as `[tool.ruff]`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let manifest = tree::toml(source)?;
    let tool = manifest.get("tool");
    read_list(manifest.path("project.dependencies"), Usage::Product, out);
    read_dev_requirements(&manifest, out);
    read_poetry(tool.get("poetry"), out);
    pixi::read_tables(tool.get("pixi"), out);
    for (at, path) in tool.path("setuptools.dynamic.dependencies.file").texts() {
        out.add_include(path, at, Usage::Product);
    }
    out.add_runtime("python", manifest.path("project.requires-python"));
    out.add_keys("pyproject.toml:tool.", tool);
    out.add_members(tool.path("uv.workspace.members"), "pyproject.toml");
    for (_, pattern) in tool.path("uv.workspace.exclude").texts() {
        out.add_member(&format!("!{pattern}"), Member::NO_MANIFEST);
    }
    Ok(())
}

/// `test = ["pytest"]` under `[dependency-groups]`, and each tool's own way of saying the same.
fn read_dev_requirements(manifest: &Node, out: &mut Facts) {
    for table in DEV_GROUP_TABLES {
        for group in manifest.path(table).values() {
            read_list(group, Usage::Dev, out);
        }
    }
    for environment in manifest.path("tool.hatch.envs").values() {
        read_list(environment.get("dependencies"), Usage::Dev, out);
    }
    for list in DEV_LISTS {
        read_list(manifest.path(list), Usage::Dev, out);
    }
}

/// `flask = "^3.0"` under `[tool.poetry.dependencies]` or `[tool.poetry.group.dev.dependencies]`.
fn read_poetry(poetry: &Node, out: &mut Facts) {
    read_table(poetry.get("dependencies"), Usage::Product, out);
    read_table(poetry.get("dev-dependencies"), Usage::Dev, out);
    for group in poetry.get("group").values() {
        read_table(group.get("dependencies"), Usage::Dev, out);
    }
}
