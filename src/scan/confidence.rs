//! How sure the sightings of one technology make a scan, and which of them it cites.

use std::collections::BTreeSet;

use super::profile::{Evidence, EvidenceKind};
use super::sightings::Sighting;
use crate::support::number::rounded;

/// Only the user's word is certain, however much evidence there is.
const MAX_UNFORCED_CONFIDENCE: f64 = 0.99;

/// How many pieces of evidence a detection or a trace cites.
const MAX_EVIDENCE: usize = 5;

/// The sightings that nothing casts doubt on.
pub fn believed<'s, 'a>(sightings: &'s [Sighting<'a>]) -> impl Iterator<Item = &'s Sighting<'a>> {
    sightings.iter().filter(|sighting| sighting.doubt.is_none())
}

/// A number from 0 to 1. Different kinds of evidence back each other up, but more of one kind adds
/// nothing, since it may all be copies.
pub fn confidence(sightings: &[Sighting<'_>]) -> f64 {
    let kinds: BTreeSet<EvidenceKind> = believed(sightings)
        .map(|sighting| sighting.evidence.kind)
        .collect();
    if kinds.contains(&EvidenceKind::Forced) {
        return 1.0;
    }
    let chance_of_error: f64 = kinds.iter().map(|&kind| 1.0 - strength(kind)).product();
    rounded(1.0 - chance_of_error).min(MAX_UNFORCED_CONFIDENCE)
}

/// The confidence that one kind of evidence gives by itself.
fn strength(kind: EvidenceKind) -> f64 {
    match kind {
        EvidenceKind::Forced => 1.0,
        EvidenceKind::Dependency => 0.95,
        EvidenceKind::File | EvidenceKind::ConfigKey => 0.9,
        EvidenceKind::Import | EvidenceKind::Extension | EvidenceKind::Implied => 0.85,
        EvidenceKind::Shebang => 0.8,
        EvidenceKind::EnvKey | EvidenceKind::Hint => 0.4,
    }
}

/// The evidence of the first few sightings, with at most one piece of each kind from each file.
pub fn best_evidence<'s>(sightings: impl Iterator<Item = &'s Sighting<'s>>) -> Vec<Evidence> {
    let mut best: Vec<Evidence> = Vec::new();
    for Sighting { evidence, .. } in sightings {
        let is_repeat = best
            .iter()
            .any(|cited| cited.kind == evidence.kind && cited.path == evidence.path);
        if !is_repeat {
            best.push(evidence.clone());
        }
        if best.len() == MAX_EVIDENCE {
            break;
        }
    }
    best
}
