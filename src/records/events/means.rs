//! Means that can be merged: a plain one, and one in which old events fade.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// An event counts half as much after this many seconds: 90 days.
const HALF_LIFE: f64 = 90.0 * 86_400.0;
/// A later time is taken for this many half-lives after 1970, so that weights stay finite.
const MAX_HALF_LIVES: f64 = 900.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Mean {
    sum: f64,
    pub count: u64,
}

impl Mean {
    pub(super) fn of(value: f64) -> Self {
        Self {
            sum: value,
            count: 1,
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    /// None if nothing has been counted.
    pub fn value(self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

/// A weighted mean in which an event weighs twice as much as one that is a half-life older.
///
/// Weights grow with an event's time rather than shrink with its age, so nothing needs updating as
/// time passes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FadingMean {
    weight: f64,
    sum: f64,
    count: u64,
}

impl FadingMean {
    /// `count` events at `time`, whose values add up to `total`.
    pub fn of(total: f64, count: u64, time: Timestamp) -> Self {
        Self {
            weight: scale(time) * count as f64,
            sum: scale(time) * total,
            count,
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.weight += other.weight;
        self.sum += other.sum;
        self.count = self.count.saturating_add(other.count);
    }

    /// How many fresh events these are worth. An event from a clock that runs ahead counts as one
    /// of today.
    pub fn weight_at(self, now: Timestamp) -> f64 {
        (self.weight / scale(now)).min(self.count as f64)
    }

    /// The mean, multiplied by `factor`.
    pub fn times(self, factor: f64) -> f64 {
        factor * self.sum / self.weight
    }
}

/// The weight of one event at `time`.
fn scale(time: Timestamp) -> f64 {
    (time.as_second() as f64 / HALF_LIFE)
        .clamp(0.0, MAX_HALF_LIVES)
        .exp2()
}
