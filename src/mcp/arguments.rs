//! Checks a call's arguments against the tool's flat schema.
//!
//! Deserializing would refuse bad arguments too, but serde's errors do not name the argument at
//! fault, and a model needs that to correct its call.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::support::error::Hinted;
use crate::support::{number, text};

/// The argument that names another repository. The server reads it, so it is in no request type.
const REPO: &str = "repo";

/// An error quotes at most this many characters of an unknown argument's name.
const SHOWN_NAME_CHARACTERS: usize = 60;

/// Adds the `repo` argument to a tool's schema.
pub fn declare_repo(schema: &mut JsonObject) {
    let properties = schema.entry("properties").or_insert(Value::Null);
    properties[REPO] = json!({
        "type": "string",
        "description": "Another repository's absolute path.",
    });
}

/// Takes the `files` argument out of a tool's schema, so that a call with it is refused.
pub fn withdraw_files(schema: &mut JsonObject) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.shift_remove("files");
    }
}

/// Removes the `repo` argument, and returns it unless it is empty.
pub fn take_repo(arguments: &mut JsonObject) -> Option<PathBuf> {
    match arguments.remove(REPO)? {
        Value::String(repo) if !repo.is_empty() => Some(repo.into()),
        _ => None,
    }
}

/// Refuses arguments that do not fit `schema`. It also mends the habits of models: a null is taken
/// for an argument that was left out, `3.0` for `3`, and `"0.25"` for `0.25`.
pub fn check(schema: &JsonObject, arguments: &mut JsonObject) -> Result<()> {
    arguments.retain(|_, value| !value.is_null());
    let properties = schema.get("properties").unwrap_or(&Value::Null);
    for (name, value) in arguments.iter_mut() {
        let property = &properties[name];
        match property["type"].as_str() {
            None => bail!(unknown_argument(name, properties)),
            Some("integer") => *value = whole_number(name, value)?.into(),
            Some("number") => match number::from_json(value) {
                Some(number) => *value = number.into(),
                None => bail!("`{name}` must be a number"),
            },
            Some(kind) => {
                check_choice(name, value, property)?;
                check_type(name, value, kind)?;
            }
        }
    }
    if let Some(Value::Array(required)) = schema.get("required") {
        for name in required.iter().filter_map(Value::as_str) {
            let description = properties[name]["description"].as_str().unwrap_or("");
            ensure!(
                arguments.contains_key(name),
                Hinted::new(
                    format!("`{name}` is missing"),
                    format!("pass it: {description}")
                )
            );
        }
    }
    Ok(())
}

fn unknown_argument(name: &str, properties: &Value) -> Hinted {
    let name = text::shorten(name, SHOWN_NAME_CHARACTERS);
    let known = match properties.as_object() {
        Some(properties) if !properties.is_empty() => text::series(properties.keys(), "and"),
        _ => "none".to_owned(),
    };
    Hinted::new(
        format!("unknown argument `{name}`"),
        format!("this tool takes {known}"),
    )
}

/// A number that is too large becomes the largest that there is.
fn whole_number(name: &str, value: &Value) -> Result<u32> {
    match number::from_json(value) {
        Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok(number as u32),
        _ => bail!("`{name}` must be a whole number, 0 or more"),
    }
}

fn check_choice(name: &str, value: &Value, property: &Value) -> Result<()> {
    if let Some(choices) = property["enum"].as_array()
        && !choices.contains(value)
    {
        let choices = text::series(choices.iter().filter_map(Value::as_str), "or");
        bail!("`{name}` must be {choices}");
    }
    Ok(())
}

fn check_type(name: &str, value: &Value, kind: &str) -> Result<()> {
    match kind {
        "string" => ensure!(value.is_string(), "`{name}` must be a string"),
        "boolean" => ensure!(value.is_boolean(), "`{name}` must be true or false"),
        "array" => ensure!(value.is_array(), "`{name}` must be a list"),
        _ => {}
    }
    Ok(())
}
