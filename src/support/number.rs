//! Numbers as they are shown.

/// Rounds to two decimals, so that output is short and the same on every platform.
pub fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
