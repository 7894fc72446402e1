//! The profile and the manifest.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Manifest, ManifestEntry};
use crate::context::Context;
use crate::resolve::{self, Inputs};
use crate::scan::{self, Profile};
use crate::search::{self, By};
use crate::support::text;
use crate::{catalog, hooks};

const DIGEST_ENTRIES: usize = 15;

pub fn scan(context: &Context) -> Profile {
    let mut profile = scan::profile(context);
    profile.warnings = context.findings();
    profile
}

pub fn recommend(context: &Context, task: Option<&str>) -> Result<(Profile, Manifest)> {
    let mut survey = catalog::survey(context);
    let hits = search::hits(context, &mut survey, task, By::Words)?;
    let inputs = Inputs::new(&context.settings, &survey);
    let manifest = Manifest::new(
        &resolve::decide(inputs, &hits),
        inputs,
        context.env.now().to_string(),
        context.findings(),
    );
    hooks::brief(context, &survey);
    Ok((survey.profile, manifest))
}

/// The manifest for a model: without signals and paths, and with long lists cut.
pub fn digest(context: &Context, task: Option<&str>) -> Result<Value> {
    let (profile, manifest) = recommend(context, task)?;
    let brief = |entries: &[ManifestEntry]| -> Vec<Value> {
        let brief = entries.iter().take(DIGEST_ENTRIES).map(|entry| {
            let mut brief = json!({"id": entry.id, "reason": text::shorten(&entry.reason, 160)});
            entry
                .install_command
                .iter()
                .for_each(|command| brief["install_command"] = command.as_str().into());
            brief
        });
        brief.collect()
    };
    let lists = [
        ("load", &manifest.load),
        ("unload", &manifest.unload),
        ("suggestions", &manifest.suggestions),
    ];
    let stack: Vec<&str> = profile
        .technologies
        .iter()
        .take(DIGEST_ENTRIES * 2)
        .map(|found| found.id.as_str())
        .collect();
    let mut digest = json!({"stack": stack, "profile_hash": manifest.profile_hash});
    let mut cut = Vec::new();
    for (name, entries) in lists {
        digest[name] = brief(entries).into();
        cut.extend(
            entries
                .len()
                .checked_sub(DIGEST_ENTRIES + 1)
                .map(|more| format!("{} more in {name}", more + 1)),
        );
    }
    digest["gaps"] = manifest
        .gaps
        .iter()
        .map(|gap| gap.technology.as_str())
        .collect();
    digest["standby"] = manifest.standby.into();
    cut.extend(
        (!manifest.warnings.is_empty()).then(|| text::count(manifest.warnings.len(), "warning")),
    );
    if !cut.is_empty() {
        digest["message"] = format!(
            "Left out: {}. `kitroute scan --recommend --all` shows them.",
            text::series(cut, "and")
        )
        .into();
    }
    Ok(digest)
}
