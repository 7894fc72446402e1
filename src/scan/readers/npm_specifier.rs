//! The ways in which an import or an address names a package of npm or JSR.

use super::syntax::before_any;
use crate::scan::facts::Fact;

/// What stands before a package's name in a specifier: a registry, or a CDN that serves packages.
const SPECIFIER_PREFIXES: [&str; 4] = ["npm:", "jsr:", "https://esm.sh/", "https://deno.land/x/"];

/// What stands before a package's name in the address of a CDN, after the scheme.
const CDNS: [&str; 7] = [
    "ga.jspm.io/npm:",
    "cdn.jsdelivr.net/npm/",
    "unpkg.com/",
    "cdn.skypack.dev/",
    "esm.run/",
    "esm.sh/",
    "jspm.dev/",
];

/// The package in a specifier, or in an address such as `https://unpkg.com/htmx.org@2/dist/a.js`.
pub fn parse_address(address: &str, at: usize) -> Option<Fact> {
    let rest = address.trim_start_matches("https:").strip_prefix("//");
    match rest.and_then(|rest| CDNS.iter().find_map(|cdn| rest.strip_prefix(cdn))) {
        Some(package) => parse_package(package, at),
        None => parse_specifier(address, at),
    }
}

/// `npm:@scope/name@1/sub`, `jsr:@std/path@1` or `https://esm.sh/*preact@10?dev`.
pub fn parse_specifier(specifier: &str, at: usize) -> Option<Fact> {
    let rest = SPECIFIER_PREFIXES
        .iter()
        .find_map(|prefix| specifier.strip_prefix(prefix))?;
    parse_package(rest, at)
}

/// `@scope/name@1/sub` or `name`.
pub fn parse_package(path: &str, at: usize) -> Option<Fact> {
    let rest = path.trim_start_matches(['/', '*']);
    let scope_length = if rest.starts_with('@') {
        rest.find('/')? + 1
    } else {
        0
    };
    let unscoped_name = before_any(&rest[scope_length..], ['@', '/', '?']);
    let (name, tail) = rest.split_at(scope_length + unscoped_name.len());
    let version = tail
        .strip_prefix('@')
        .map(|tail| before_any(tail, ['/', '?']));
    Some(Fact::new("npm", name, at).with_version(version))
}
