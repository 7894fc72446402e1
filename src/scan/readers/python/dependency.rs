//! The two ways in which Python's manifests write a dependency: as a line, or as a table's entry.

use crate::scan::facts::{Fact, Facts, RUNTIME, Usage};
use crate::scan::readers::syntax::{before_any, before_str, split_while};
use crate::support::tree::Node;

/// `["flask>=3", "celery[redis]"]`.
pub fn read_list(requirements: &Node, usage: Usage, out: &mut Facts) {
    for (at, line) in requirements.texts() {
        read_line(line, at, usage, out);
    }
}

/// `flask = "^3.0"` or `celery = { version = "^5", extras = ["redis"] }`, as Poetry, Pipenv and
/// pixi write them.
pub fn read_table(dependencies: &Node, usage: Usage, out: &mut Facts) {
    for (name, spec) in dependencies.entries() {
        if name == "python" {
            out.add_runtime("python", spec);
            continue;
        }
        let is_optional = spec.get("optional").flag() == Some(true);
        let fact = Fact::new("pypi", name, spec.at)
            .with_version(spec.text_or("version"))
            .with_usage(if is_optional { Usage::Dev } else { usage });
        let extras = spec.get("extras").texts().map(|(_, extra)| extra);
        add_with_extras(fact, extras, out);
    }
}

/// A PEP 508 line such as `celery[redis]>=5; os_name == "posix"`, pip's `git+https://…#egg=name`,
/// or conda's `channel::name=1.0`. A path or a URL without a name gives nothing.
pub fn read_line(line: &str, at: usize, usage: Usage, out: &mut Facts) {
    let requirement = without_origin(line.trim());
    let (name, rest) = split_while(requirement, |c| c.is_alphanumeric() || "._-".contains(c));
    let is_location = rest.starts_with([':', '+', '/', '\\']);
    if !name.starts_with(char::is_alphanumeric) || is_location {
        return;
    }
    let (extras, rest) = split_extras(rest);
    let extras = extras
        .split(',')
        .map(str::trim)
        .filter(|extra| !extra.is_empty());
    let space = if name == "python" { RUNTIME } else { "pypi" };
    let fact = Fact::new(space, name, at)
        .with_version(Some(range(rest)))
        .with_usage(usage);
    add_with_extras(fact, extras, out);
}

/// What follows `…#egg=` or `channel::`.
fn without_origin(line: &str) -> &str {
    match line.split_once("#egg=").or_else(|| line.split_once("::")) {
        Some((_, requirement)) => requirement,
        None => line,
    }
}

/// Splits `[redis,auth]>=5` into `redis,auth` and `>=5`.
fn split_extras(text: &str) -> (&str, &str) {
    text.trim_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .unwrap_or(("", text))
}

/// `>=5` of `(>=5); os_name == "posix"`, of `>=5 --hash=…`, or of `>=5 \`.
fn range(text: &str) -> &str {
    let range = before_str(before_any(text, [';', '\\']), " --");
    range.trim().trim_matches(['(', ')'])
}

/// Adds each of `extras` and then the package itself, all under their normalized names.
fn add_with_extras<'a>(mut package: Fact, extras: impl Iterator<Item = &'a str>, out: &mut Facts) {
    package.name = normalize(&package.name);
    for extra in extras {
        let name = format!("{}/{}", package.name, normalize(extra));
        out.add(Fact {
            name,
            version: None,
            ..package
        });
    }
    out.add(package);
}

/// PyPI ignores case, and takes `_`, `.` and `-` in a name for the same thing.
fn normalize(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}
