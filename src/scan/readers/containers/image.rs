//! References to container images.

use std::collections::HashMap;

use crate::scan::facts::{Fact, Facts};
use crate::scan::readers::syntax::{before, split_while};
use crate::support::text;
use crate::support::tree::Node;

/// How much of a variable's value is put in its place, so that repeating a long one cannot fill the
/// memory. No image has a longer name.
const MAX_VALUE_BYTES: usize = 256;

/// The value of a key such as `image: redis:7`.
pub fn read(node: &Node, out: &mut Facts) {
    if let Some(reference) = node.text()
        && let Some(fact) = parse(reference, node.at)
    {
        out.add(fact);
    }
}

/// `host:5000/library/redis:7-alpine@sha256:…` is `library/redis` at version 7. A variable stands
/// for its default. None if the name depends on a variable that has no default.
pub fn parse(reference: &str, at: usize) -> Option<Fact> {
    let reference = expand_variables(reference, &HashMap::new());
    let reference = before(&reference, '@').trim();
    let (prefix, last) = reference.rsplit_once('/').unwrap_or(("", reference));
    let (name, tag) = last.split_once(':').unwrap_or((last, ""));
    if name.is_empty() || name.contains(['$', '{', ' ']) {
        return None;
    }
    let mut path: Vec<&str> = prefix
        .split('/')
        .skip_while(|part| is_registry(part))
        .collect();
    path.push(name);
    Some(Fact::new("image", path.join("/"), at).with_version(Some(before(tag, '-'))))
}

/// `ghcr.io`, `localhost`, `host:5000`, or what a variable left in the registry's place.
fn is_registry(part: &str) -> bool {
    part.is_empty() || part.contains(['.', ':', '$']) || part == "localhost"
}

/// Replaces `$NAME`, `${NAME}` and `${NAME:-default}`. An unknown variable leaves a `$`.
pub fn expand_variables(template: &str, values: &HashMap<&str, &str>) -> String {
    let mut parts = template.split('$');
    let mut expanded = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let (variable, rest) = match part.strip_prefix('{') {
            Some(braced) => braced.split_once('}').unwrap_or((braced, "")),
            None => split_while(part, is_name_char),
        };
        let (name, modifier) = split_while(variable, is_name_char);
        let default = modifier.trim_start_matches(':').strip_prefix('-');
        let value = values.get(name).copied().or(default).unwrap_or("$");
        expanded += text::prefix(value, MAX_VALUE_BYTES);
        // A nested `${A:-${B}}` leaves the outer brace behind.
        expanded += rest.trim_start_matches('}');
    }
    expanded
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
