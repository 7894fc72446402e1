//! The library as one host sees it, and what its listing costs.

use std::collections::BTreeMap;
use std::path::Path;

use crate::catalog::inventory::{self, Holds, Root};
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::listing::ListingItem;
use crate::hosts::switches::Level;
use crate::records::changes::{Change, Plan};
use crate::resolve::Verdict;
use crate::setup::Cost;
use crate::support::disk;

/// A helper as one host reaches it.
pub struct Seen<'a> {
    pub verdict: &'a Verdict<'a>,
    pub root: &'a Root,
    pub path: &'a Path,
    /// The host's name for it.
    pub name: String,
    /// How far to switch it off, if at all.
    pub level: Option<Level>,
}

/// None if `host` does not reach the helper, other than through one of `links`, which `apply` made.
pub fn see<'a>(host: Host, verdict: &'a Verdict<'a>, links: &[&Path]) -> Option<Seen<'a>> {
    let helper = verdict.helper;
    let is_reached = |(root, path): &(&Root, &Path)| {
        let is_grouped = root.holds == Holds::Skills
            && path.parent().and_then(Path::parent) != Some(&root.path)
            && root.plugin.is_none();
        let is_too_deep = is_grouped && matches!(host, Host::Claude | Host::Gemini);
        root.hosts.contains(&host)
            && !is_too_deep
            && !links.iter().any(|link| path.starts_with(link))
    };
    let (root, path) = helper.installation.as_ref()?.paths().find(is_reached)?;
    // Claude Code goes by a skill's folder, and OpenCode by a subagent's file.
    let name = match (host, helper.kind) {
        (Host::Claude, Kind::Skill) if root.holds == Holds::Commands => {
            disk::relative(&root.path, &path.with_extension(""))?.replace('/', ":")
        }
        (Host::Claude, Kind::Skill) | (Host::Opencode, Kind::Agent) => {
            inventory::name_on_disk(path)
        }
        _ => helper.name.clone(),
    };
    Some(Seen {
        verdict,
        root,
        path,
        name,
        level: None,
    })
}

pub fn cost(host: Host, seen: &[Seen<'_>], verdicts: &[Verdict<'_>], plan: &Plan) -> Cost {
    let total = |passing: Change| {
        let moving = plan
            .steps
            .iter()
            .filter(|(change, _)| *change == passing)
            .map(|(_, entry)| entry);
        let in_force = plan
            .standing
            .iter()
            .chain(moving)
            .filter(|entry| entry.host == Some(host));
        let effects: BTreeMap<&str, Effect> = in_force
            .flat_map(|entry| entry.helpers.iter().map(|id| (id.as_str(), entry.effect)))
            .collect();
        let names: BTreeMap<&str, &Seen<'_>> = seen
            .iter()
            .map(|seen| (seen.verdict.helper.id.as_str(), seen))
            .collect();
        let items = verdicts.iter().filter_map(|Verdict { helper, .. }| {
            let seen = names.get(helper.id.as_str());
            let description = match effects.get(helper.id.as_str()).copied() {
                Some(Effect::NameOnly) => None,
                Some(Effect::Linked | Effect::Converted) => Some(helper.description.as_str()),
                None if seen.is_some() => Some(helper.description.as_str()),
                _ => return None,
            };
            let plugin = seen
                .and_then(|seen| seen.root.plugin.as_ref())
                .map(|plugin| format!("{}:", plugin.name))
                .unwrap_or_default();
            let path = seen.map(|seen| seen.path).or(helper
                .installation
                .as_ref()
                .map(|installation| installation.path.as_path()))?;
            Some(ListingItem {
                kind: helper.kind,
                name: plugin + seen.map_or(&helper.name, |seen| &seen.name),
                description,
                path,
            })
        });
        host.places().listing.bill(&items.collect::<Vec<_>>())
    };
    let bills = [Change::Remove, Change::Add].map(total);
    Cost {
        host,
        before: bills[0].whole_tokens,
        after: bills[1].whole_tokens,
        bills,
    }
}
