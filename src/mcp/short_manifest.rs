//! The manifest as a model is given it: without signals and paths, and with long lists cut.

use serde::Serialize;

use crate::manifest::{Manifest, ManifestEntry};
use crate::scan::Profile;
use crate::support::ids::{HelperId, TechId};
use crate::support::reply::REASON_CHARACTERS;
use crate::support::text;

/// A model reads the whole reply, so only the start of each list is given.
const MAX_ENTRIES: usize = 15;
const MAX_TECHNOLOGIES: usize = 30;

#[derive(Serialize)]
pub struct ShortManifest {
    stack: Vec<TechId>,
    profile_hash: String,
    load: Vec<ShortEntry>,
    unload: Vec<ShortEntry>,
    suggestions: Vec<ShortEntry>,
    gaps: Vec<TechId>,
    standby: usize,
    /// Says what was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
struct ShortEntry {
    id: HelperId,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    install_command: Option<String>,
}

impl ShortManifest {
    pub fn new(profile: &Profile, manifest: &Manifest) -> Self {
        let technologies = profile.technologies.iter().take(MAX_TECHNOLOGIES);
        let gaps = manifest.gaps.iter();
        Self {
            stack: technologies.map(|detected| detected.id.clone()).collect(),
            profile_hash: manifest.profile_hash.clone(),
            load: first_entries(&manifest.load),
            unload: first_entries(&manifest.unload),
            suggestions: first_entries(&manifest.suggestions),
            gaps: gaps.map(|gap| gap.technology.clone()).collect(),
            standby: manifest.standby,
            message: omissions(manifest),
        }
    }
}

fn first_entries(entries: &[ManifestEntry]) -> Vec<ShortEntry> {
    let mut shortened = Vec::new();
    for entry in entries.iter().take(MAX_ENTRIES) {
        shortened.push(ShortEntry {
            id: entry.id.clone(),
            reason: text::shorten(&entry.reason, REASON_CHARACTERS).into_owned(),
            install_command: entry.install_command.clone(),
        });
    }
    shortened
}

/// A sentence on the entries and warnings that are left out, if there are any.
fn omissions(manifest: &Manifest) -> Option<String> {
    let lists = [
        ("load", &manifest.load),
        ("unload", &manifest.unload),
        ("suggestions", &manifest.suggestions),
    ];
    let mut omitted = Vec::new();
    for (name, entries) in lists {
        if entries.len() > MAX_ENTRIES {
            omitted.push(format!("{} more in {name}", entries.len() - MAX_ENTRIES));
        }
    }
    if !manifest.warnings.is_empty() {
        omitted.push(text::count(manifest.warnings.len(), "warning"));
    }
    if omitted.is_empty() {
        return None;
    }
    Some(format!(
        "Left out: {}. `kitroute scan --recommend --all` shows them.",
        text::series(omitted, "and")
    ))
}
