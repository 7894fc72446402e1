//! composer.json.

use crate::scan::facts::{Facts, Usage};
use crate::support::tree::{self, SyntaxError};

/// `{"require": {"php": "^8.2", "laravel/framework": "^11.0"}, "require-dev": {…}}`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let manifest = tree::json(source)?;
    out.add_dependencies("composer", manifest.get("require"), Usage::Product);
    out.add_dependencies("composer", manifest.get("require-dev"), Usage::Dev);
    out.add_runtime("php", manifest.path("require.php"));
    Ok(())
}
