//! Shares from 0 to 1, as the audit reports them.

/// To four decimals, which is a hundredth of a percent.
pub fn round_share(share: f64) -> f64 {
    (share * 10_000.0).round() / 10_000.0
}
