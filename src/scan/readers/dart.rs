//! pubspec.yaml.

use crate::scan::facts::{Facts, Usage};
use crate::support::tree::{self, SyntaxError};

/// `dependencies: {http: ^1.2.0}`, `environment: {sdk: ^3.5.0}` and `workspace: [packages/app]`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let manifest = tree::yaml(source)?;
    out.add_dependencies("pub", manifest.get("dependencies"), Usage::Product);
    out.add_dependencies("pub", manifest.get("dev_dependencies"), Usage::Dev);
    out.add_keys("pubspec.yaml:", &manifest);
    out.add_runtime("dart", manifest.path("environment.sdk"));
    out.add_members(manifest.get("workspace"), "pubspec.yaml");
    Ok(())
}
