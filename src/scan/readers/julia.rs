//! Julia's Project.toml.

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
