//! Python source, which may hold its own manifest in a comment, as PEP 723 lays down.

use super::dependency::read_list;
use crate::scan::facts::{Facts, Usage};
use crate::scan::readers::imports;
use crate::support::text;
use crate::support::tree::{self, SyntaxError};

const OPENER: &str = "# /// script";
const CLOSER: &str = "# ///";

/// The imports, and `# dependencies = ["httpx"]` between `# /// script` and `# ///`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    imports::read_python(source, out)?;
    if let Some(block) = metadata_block(source) {
        out.manifest_of = Some("pypi");
        let metadata = tree::toml(&block)?;
        read_list(metadata.get("dependencies"), Usage::Product, out);
    }
    Ok(())
}

/// The block's TOML, with blanks for all else before its end, so that offsets and lines are the
/// file's. A block that is not closed is only a comment.
fn metadata_block(source: &str) -> Option<String> {
    if !source.contains(OPENER) {
        return None;
    }
    let mut lines = text::lines_with_offsets(source);
    let (opener, _) = lines.find(|(_, line)| line.trim_end() == OPENER)?;
    // A docstring may show such a block as an example.
    if source[..opener].matches("\"\"\"").count() % 2 == 1 {
        return None;
    }
    let (closer, _) = lines
        .take_while(|(_, line)| line.starts_with('#'))
        .find(|(_, line)| line.trim_end() == CLOSER)?;
    let (before, block) = source[..closer].split_at(opener + OPENER.len());
    let mut toml: String = before
        .bytes()
        .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
        .collect();
    toml += &block.replace("\n#", "\n ");
    Some(toml)
}
