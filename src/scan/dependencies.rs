//! The packages that the project's own manifests depend on, for finding the skills that they ship.

use super::declared::{Declared, Ecosystem};
use super::folders::Folders;
use super::paths::parent;
use super::reading::Reading;

/// The manifests of samples, fixtures and vendored code are left out.
pub(super) fn declared(reading: &Reading<'_>, folders: &Folders<'_>) -> Vec<Declared> {
    let mut declared = Vec::new();
    for (manifest, fact) in reading.written_facts() {
        let mut ecosystems = Ecosystem::ALL.into_iter();
        if let Some(ecosystem) = ecosystems.find(|ecosystem| ecosystem.name() == fact.space)
            && folders.is_own(parent(manifest))
        {
            declared.push(Declared {
                ecosystem,
                name: fact.name.clone(),
                manifest: manifest.to_owned(),
                line: fact.at,
            });
        }
    }
    declared
}
