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
    let wanted = installed_by_companion(verdicts);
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

/// For each companion's id, the installed helper that it most often comes with, after that share.
fn installed_by_companion<'a>(verdicts: &[Verdict<'a>]) -> FxHashMap<String, (f64, &'a Helper)> {
    let mut best: FxHashMap<String, (f64, &Helper)> = FxHashMap::default();
    for verdict in verdicts {
        if !verdict.is_installed_and_usable() {
            continue;
        }
        for (target, &share) in verdict.helper.page().fields.installed_with.iter().flatten() {
            for id in wiki::targets(target) {
                let is_best = best.get(&id).is_none_or(|&(known, _)| share > known);
                if share >= COMPANION_SHARE && is_best {
                    best.insert(id, (share, verdict.helper));
                }
            }
        }
    }
    best
}
