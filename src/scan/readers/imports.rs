//! Imports at the top of source files, for what manifests leave open: Python's undeclared and
//! standard modules, Apple's frameworks, C headers and Solidity libraries.

use super::syntax::Token::{Str, Word};
use super::syntax::{Dialect, Tokens, before, uncommented_lines};
use crate::scan::facts::{Fact, Facts, Usage};
use crate::support::text;
use crate::support::tree::SyntaxError;

/// `import` and `from` statements outside docstrings. An indented one lies in a `try` or in a
/// function, so it counts as optional.
pub fn read_python(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let mut is_in_docstring = false;
    for (at, line) in uncommented_lines(source, "#") {
        if !is_in_docstring {
            let usage = Usage::dev_if(line.starts_with([' ', '\t']));
            for module in python_modules(line) {
                out.add(Fact::new("import:python", module, at).with_usage(usage));
            }
        }
        let triple_quotes = line.matches("\"\"\"").count() + line.matches("'''").count();
        if triple_quotes % 2 == 1 {
            is_in_docstring = !is_in_docstring;
        }
    }
    Ok(())
}

/// The modules of `import os, numpy as np` or `from flask import Flask`. Other lines have none.
fn python_modules(line: &str) -> Vec<String> {
    let mut words = line
        .split([' ', '\t', ',', '('])
        .filter(|word| !word.is_empty());
    match words.next() {
        Some("import") => {
            let items = line.trim().trim_start_matches("import").split(',');
            items
                .filter_map(|item| item.split_whitespace().next())
                .map(str::to_owned)
                .collect()
        }
        Some("from") => from_import_module(words).map_or_else(Vec::new, |module| vec![module]),
        _ => Vec::new(),
    }
}

/// The module that the words after `from` name. A first imported name in lower case may be a module
/// of a namespace package, so `from google import genai` gives `google.genai`.
fn from_import_module<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<String> {
    let module = words.next()?;
    if words.next()? != "import" {
        return None;
    }
    match words.next() {
        Some(name) if name.starts_with(char::is_lowercase) => Some(format!("{module}.{name}")),
        _ => Some(module.to_owned()),
    }
}

/// `import SwiftUI` or `@testable import App.Models`, whose module is `App`.
pub fn read_swift(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in Tokens::new(source, Dialect::CLike)?.lines() {
        if let [.., Word("import"), Word(path)] = line {
            out.add(Fact::new("import:swift", before(path, '.'), at));
        }
    }
    Ok(())
}

/// `#include <zlib.h>`, `#include "zlib.h"` or Objective-C's `#import <UIKit/UIKit.h>`.
pub fn read_c(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in text::lines_with_offsets(source) {
        if let Some(rest) = line
            .strip_prefix("#include")
            .or(line.strip_prefix("#import"))
            && let Some(header) = rest.split(['<', '>', '"']).nth(1)
        {
            out.add(Fact::new("import:c", header, at));
        }
    }
    Ok(())
}

/// `import "forge-std/Test.sol";` or `import {ERC20} from "@openzeppelin/ERC20.sol";`.
pub fn read_solidity(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, tail) in Tokens::new(source, Dialect::CLike)?.tails() {
        if let [Word("import" | "from"), Str(path), ..] = tail {
            out.add(Fact::new("import:solidity", *path, at));
        }
    }
    Ok(())
}
