//! Julia's Project.toml, and the scripts that have none.

use super::syntax::{before, before_any, uncommented_lines};
use crate::scan::facts::{Fact, Facts};
use crate::support::tree::{self, SyntaxError};

/// `Flux = "587475ba-…"` under `[deps]`. The value is the package's UUID and not a version.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let project = tree::toml(source)?;
    for (name, node) in project.get("deps").entries() {
        out.add(Fact::new("julia", name, node.at));
    }
    Ok(())
}

/// `using DataFrames, Plots` or `import CSV: read`, in a script that has no project.
pub fn read_script(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in uncommented_lines(source, "#") {
        if let Some(("using" | "import", modules)) = line.split_once(' ') {
            for module in before(modules, ':').split(',') {
                let package = before_any(module.trim(), ['.', ' ', ';']);
                out.add(Fact::new("julia", package, at));
            }
        }
    }
    Ok(())
}
