//! Puts helpers on disk through the gate, without installing them.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::collection;
use super::gate::{Gate, GateVerdict};
use crate::context::Context;
use crate::helper::MAIN_FILE;
use crate::source::snapshot::Snapshot;

#[derive(Serialize)]
pub struct VetReport {
    pub results: Vec<Vetted>,
    /// How many the gate blocks.
    pub blocked: usize,
    /// How many the gate has questions about.
    pub asked: usize,
}

#[derive(Serialize)]
pub struct Vetted {
    pub path: String,
    #[serde(flatten)]
    pub gate: Gate,
}

/// Vets the helper at `path`, or each helper in that folder.
pub fn vet(context: &Context, path: &Path) -> Result<VetReport> {
    let (snapshot, root) = Snapshot::of_disk(&context.env.resolve(context.env.cwd(), path))?;
    let places = places_to_vet(&snapshot, &root);
    let approved = context.installs()?.approved;
    let progress = context.cache.counter("vetting", places.len());
    let results = snapshot.each_package(&places, progress, |index, package| {
        let path = if places[index] == root {
            path.to_owned()
        } else {
            path.join(places[index])
        };
        Vetted {
            path: path.to_string_lossy().into_owned(),
            gate: Gate::new(&package, None, &approved),
        }
    })?;
    Ok(VetReport {
        blocked: count(&results, GateVerdict::Blocked),
        asked: count(&results, GateVerdict::Asks),
        results,
    })
}

/// The helpers in the snapshot, in order. If it is a skill itself, or holds no helper, it is vetted
/// as a whole, at `root`.
fn places_to_vet<'a>(snapshot: &'a Snapshot<'_>, root: &'a str) -> Vec<&'a str> {
    let helpers = collection::helpers(snapshot, "");
    if helpers.is_empty() || snapshot.has(MAIN_FILE) {
        return vec![root];
    }
    let mut places: Vec<&str> = helpers.into_iter().map(|(_, place)| place).collect();
    places.sort_unstable();
    places
}

fn count(results: &[Vetted], verdict: GateVerdict) -> usize {
    results
        .iter()
        .filter(|vetted| vetted.gate.verdict == verdict)
        .count()
}
