//! Whether a skill's outcomes are getting better or worse.

use serde::Serialize;

/// Up to this many latest scores are compared with as many before them.
const WINDOW: usize = 5;
/// One score against one other is no trend.
const MIN_WINDOW: usize = 2;
/// A mean score that moves by no more than this is stable.
const MARGIN: f64 = 0.1;
/// Older scores than the latest this many play no part.
pub const SCORES_NEEDED: usize = 2 * WINDOW;

/// How the latest outcomes compare with those before them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    Improving,
    Stable,
    Declining,
}

impl Trend {
    /// `scores` has the oldest first.
    pub(super) fn of(scores: &[f64]) -> Self {
        let window = (scores.len() / 2).min(WINDOW);
        if window < MIN_WINDOW {
            return Self::Stable;
        }
        let (earlier, later) = scores[scores.len() - 2 * window..].split_at(window);
        let change = mean(later) - mean(earlier);
        if change > MARGIN {
            Self::Improving
        } else if change < -MARGIN {
            Self::Declining
        } else {
            Self::Stable
        }
    }
}

fn mean(scores: &[f64]) -> f64 {
    scores.iter().sum::<f64>() / scores.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_later_half_is_compared_with_the_earlier() {
        assert_eq!(Trend::of(&[0.1, 0.9, 0.9]), Trend::Stable);
        assert_eq!(Trend::of(&[0.4, 0.4, 0.7, 0.7]), Trend::Improving);
        assert_eq!(Trend::of(&[0.0, 0.7, 0.7, 0.4, 0.4]), Trend::Declining);
        assert_eq!(Trend::of(&[0.7, 0.4, 0.4, 0.7]), Trend::Stable);
    }
}
