//! The library as one host sees it.

use std::path::Path;

use crate::catalog::inventory::{self, Holds, Root};
use crate::catalog::library::Helper;
use crate::hosts::Host;
use crate::hosts::effect::Effect;
use crate::hosts::switches::Level;
use crate::records::changes::{Purpose, Record, RecordedEdit};
use crate::resolve::Verdict;
use crate::support::disk;
use crate::support::edit::Edit;
use crate::support::ids::HelperId;

pub struct HostView<'a> {
    pub host: Host,
    /// For every helper, whether or not the host sees it.
    pub verdicts: &'a [Verdict<'a>],
    /// The helpers that the host would see without the links that `apply` has made.
    pub seen: Vec<Seen<'a>>,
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
        let (root, path) = installation.paths().find(|(root, path)| {
            reaches(host, root, path) && !links.iter().any(|link| path.starts_with(link))
        })?;
        Some(Self {
            verdict,
            root,
            path,
            name: name_in(host, verdict.helper, root, path)?,
            level: None,
        })
    }

    pub fn helper(&self) -> &'a Helper {
        self.verdict.helper
    }
}

/// Whether `host` finds the helper whose main file is `path`, in `root`.
fn reaches(host: Host, root: &Root, path: &Path) -> bool {
    if !root.hosts.contains(&host) {
        return false;
    }
    let is_nested_skill = root.holds == Holds::Skills
        && root.plugin.is_none()
        && path.parent().and_then(Path::parent) != Some(&root.path);
    !is_nested_skill || host.finds_nested_skills()
}

/// What `host` calls the helper. By its path, a command in a subfolder is `folder:name`.
fn name_in(host: Host, helper: &Helper, root: &Root, path: &Path) -> Option<String> {
    if !host.names_by_path(helper.kind) {
        return Some(helper.name.clone());
    }
    if root.holds == Holds::Commands {
        let relative = disk::relative(&root.path, &path.with_extension(""))?;
        return Some(relative.replace('/', ":"));
    }
    Some(inventory::name_on_disk(path))
}
