//! TOML. The parser bounds its own recursion.

use toml::de::{DeTable, DeValue};

use super::{Node, SyntaxError, Value};

pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    let table = DeTable::parse(source).map_err(|error| {
        SyntaxError::new(
            "TOML",
            source,
            error.span().map(|span| span.start),
            error.message(),
        )
    })?;
    Ok(convert(0, &DeValue::Table(table.into_inner())))
}

fn convert(at: usize, value: &DeValue<'_>) -> Node {
    let value = match value {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => {
            let decimal = i64::from_str_radix(number.as_str(), number.radix());
            Value::Number(decimal.map_or_else(|_| number.to_string(), |number| number.to_string()))
        }
        DeValue::Float(number) => Value::Number(number.as_str().to_owned()),
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Array(items) => Value::List(
            items
                .iter()
                .map(|item| convert(item.span().start, item.get_ref()))
                .collect(),
        ),
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, item)| {
                (
                    key.get_ref().to_string(),
                    convert(key.span().start, item.get_ref()),
                )
            });
            Value::Map(entries.collect())
        }
    };
    Node { at, value }
}
