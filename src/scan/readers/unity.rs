//! Unity's Packages/manifest.json.

use crate::scan::facts::{Facts, Usage};
use crate::support::tree::{self, SyntaxError};

/// `{"dependencies": {"com.unity.inputsystem": "1.7.0"}}`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let manifest = tree::json(source)?;
    out.add_dependencies("unity", manifest.get("dependencies"), Usage::Product);
    Ok(())
}
