//! JSON whose objects and lists become nodes only when someone looks into them.
//!
//! A host may keep tens of megabytes of history beside a few settings. As a whole tree that takes
//! some twenty times its size in memory.

use std::sync::Arc;

use jsonc_parser::ParseOptions;

use super::error::{MAX_DEPTH, SyntaxError};
use super::json;
use super::members::{Members, members, opens_container, value_start};
use super::node::{Node, Value};

/// Checks all of `source`, and makes nodes of its top level only.
pub fn parse(source: String) -> Result<Node, SyntaxError> {
    let Some(at) = value_start(&source).filter(|&at| opens_container(&source, at)) else {
        return json::parse(&source);
    };
    json::validate(&source, &ParseOptions::default())?;
    let top = members(&source, at);
    if top.depth > MAX_DEPTH {
        return Err(SyntaxError::too_deep());
    }
    let value = to_value(&Arc::new(source), top);
    Ok(Node { at, value })
}

fn to_value(source: &Arc<String>, found: Members) -> Value {
    let entries = found.list.into_iter().map(|member| {
        let value = if opens_container(source, member.value.start) {
            let source = Arc::clone(source);
            let opener = member.value.start;
            Value::deferred(move || to_value(&source, members(&source, opener)))
        } else {
            // It was checked with the whole source.
            json::parse(&source[member.value]).unwrap_or_default().value
        };
        let at = member.start;
        (member.key, Node { at, value })
    });
    if found.is_object {
        Value::Map(entries.collect())
    } else {
        Value::List(entries.map(|(_, node)| node).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_as_the_whole_tree_does() {
        let source = r#"// note
            {"a": {"b\"": [1, [], {"c": "]}"}, /* } */ null,], loose: 'x' "n": 3.10}, "a2": true}"#;
        let deferred = parse(source.to_owned()).unwrap();
        let whole = json::parse(source).unwrap();
        assert_eq!(deferred.to_json(), whole.to_json());
        assert_eq!(deferred.path("a.n"), whole.path("a.n"));
        assert_eq!(deferred.find_all("c"), whole.find_all("c"));
        assert_eq!(deferred.path("a.b\"").items().len(), 4);
        assert!(deferred.get("a").is_map());
    }

    #[test]
    fn a_fault_in_a_part_that_nobody_reads_is_still_an_error() {
        let error = parse("{\"a\": [\n{\"b\": }]}".to_owned()).unwrap_err();
        assert_eq!(error.line, Some(2));
        let deep = "[".repeat(200) + &"]".repeat(200);
        assert_eq!(parse(deep), Err(SyntaxError::too_deep()));
    }
}
