//! An input of a registry's entry: an argument, a variable or a header, with its value if the
//! publisher has given one.

use serde_json::Value;

/// The items of a list. Anything else has none.
pub fn items(list: &Value) -> std::slice::Iter<'_, Value> {
    list.as_array().map_or(&[][..], Vec::as_slice).iter()
}

pub fn is_required(input: &Value) -> bool {
    input["isRequired"] == true
}

pub fn is_secret(input: &Value) -> bool {
    input["isSecret"] == true
}

/// Its `value`, or else its `default`, with its variables filled in. A secret has none: what a
/// publisher writes there is an example.
pub fn value(input: &Value) -> Option<String> {
    if is_secret(input) {
        return None;
    }
    let written = scalar(&input["value"]).or_else(|| scalar(&input["default"]))?;
    Some(filled(&written, &input["variables"]))
}

/// `template` with each `{name}` replaced that `variables` has a value for. The others stay.
pub fn filled(template: &str, variables: &Value) -> String {
    let mut text = template.to_owned();
    for (name, variable) in variables.as_object().into_iter().flatten() {
        let given = scalar(&variable["value"]).or_else(|| scalar(&variable["default"]));
        if let Some(given) = given
            && !is_secret(variable)
        {
            text = text.replace(&format!("{{{name}}}"), &given);
        }
    }
    text
}

/// Whether `text` has something left for the user to fill in, as in `{name}` or `<name>`.
pub fn has_blank(text: &str) -> bool {
    // A brace before a quote or another brace is JSON.
    let mut after_braces = text.split('{').skip(1);
    text.contains('<') || after_braces.any(|rest| rest.starts_with(char::is_alphanumeric))
}

/// The format asks for strings, but publishers also write numbers and booleans.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
