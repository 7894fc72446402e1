//! JSON, with the comments and trailing commas that editors and several tools allow.

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast, parse_to_serde_value};
use serde::de::IgnoredAny;

use super::error::{MAX_DEPTH, SyntaxError};
use super::node::{Node, Value};

/// Parses JSON. A text that holds no value gives a null node.
pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    let parsed = parse_to_ast(source, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|error| syntax_error(source, &error))?;
    match parsed.value {
        Some(value) => to_node(value.start(), value, 0),
        None => Ok(Node::default()),
    }
}

/// Checks JSON without building anything of it.
pub fn validate(source: &str, options: &ParseOptions) -> Result<(), SyntaxError> {
    match parse_to_serde_value::<IgnoredAny>(source, options) {
        Ok(_) => Ok(()),
        Err(error) => Err(syntax_error(source, &error)),
    }
}

fn syntax_error(source: &str, error: &ParseError) -> SyntaxError {
    let cause = error.kind().to_string().to_lowercase();
    SyntaxError::new("JSON", source, Some(error.range().start), &cause)
}

fn to_node(at: usize, value: ast::Value<'_>, depth: usize) -> Result<Node, SyntaxError> {
    if depth > MAX_DEPTH {
        return Err(SyntaxError::too_deep());
    }
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::NumberLit(number) => Value::Number(number.value.to_owned()),
        ast::Value::StringLit(text) => Value::Text(text.value.into_owned()),
        ast::Value::Array(array) => {
            let mut items = Vec::with_capacity(array.elements.len());
            for item in array.elements {
                items.push(to_node(item.start(), item, depth + 1)?);
            }
            Value::List(items)
        }
        ast::Value::Object(object) => {
            let mut entries = Vec::with_capacity(object.properties.len());
            for property in object.properties {
                let node = to_node(property.range.start, property.value, depth + 1)?;
                entries.push((property.name.into_string(), node));
            }
            Value::Map(entries)
        }
    };
    Ok(Node { at, value })
}
