//! The library as one host sees it.

use std::path::Path;

use crate::catalog::inventory::Root;
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::switches::Level;
use crate::records::changes::{Purpose, Record, RecordedEdit};
use crate::resolve::Verdict;
use crate::support::edit::Edit;
use crate::support::ids::HelperId;

pub struct HostView<'a> {
    pub host: Host,
    /// For every helper, whether or not the host sees it.
    pub verdicts: &'a [Verdict<'a>],
    /// The helpers that the host would have at the start of a session, without what `apply` has
    /// done. What the user has switched off is left out. So are plugins, but not their helpers.
    pub seen: Vec<Seen<'a>>,
    /// The plugins that the user has picked to be disabled, now or before.
    pub picked_plugins: Vec<HelperId>,
}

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

impl<'a> HostView<'a> {
    pub fn new(host: Host, verdicts: &'a [Verdict<'a>], record: &Record) -> Self {
        let links: Vec<&Path> = record
            .entries
            .iter()
            .filter(|entry| entry.effect == Effect::Linked)
            .map(|entry| entry.edit.path.as_path())
            .collect();
        let seen = verdicts
            .iter()
            .filter_map(|verdict| Seen::new(host, verdict, &links))
            .collect();
        Self {
            host,
            verdicts,
            seen,
            picked_plugins: Vec::new(),
        }
    }

    /// An entry of `apply` for this host.
    pub fn entry(
        &self,
        edit: Edit,
        effect: Effect,
        helpers: Vec<HelperId>,
        reason: &str,
    ) -> RecordedEdit {
        RecordedEdit {
            purpose: Purpose::Apply,
            host: Some(self.host),
            helpers,
            effect,
            reason: reason.to_owned(),
            edit,
        }
    }
}

impl<'a> Seen<'a> {
    /// None if `host` does not reach the helper, or only through one of `links`.
    fn new(host: Host, verdict: &'a Verdict<'a>, links: &[&Path]) -> Option<Self> {
        let installation = verdict.helper.installation.as_ref()?;
        if verdict.helper.kind == Kind::Plugin || installation.is_unlisted_in(host) {
            return None;
        }
        let (root, path) = installation.paths().find(|(root, path)| {
            root.shows_at_start(host, path) && !links.iter().any(|link| path.starts_with(link))
        })?;
        Some(Self {
            verdict,
            root,
            path,
            name: root.name_in(host, &verdict.helper.name, path)?,
            level: None,
        })
    }

    pub fn helper(&self) -> &'a Helper {
        self.verdict.helper
    }
}
