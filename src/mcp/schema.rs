//! Derives the JSON Schema of a tool's request.
//!
//! Several hosts refuse references and unions, so the schema is flat, with one type for each
//! argument. It is in a model's prompt, so it has only the keywords that a model needs.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

pub fn flat<Request: JsonSchema>() -> JsonObject {
    let mut settings = SchemaSettings::default();
    settings.inline_subschemas = true;
    let full = settings.into_generator().into_root_schema_for::<Request>();
    flatten(&full.to_value())
}

fn flatten(full: &Value) -> JsonObject {
    let mut flat = JsonObject::new();
    // An optional argument has a list of types, such as `["string", "null"]`.
    let kind = full["type"].get(0).unwrap_or(&full["type"]);
    flat.insert("type".into(), kind.clone());
    // An object's own description is the doc comment of a Rust type, which is not for the model.
    if kind == "object" {
        flat.insert("properties".into(), flatten_properties(full).into());
    } else if let Some(description) = full.get("description") {
        flat.insert("description".into(), description.clone());
    }
    if let Some(required) = full.get("required") {
        flat.insert("required".into(), required.clone());
    }
    if let Some(items) = full.get("items") {
        flat.insert("items".into(), flatten(items).into());
    }
    if let Some(choices) = full["enum"].as_array() {
        let choices = choices.iter().filter(|choice| !choice.is_null());
        flat.insert("enum".into(), choices.cloned().collect());
    }
    flat
}

fn flatten_properties(object: &Value) -> JsonObject {
    let Some(properties) = object["properties"].as_object() else {
        return JsonObject::new();
    };
    properties
        .iter()
        .map(|(name, property)| (name.clone(), flatten(property).into()))
        .collect()
}
