//! TOML. The parser bounds its own recursion, so nesting needs no check here.

use toml::de::{DeInteger, DeTable, DeValue};

use super::error::SyntaxError;
use super::node::{Node, Value};

/// Parses TOML into a map. A date becomes text.
pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    let table = DeTable::parse(source).map_err(|error| {
        let offset = error.span().map(|span| span.start);
        SyntaxError::new("TOML", source, offset, error.message())
    })?;
    Ok(to_node(0, &DeValue::Table(table.into_inner())))
}

fn to_node(at: usize, value: &DeValue<'_>) -> Node {
    let value = match value {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(integer) => Value::Number(decimal(integer)),
        DeValue::Float(float) => Value::Number(float.as_str().to_owned()),
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Array(array) => {
            let items = array
                .iter()
                .map(|item| to_node(item.span().start, item.get_ref()));
            Value::List(items.collect())
        }
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, item)| {
                let node = to_node(key.span().start, item.get_ref());
                (key.get_ref().to_string(), node)
            });
            Value::Map(entries.collect())
        }
    };
    Node { at, value }
}

/// `255` for `0xff`. An integer that does not fit in 64 bits keeps its base.
fn decimal(integer: &DeInteger<'_>) -> String {
    match i64::from_str_radix(integer.as_str(), integer.radix()) {
        Ok(number) => number.to_string(),
        Err(_) => integer.to_string(),
    }
}
