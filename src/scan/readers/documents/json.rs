//! JSON files that may be API descriptions or cloud templates.

use super::cloudformation;
use crate::scan::facts::Facts;
use crate::support::text;
use crate::support::tree::{self, SyntaxError};

/// A file is opened only if its name holds one of these.
const NAME_WORDS: [&str; 7] = [
    "api",
    "spec",
    "swagger",
    "template",
    "cloudformation",
    "cfn",
    "azuredeploy",
];

/// A file is parsed only if its first [`HEAD_BYTES`] hold one of these.
const KEY_WORDS: [&str; 5] = ["openapi", "swagger", "asyncapi", "AWSTemplate", "Resources"];

/// The keys that identify a file come first in it, and an API description can run to megabytes.
const HEAD_BYTES: usize = 4096;

/// Whether a JSON file of this name is worth opening.
pub fn is_promising_name(name: &str) -> bool {
    let name = name.to_lowercase();
    NAME_WORDS.iter().any(|word| name.contains(word))
}

/// `{"openapi": "3.1.0", …}` or `{"Resources": {…}}`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let head = text::prefix(source, HEAD_BYTES);
    if KEY_WORDS.iter().any(|word| head.contains(word)) {
        let document = tree::json(source)?;
        out.add_keys("yaml:", &document);
        cloudformation::read(&document, out);
    }
    Ok(())
}
