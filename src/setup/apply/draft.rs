//! The entries that make one host follow the verdicts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::view::Seen;
use crate::catalog::instructions::instructions;
use crate::catalog::inventory::{Holds, Scope};
use crate::catalog::library::Helper;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::effect::Effect;
use crate::hosts::switches::{self, OwnSettings, Subject};
use crate::hosts::{self, Host, convert};
use crate::records::changes::{Purpose, RecordedEdit};
use crate::resolve::{Outcome, Verdict};
use crate::setup::SetupPlan;
use crate::support::edit::{Action, Edit};
use crate::support::text;

pub struct Draft<'a> {
    pub context: &'a Context,
    pub host: Host,
    pub proposal: &'a mut SetupPlan,
}

impl Draft<'_> {
    fn want(&mut self, edit: Edit, effect: Effect, helpers: &[&Helper], reason: &str) {
        let helpers = helpers.iter().map(|helper| helper.id.clone()).collect();
        self.proposal.wanted.push(RecordedEdit {
            purpose: Purpose::Apply,
            host: Some(self.host),
            helpers,
            effect,
            reason: reason.to_owned(),
            edit,
        });
    }

    pub fn switch_off(&mut self, seen: &[Seen<'_>], is_lazy: bool) {
        let (host, repo) = (self.host, &self.context.repo);
        let own_settings = OwnSettings::read(host, &self.context.env, repo);
        let disabled = self.disable_plugins(seen);
        // A switch goes by name, so it would hit a namesake that is to stay.
        let staying: BTreeSet<(Kind, &str)> = seen
            .iter()
            .filter(|seen| seen.level.is_none() && seen.root.plugin.is_none())
            .map(|seen| (seen.verdict.helper.kind, seen.name.as_str()))
            .collect();
        let mut unswitched = Vec::new();
        for (seen, level) in seen.iter().filter_map(|seen| Some((seen, seen.level?))) {
            let (helper, plugin) = (seen.verdict.helper, seen.root.plugin.as_ref());
            if disabled.contains(seen.root.label.as_str())
                || (plugin.is_none() && staying.contains(&(helper.kind, &seen.name)))
            {
                continue;
            }
            let subject = Subject {
                kind: helper.kind,
                name: seen.name.clone(),
                plugin,
                is_remote: helper.is_remote,
                is_projects: seen.root.scope == Scope::Project,
            };
            let reason = if seen.verdict.outcome == Outcome::Unload {
                &seen.verdict.reason
            } else {
                "Served on demand"
            };
            match switches::switch(host, repo, &subject, level) {
                Some((edit, _)) if own_settings.decide(&edit) => {}
                Some((edit, effect)) => self.want(edit, effect, &[helper], reason),
                None => unswitched.push(seen),
            }
        }
        if host == Host::Codex {
            self.hide_from_codex(seen, &mut unswitched, is_lazy);
        }
        if !unswitched.is_empty() && switches::file(host, repo).is_some() {
            let more = unswitched
                .len()
                .checked_sub(4)
                .map(|more| format!("{} more", more + 1));
            let ids = text::series(
                unswitched
                    .iter()
                    .take(3)
                    .map(|seen| seen.verdict.helper.id.to_string())
                    .chain(more),
                "and",
            );
            self.proposal.notes.push(format!("For {}: there is no project switch for {ids}. The nearest thing is to move a subagent into the projects that need it, or to disable a whole plugin.", text::label(&host)));
        }
        if is_lazy && matches!(host, Host::Gemini | Host::Copilot | Host::Opencode) {
            self.proposal.notes.push(format!(
                "In {}, a hidden skill cannot be typed; ask for it by name, and the server serves it.",
                text::label(&host)
            ));
        }
    }

    /// Disables the plugins of which everything is unloaded, and gives their labels.
    fn disable_plugins<'s>(&mut self, seen: &'s [Seen<'_>]) -> BTreeSet<&'s str> {
        let mut plugins: BTreeMap<&str, Vec<&Seen<'_>>> = BTreeMap::new();
        seen.iter()
            .filter(|seen| seen.root.plugin.is_some())
            .for_each(|seen| plugins.entry(&seen.root.label).or_default().push(seen));
        plugins.retain(|_, held| {
            held.iter()
                .all(|seen| seen.level.is_some() && seen.verdict.outcome == Outcome::Unload)
        });
        // Its hooks may be what it is installed for.
        plugins.retain(|_, held| {
            held.iter()
                .filter_map(|seen| seen.root.plugin.as_ref())
                .all(|plugin| !plugin.folder.join("hooks").exists())
        });
        for held in plugins.values() {
            if let Some(edit) = held.first().and_then(|seen| {
                switches::disable_plugin(seen.root.plugin.as_ref()?, &self.context.repo)
            }) {
                let helpers: Vec<&Helper> = held.iter().map(|seen| seen.verdict.helper).collect();
                self.want(
                    edit,
                    Effect::PluginOff,
                    &helpers,
                    "All that the plugin holds is unloaded",
                );
            }
        }
        plugins.into_keys().collect()
    }

    fn hide_from_codex(
        &mut self,
        seen: &[Seen<'_>],
        unswitched: &mut Vec<&Seen<'_>>,
        is_lazy: bool,
    ) {
        let is_skill = |seen: &&Seen<'_>| seen.verdict.helper.kind == Kind::Skill;
        let skills: Vec<&Seen<'_>> = if is_lazy {
            seen.iter().filter(is_skill).collect()
        } else {
            unswitched.iter().copied().filter(is_skill).collect()
        };
        unswitched.retain(|seen| !is_skill(seen));
        let helpers: Vec<&Helper> = skills.iter().map(|seen| seen.verdict.helper).collect();
        let paths: Vec<&Path> = skills.iter().map(|seen| seen.path).collect();
        if let Some(edit) = switches::codex_unlist(&self.context.repo).filter(|_| is_lazy) {
            self.want(
                edit,
                Effect::Unlisted,
                &helpers,
                "Served on demand; Codex lists all skills or none",
            );
        } else if let Some((edit, name)) =
            switches::codex_profile(&self.context.env, &self.context.repo, &paths)
                .filter(|_| !paths.is_empty())
        {
            self.want(
                edit,
                Effect::OffInProfile,
                &helpers,
                "For another stack, or ruled out by a page",
            );
            self.proposal.notes.push(format!(
                "Codex has no project switch for a skill. Start it with `codex -p {name}` to leave these out."
            ));
        }
    }

    /// Links or converts the loaded helpers that the host does not see.
    pub fn bring_in(&mut self, verdicts: &[Verdict<'_>], seen: &[Seen<'_>]) -> Result<()> {
        let places = self.host.places();
        let repo = &self.context.repo;
        let in_project = |places: &[String]| {
            places
                .iter()
                .find(|place| !hosts::is_users(place))
                .map(|place| repo.join(place))
        };
        for verdict in verdicts
            .iter()
            .filter(|verdict| {
                verdict.outcome == Outcome::Load
                    && !self.proposal.dismissed.contains(&verdict.helper.id)
            })
            .collect::<Vec<_>>()
        {
            let (helper, slug) = (verdict.helper, text::slug(&verdict.helper.name));
            let is_seen = seen.iter().any(|seen| {
                seen.verdict.helper.kind == helper.kind && seen.verdict.helper.name == helper.name
            });
            // The way that is not kitroute's own link comes last.
            let Some((root, path)) = helper
                .installation
                .as_ref()
                .and_then(|installation| {
                    installation
                        .paths()
                        .filter(|(_, path)| !path.parent().is_some_and(Path::is_symlink))
                        .last()
                        .or(installation.paths().last())
                })
                .filter(|_| !is_seen && !slug.is_empty())
            else {
                continue;
            };
            match (
                &root.holds,
                in_project(&places.skills),
                in_project(&places.agents),
            ) {
                (Holds::Skills, Some(folder), _) => {
                    let target = hosts::link_target(repo, &folder, path.parent().unwrap_or(path));
                    self.want(
                        Edit {
                            path: folder.join(slug),
                            action: Action::Link(target),
                        },
                        Effect::Linked,
                        &[helper],
                        &verdict.reason,
                    );
                }
                (Holds::Agents, _, Some(folder)) => {
                    let (name, text) = convert::agent(
                        self.host,
                        &slug,
                        &helper.description,
                        &instructions(helper)?.unwrap_or_default(),
                        true,
                    );
                    self.want(
                        Edit::file(folder.join(name), text),
                        Effect::Converted,
                        &[helper],
                        &verdict.reason,
                    );
                }
                (Holds::Servers(_), ..) => {
                    let note = format!(
                        "{} fits, but {} does not have it. Add it there yourself: its settings may hold keys, so they are not copied.",
                        helper.id,
                        text::label(&self.host)
                    );
                    self.proposal.notes.push(note);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
