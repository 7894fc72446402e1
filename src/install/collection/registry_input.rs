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

/// What an argument adds to the command line. Without a value it adds nothing, unless it is needed:
/// then it has a blank for the user to fill in.
pub fn words_of(argument: &Value, is_needed: bool) -> Vec<String> {
    let mut words = Vec::new();
    if argument["type"] == "named" {
        words.extend(argument["name"].as_str().map(str::to_owned));
    }
    let is_switch = !words.is_empty() && is_boolean(argument) && argument["value"].is_null();
    match value(argument) {
        Some(default) if is_switch && default == "true" => {}
        Some(_) if is_switch => words.clear(),
        Some(given) => words.push(given),
        None if !is_needed && argument["value"].is_null() => words.clear(),
        None if is_flag(argument) => {}
        None => {
            let hint = argument["valueHint"].as_str().unwrap_or("value");
            words.push(format!("<{hint}>"));
        }
    }
    words
}

fn is_boolean(argument: &Value) -> bool {
    argument["format"] == "boolean"
}

/// Whether it is a named argument that takes no value.
pub fn is_flag(argument: &Value) -> bool {
    let says_nothing_of_a_value = ["value", "default", "valueHint", "format", "choices"]
        .iter()
        .all(|key| argument[key].is_null());
    let is_bare = says_nothing_of_a_value && !is_secret(argument) && !is_required(argument);
    argument["type"] == "named" && (is_bare || is_boolean(argument) && is_required(argument))
}

/// The format asks for strings, but publishers also write numbers and booleans.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
