//! Numbers as they are read and shown.

use serde_json::Value;

/// Rounds to two decimals, so that output is short and the same on every platform.
pub fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// A JSON number, or one that is written as text, as a model or a converted CSV file may give it.
pub fn from_json(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => from_text(text),
        _ => value.as_f64(),
    }
}

/// `NaN` and `inf` are not numbers here.
pub fn from_text(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    number.is_finite().then_some(number)
}
