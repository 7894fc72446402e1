//! R's DESCRIPTION and Haskell's .cabal files, which share a syntax: `Field: a (>= 1), b`, running
//! on over the lines that are indented further than the field's name.

use super::syntax::{before_any, refuse_conflict, uncommented_lines};
use crate::scan::facts::{Fact, Facts, Usage};
use crate::support::tree::SyntaxError;

/// `Imports: dplyr (>= 1.1), ggplot2`.
pub fn read_r_description(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let fields = [
        ("depends", Usage::Product),
        ("imports", Usage::Product),
        ("linkingto", Usage::Product),
        ("suggests", Usage::Dev),
    ];
    read_fields(source, "cran", &fields, out)
}

/// `build-depends: base >=4.18, aeson ^>=2.2`.
pub fn read_cabal(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read_fields(source, "hackage", &[("build-depends", Usage::Product)], out)
}

/// A field of dependencies whose list may go on in the next line.
#[derive(Clone, Copy)]
struct OpenField {
    indent: usize,
    usage: Usage,
}

/// Reads the packages that are listed under any of `fields`, whatever the case of its name.
fn read_fields(
    source: &str,
    space: &'static str,
    fields: &[(&str, Usage)],
    out: &mut Facts,
) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    let mut open: Option<OpenField> = None;
    for (at, line) in uncommented_lines(source, "--") {
        if line.is_empty() {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        let mut list = line;
        if open.is_none_or(|field| indent <= field.indent) {
            let (name, rest) = line.split_once(':').unwrap_or((line, ""));
            open = fields
                .iter()
                .find(|(known, _)| name.trim().eq_ignore_ascii_case(known))
                .map(|&(_, usage)| OpenField { indent, usage });
            list = rest;
        }
        if let Some(field) = open {
            for name in package_names(list) {
                out.add(Fact::new(space, name, at).with_usage(field.usage));
            }
        }
    }
    Ok(())
}

/// `a` and `b` of `a (>= 1), b ^>=2`.
fn package_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',')
        .map(|item| before_any(item.trim(), [' ', '(', '>', '<', '=', '^']))
        .filter(|name| !name.is_empty())
}
