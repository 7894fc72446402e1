//! Finds the catalog's helpers that people install together with those that are installed here.

use rustc_hash::FxHashMap;

use super::outcome::Outcome;
use super::verdict::Verdict;
use crate::catalog::library::Helper;
use crate::catalog::wiki;

/// A helper is a companion of another if this share of those who have that one have it too.
const COMPANION_SHARE: f64 = 0.4;

/// Puts each companion in the running. It must fit the repository like any other, and its score
/// must still reach the floor.
pub fn enter(verdicts: &mut [Verdict<'_>]) {
    let mut wanted: FxHashMap<String, (f64, &Helper)> = FxHashMap::default();
    for verdict in verdicts
        .iter()
        .filter(|verdict| verdict.is_installed_and_usable())
    {
        let shares = verdict.helper.page().fields.installed_with.iter().flatten();
        for (written, &share) in shares.filter(|&(_, &share)| share >= COMPANION_SHARE) {
            for id in wiki::targets(written) {
                let best = wanted.entry(id).or_insert((share, verdict.helper));
                if share > best.0 {
                    *best = (share, verdict.helper);
                }
            }
        }
    }
    if wanted.is_empty() {
        return;
    }
    for verdict in verdicts {
        if verdict.is_usable
            && !verdict.helper.is_installed()
            && let Some((_, installed)) = wanted.get(verdict.helper.id.as_str())
        {
            verdict.is_companion = true;
            if !verdict.is_contender {
                verdict.is_contender = true;
                verdict.outcome = Outcome::Suggested;
                verdict.reason = format!("Often installed with {}", installed.id);
            }
        }
    }
}
