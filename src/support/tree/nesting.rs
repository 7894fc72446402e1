//! A check of nesting for parsers that do not bound it themselves.

use super::error::{MAX_DEPTH, SyntaxError};

/// Refuses text such as `[[[[…`, whose brackets nest too deeply for a recursive parser, before that
/// parser sees it.
///
/// Without parsing, strings and comments can only be guessed at, so the check errs on the deep
/// side. A bracket within what looks like one may raise the depth, but never lowers it below the
/// depth outside: `["]", ["]", …` counts as deep.
pub fn check_nesting(source: &str) -> Result<(), SyntaxError> {
    let mut depth = 0;
    // Within a string or a comment: the byte that ends it, and the depth at its start.
    let mut closer = None;
    let mut floor = 0;
    let mut previous = b' ';
    for byte in source.bytes() {
        match byte {
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' if depth > floor => depth -= 1,
            b'"' if previous == b'\\' => {}
            _ if closer == Some(byte) => {
                closer = None;
                floor = 0;
            }
            b'"' | b'\'' | b'#' if closer.is_none() && depth > 0 && may_precede_value(previous) => {
                closer = Some(if byte == b'#' { b'\n' } else { byte });
                floor = depth;
            }
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep());
        }
        // An escaped backslash escapes nothing itself, so it is remembered as an ordinary byte.
        let is_escaped_backslash = previous == b'\\' && byte == b'\\';
        previous = if is_escaped_backslash { b'_' } else { byte };
    }
    Ok(())
}

/// Whether a quote or `#` after this byte opens a string or a comment, unlike the one in `it's`.
fn may_precede_value(byte: u8) -> bool {
    b" \t\n[{(,:=".contains(&byte)
}
