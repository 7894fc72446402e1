//! vcpkg.json.

use crate::scan::facts::{Fact, Facts, Usage};
use crate::support::tree::{self, Node, SyntaxError};

/// `{"dependencies": […], "features": {"tests": {"dependencies": […]}}}`. Features are optional.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let manifest = tree::json(source)?;
    for feature in manifest.get("features").values() {
        read_dependencies(feature.get("dependencies"), Usage::Dev, out);
    }
    read_dependencies(manifest.get("dependencies"), Usage::Product, out);
    Ok(())
}

/// `["fmt", {"name": "boost-asio"}]`.
fn read_dependencies(dependencies: &Node, usage: Usage, out: &mut Facts) {
    for dependency in dependencies.items() {
        if let Some(name) = dependency.text_or("name") {
            out.add(Fact::new("cpp", name, dependency.at).with_usage(usage));
        }
    }
}
