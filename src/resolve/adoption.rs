//! How many maintainers have installed a helper, of those whose repositories it fits.
//!
//! It measures popularity, not benefit, and only pages that `benches/adoption.py` has counted have
//! it. So it bears on what is suggested, and never on what is installed already.

use crate::catalog::library::Helper;
use crate::catalog::wiki::Publisher;

/// What a publisher's helpers are expected to reach counts as this many repositories. It keeps one
/// install in a sample of two from looking like a triumph.
const PRIOR_REPOSITORIES: f64 = 8.0;
/// A share that is this far above the expected one gives the signal its full strength.
const FULL_EXCESS: f64 = 0.12;
/// A helper that is for one kind of task, or for no technology, is suggested only if this many
/// maintainers have installed it, and this share of them.
const POPULAR_ADOPTERS: f64 = 3.0;
const POPULAR_SHARE: f64 = 0.12;

pub struct Adoption {
    /// Not always whole: a skill counts for less where it came with dozens from one source.
    adopters: f64,
    sample: f64,
    /// The share that is expected in repositories that were not sampled.
    share: f64,
    /// The same for any helper of such a publisher.
    usual_share: f64,
}

impl Adoption {
    /// None if it is installed, or has not been counted.
    pub fn of(helper: &Helper) -> Option<Self> {
        if helper.is_installed() {
            return None;
        }
        let fields = &helper.page().fields;
        let sample = fields.adoption_sample?;
        let adopters = fields.adopters.unwrap_or(0.0).min(sample);
        let usual_share = expected_share(fields.publisher);
        let expected = usual_share * PRIOR_REPOSITORIES;
        Some(Self {
            adopters,
            sample,
            share: (adopters + expected) / (sample + PRIOR_REPOSITORIES),
            usual_share,
        })
    }

    /// From 0 to 1. Only evidence counts, so that a page which was never counted is not behind.
    pub fn strength(&self) -> f64 {
        ((self.share - self.usual_share) / FULL_EXCESS).clamp(0.0, 1.0)
    }

    /// A small sample shows nothing against a helper.
    pub fn is_under(&self, share: f64) -> bool {
        self.sample >= PRIOR_REPOSITORIES && self.share < share
    }

    pub fn is_popular(&self) -> bool {
        self.adopters >= POPULAR_ADOPTERS && self.share >= POPULAR_SHARE
    }

    /// As in "installed in 12 of 63 sampled repositories that it fits".
    pub fn describe(&self) -> String {
        format!(
            "installed in {:.0} of {:.0} sampled repositories that it fits",
            self.adopters, self.sample
        )
    }
}

fn expected_share(publisher: Option<Publisher>) -> f64 {
    match publisher {
        Some(Publisher::Maker) => 0.15,
        Some(Publisher::Vendor) => 0.1,
        Some(Publisher::Community) | None => 0.07,
        Some(Publisher::Bulk) => 0.03,
    }
}
