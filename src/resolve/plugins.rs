//! Gives each plugin the verdict that its parts call for.
//!
//! Disabling a plugin takes everything in it away, so one is unloaded only if every part is
//! understood and of no use here.

use serde::Serialize;

use super::Inputs;
use super::eligibility::{self, Channel};
use super::outcome::Outcome;
use super::verdict::Verdict;
use crate::catalog::library::{Helper, parts_of};
use crate::helper::Kind;
use crate::hosts::plugins::{LanguageServer, Plugin};
use crate::scan::paths;
use crate::support::text;

/// A reason names at most this many of the things that kitroute cannot judge.
const UNKNOWN_NAMED: usize = 3;

/// The verdict on one part of a plugin.
#[derive(Serialize)]
pub struct PartVerdict {
    /// A helper's id, or words such as "language server gopls".
    pub name: String,
    #[serde(rename = "verdict")]
    pub outcome: Outcome,
    pub reason: String,
}

/// Call this once every other helper has its verdict.
pub(super) fn decide(verdicts: &mut [Verdict<'_>], channel: Channel, inputs: Inputs<'_>) {
    for position in 0..verdicts.len() {
        let plugin = verdicts[position].helper;
        if plugin.kind != Kind::Plugin || !channel.allows(plugin) || eligibility::is_pinned(plugin)
        {
            continue;
        }
        let mut copies = plugin.plugins();
        if let Channel::Apply(host) = channel {
            copies.retain(|copy| copy.host == host);
        }
        let parts = part_verdicts(&copies, verdicts, inputs);
        let verdict = &mut verdicts[position];
        if let Some(loaded) = parts.iter().find(|part| part.outcome == Outcome::Load) {
            verdict.outcome = Outcome::Load;
            verdict.reason = format!("It holds {}, which is loaded", loaded.name);
        } else if plugin.page().fields.requires.is_none() {
            (verdict.outcome, verdict.reason) = without_loaded_part(plugin, &copies, &parts);
        }
    }
}

/// The verdicts on the helpers and the language servers that these copies of a plugin hold.
pub fn part_verdicts(
    copies: &[&Plugin],
    verdicts: &[Verdict<'_>],
    inputs: Inputs<'_>,
) -> Vec<PartVerdict> {
    let mut parts = Vec::new();
    for slot in parts_of(&inputs.library.helpers, copies) {
        let verdict = &verdicts[slot];
        parts.push(PartVerdict {
            name: verdict.helper.id.to_string(),
            outcome: verdict.outcome,
            reason: verdict.reason.clone(),
        });
    }
    for server in copies
        .iter()
        .flat_map(|copy| &copy.contents.language_servers)
    {
        let name = format!("language server {}", server.name);
        if parts.iter().all(|part| part.name != name) {
            let (outcome, reason) = judge_language_server(server, inputs);
            parts.push(PartVerdict {
                name,
                outcome,
                reason,
            });
        }
    }
    parts
}

fn without_loaded_part(
    plugin: &Helper,
    copies: &[&Plugin],
    parts: &[PartVerdict],
) -> (Outcome, String) {
    let unknown = plugin.unknown_parts(copies);
    let reason = if let Some(part) = parts.iter().find(|part| part.outcome != Outcome::Unload) {
        format!("It holds {}, which may be of use", part.name)
    } else if !unknown.is_empty() {
        let named = unknown.iter().take(UNKNOWN_NAMED);
        format!(
            "It has {}, which kitroute cannot judge",
            text::series(named, "and")
        )
    } else if parts.is_empty() {
        "No helper was found in it".to_owned()
    } else {
        return (
            Outcome::Unload,
            "All that the plugin holds is unloaded".to_owned(),
        );
    };
    (Outcome::Standby, reason)
}

/// A language server starts for files with its extensions, so it is of no use without any.
fn judge_language_server(server: &LanguageServer, inputs: Inputs<'_>) -> (Outcome, String) {
    let profile = inputs.profile;
    let mut rules = server
        .extensions
        .iter()
        .flat_map(|extension| inputs.technologies.with_extension(extension));
    if let Some(language) = rules.find_map(|rule| profile.get(&rule.id)) {
        return (Outcome::Load, language.summary());
    }
    let mut extensions = profile
        .files
        .iter()
        .filter_map(|file| paths::extension(file));
    let reason = if server.extensions.is_empty() {
        "It does not say which files it is for"
    } else if extensions.any(|found| server.extensions.iter().any(|own| own == found)) {
        "The repository has files that it is for"
    } else if profile.truncated {
        "The scan did not see every file"
    } else if !profile.is_conclusive() {
        "The repository has no stack yet"
    } else {
        let dotted = server
            .extensions
            .iter()
            .map(|extension| format!(".{extension}"));
        let files = text::series(dotted, "or");
        return (
            Outcome::Unload,
            format!("Needs {files} files; this repository has none"),
        );
    };
    (Outcome::Standby, reason.to_owned())
}
