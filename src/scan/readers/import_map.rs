//! Import maps, by which a web application names its JavaScript packages without a package.json.

use super::npm_specifier::{parse_address, parse_package};
use super::syntax::Token::{Punct, Str, Word};
use super::syntax::{Dialect, Tokens, before, enclosed, named_argument};
use crate::scan::facts::Facts;
use crate::support::tree::{self, SyntaxError};

/// `{"imports": {"vue": "https://unpkg.com/vue@3/dist/vue.js"}}`. Its `scopes` are not read, since
/// they hold the packages' own dependencies.
pub fn read_json(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for import in tree::json(source)?.get("imports").values() {
        if let Some(fact) = import
            .text()
            .and_then(|text| parse_address(text, import.at))
        {
            out.add(fact);
        }
    }
    Ok(())
}

/// Rails's `pin "chart.js" # @4.4.7` or `pin "react", to: "https://ga.jspm.io/npm:react@19/a.js"`.
pub fn read_rails(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.join_lines_after(&[',', '(']);
    for (at, line) in tokens.lines() {
        let ([Word("pin"), Str(name), ..] | [Word("pin"), Punct('('), Str(name), ..]) = line else {
            continue;
        };
        let address = named_argument(line, "to");
        if let Some(fact) = address.and_then(|address| parse_address(address, at)) {
            out.add(fact);
        } else if let Some(fact) = parse_package(name, at) {
            let comment = before(&source[at..], '\n').split_once("# @");
            out.add(fact.with_version(comment.map(|(_, version)| version)));
        }
    }
    Ok(())
}

/// Symfony's `'chart.js' => ['version' => '4.4.7']`. An entry with no version is a local file.
pub fn read_symfony(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::CLike)?.without_newlines();
    for (at, tail) in tokens.tails() {
        let [Str(name), Punct('='), Punct('>'), Punct('['), rest @ ..] = tail else {
            continue;
        };
        for setting in enclosed(rest).windows(4) {
            if let [Str("version"), _, _, Str(version)] = setting
                && let Some(fact) = parse_package(name, at)
            {
                out.add(fact.with_version(Some(version)));
            }
        }
    }
    Ok(())
}

/// The packages that a page's `<script>` elements load from a CDN, by an import map or by `src`.
pub fn read_page(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let mut at = 0;
    while let Some(length) = source[at..].find('<') {
        at += length;
        let rest = &source[at..];
        let closer = if rest.starts_with("<!--") {
            "-->"
        } else if rest.starts_with("<script") {
            "</script"
        } else {
            at += 1;
            continue;
        };
        let element = &rest[..rest.find(closer).unwrap_or(rest.len()).max(1)];
        if element.starts_with("<script") {
            read_script_element(element, at, out);
        }
        at += element.len();
    }
    Ok(())
}

fn read_script_element(element: &str, mut at: usize, out: &mut Facts) {
    let tag = before(element, '>');
    let addresses = if tag.contains("importmap") {
        element
    } else {
        tag
    };
    for quoted in addresses.split(['"', '\'']) {
        if quoted == "scopes" {
            break;
        }
        if let Some(fact) = parse_address(quoted, at) {
            out.add(fact);
        }
        at += quoted.len() + 1;
    }
}
