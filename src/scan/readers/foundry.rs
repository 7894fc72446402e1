//! foundry.toml, the manifest of a Solidity project.

use crate::scan::facts::{Fact, Facts};
use crate::support::tree::{self, SyntaxError};

/// `solc = "0.8.24"` and `remappings = ["@openzeppelin/=lib/oz/"]` under `[profile.default]`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let config = tree::toml(source)?;
    let profile = config.path("profile.default");
    out.add_runtime("solidity", profile.get("solc"));
    out.add_runtime("solidity", profile.get("solc_version"));
    for (at, remapping) in profile.get("remappings").texts() {
        // A remapping declares the prefix by which sources import a library.
        if let Some((prefix, _)) = remapping.split_once('=') {
            out.add(Fact::new("import:solidity", prefix, at));
        }
    }
    Ok(())
}
