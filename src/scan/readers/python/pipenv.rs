//! Pipenv's Pipfile.

use super::dependency::read_table;
use crate::scan::facts::{Facts, Usage};
use crate::support::tree::{self, SyntaxError};

/// `flask = ">=3"` under `[packages]` or `[dev-packages]`, and `python_version` under `[requires]`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let pipfile = tree::toml(source)?;
    read_table(pipfile.get("packages"), Usage::Product, out);
    read_table(pipfile.get("dev-packages"), Usage::Dev, out);
    out.add_runtime("python", pipfile.path("requires.python_version"));
    Ok(())
}
