//! JSON, with the comments and trailing commas that editors and several tools allow.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

use super::{MAX_DEPTH, Node, SyntaxError, Value};

pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    let parsed = jsonc_parser::parse_to_ast(source, &Default::default(), &Default::default())
        .map_err(|error| {
            SyntaxError::new(
                "JSON",
                source,
                Some(error.range().start),
                &error.kind().to_string().to_lowercase(),
            )
        })?;
    parsed.value.map_or(Ok(Node::default()), |value| {
        convert(value.start(), value, 0)
    })
}

fn convert(at: usize, value: ast::Value<'_>, depth: usize) -> Result<Node, SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(SyntaxError::too_deep());
    }
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::NumberLit(number) => Value::Number(number.value.to_owned()),
        ast::Value::StringLit(text) => Value::Text(text.value.into_owned()),
        ast::Value::Array(array) => {
            let items = array
                .elements
                .into_iter()
                .map(|item| convert(item.start(), item, depth + 1));
            Value::List(items.collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let entries = object.properties.into_iter().map(|entry| {
                convert(entry.range.start, entry.value, depth + 1)
                    .map(|node| (entry.name.into_string(), node))
            });
            Value::Map(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { at, value })
}
