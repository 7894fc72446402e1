//! pip's requirements files, whether written by hand or compiled by pip-tools or uv.

use super::dependency::read_line;
use crate::scan::facts::{Facts, Usage};
use crate::scan::readers::syntax::{before_str, refuse_conflict};
use crate::support::text;
use crate::support::tree::SyntaxError;

/// How far into a compiled file its header names the command that made it.
const HEADER_BYTES: usize = 200;

/// A line and its offset.
type Line<'a> = (usize, &'a str);

/// A list of what the product needs, such as requirements.txt.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read_entries(source, Usage::Product, out)
}

/// A list of what development needs, such as requirements-dev.txt.
pub fn read_dev(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read_entries(source, Usage::Dev, out)
}

/// `flask==3.0.0  # comment` or `-r base.txt`, each with the indented lines that follow it.
fn read_entries(source: &str, usage: Usage, out: &mut Facts) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    let lines: Vec<Line<'_>> = text::lines_with_offsets(source).collect();
    for entry in lines.chunk_by(|_, (_, next)| continues_entry(next)) {
        let Some(&(at, line)) = entry.first() else {
            continue;
        };
        let line = before_str(line.trim(), " #").trim_end();
        if let Some(path) = included_path(line) {
            out.add_include(path, at);
        } else if !is_transitive(entry, source) {
            read_line(line, at, usage, out);
        }
    }
    Ok(())
}

/// An indented `--hash=…` or `# via flask`, which belongs to the requirement above it.
fn continues_entry(line: &str) -> bool {
    line.starts_with([' ', '\t']) && line.trim_start().starts_with(['#', '-'])
}

/// `base.txt` of `-r base.txt` or `--requirement=base.txt`.
fn included_path(line: &str) -> Option<&str> {
    let path = line
        .strip_prefix("--requirement")
        .or(line.strip_prefix("-r"))?;
    Some(path.trim_start_matches([' ', '=']))
}

/// Whether a compiled file says that only other packages need this pin, as in `# via flask`.
fn is_transitive(entry: &[Line<'_>], source: &str) -> bool {
    let mut reasons = via_reasons(entry).peekable();
    reasons.peek().is_some() && !reasons.any(|reason| is_direct_reason(reason, source))
}

/// What `# via a, b` lists, in one comment or in several. A file of constraints (`-c pins.txt`) is
/// left out, since it only limits the version.
fn via_reasons<'a>(entry: &[Line<'a>]) -> impl Iterator<Item = &'a str> {
    entry
        .iter()
        .filter_map(|&(_, line)| line.split_once('#'))
        .map(|(_, comment)| comment.trim())
        .skip_while(|comment| *comment != "via" && !comment.starts_with("via "))
        .flat_map(|comment| without_via(comment).split(','))
        .map(str::trim)
        .filter(|reason| !reason.is_empty() && !reason.starts_with("-c "))
}

/// Drops the word `via`, but not the start of a name such as `viaduct`.
fn without_via(comment: &str) -> &str {
    match comment.strip_prefix("via") {
        Some(rest) if !rest.starts_with(char::is_alphanumeric) => rest,
        _ => comment,
    }
}

/// Whether a reason is the input file or the project: `-r requirements.in`, `app (pyproject.toml)`.
fn is_direct_reason(reason: &str, source: &str) -> bool {
    if reason.contains(' ') {
        return true;
    }
    // `uv export` names the project as it would any package, but does not pin it.
    text::prefix(source, HEADER_BYTES).contains("uv export")
        && !source.contains(&format!("\n{reason}=="))
}
