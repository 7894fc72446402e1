//! The faults that show only when pages are set beside each other. Those of one page are found as
//! it is read.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::{Fields, Status};
use super::layer::Layer;
use super::links::links;
use super::merge::{Entity, Wiki};
use super::names;
use super::page::Page;
use super::reread::line_of;
use super::source::Source;
use crate::support::finding::{Code, Finding};
use crate::support::text;

/// `installed` holds every id by which a page may mean an installed helper. Imported pages are not
/// checked, since nobody can edit them.
pub fn lint(wiki: &Wiki, sources: &[Source], installed: &BTreeSet<String>) -> Vec<Finding> {
    let ids = wiki.entries.keys().chain(installed);
    let mut linter = Linter {
        installed,
        known: ids.map(String::as_str).collect(),
        linked: BTreeSet::new(),
        findings: Vec::new(),
    };
    for page in wiki.entries.values().flatten() {
        if page.layer != Layer::Imported {
            linter.check_page_links(page);
        }
    }
    for source in sources {
        linter.check_index_links(source);
    }

    let mut by_origin = BTreeMap::new();
    for pages in wiki.entries.values() {
        let Some(last) = pages.last().filter(|last| last.layer != Layer::Imported) else {
            continue;
        };
        let merged = Entity::merge(pages.iter().cloned()).fields;
        linter.findings.extend(contradictions(pages));
        linter.check_orphan(last, &merged);
        if let Some(origin) = origin(&merged)
            && let Some(other) = by_origin.insert((last.kind, origin), last)
        {
            linter.findings.push(same_source(other, last));
        }
    }
    linter.findings
}

struct Linter<'a> {
    installed: &'a BTreeSet<String>,
    /// The ids of all pages and installed helpers.
    known: BTreeSet<&'a str>,
    /// Those of them that a link has been seen to name.
    linked: BTreeSet<&'a str>,
    findings: Vec<Finding>,
}

impl Linter<'_> {
    fn check_page_links(&mut self, page: &Page) {
        for link in &page.links {
            if let Err(finding) = self.follow(&link.target, &page.path) {
                self.findings.push(finding.at(link.line));
            }
        }
        let fields = &page.fields;
        let mut named: Vec<(&str, &String)> = Vec::new();
        named.extend(
            fields
                .conflicts
                .iter()
                .flatten()
                .map(|target| ("conflicts", target)),
        );
        for (key, targets) in [
            ("installed_with", &fields.installed_with),
            ("similar_to", &fields.similar_to),
        ] {
            named.extend(targets.iter().flatten().map(|(target, _)| (key, target)));
        }
        for (key, target) in named {
            if let Err(finding) = self.follow(target, &page.path) {
                self.findings.push(finding.at(line_of(page, key)));
            }
        }
    }

    fn check_index_links(&mut self, source: &Source) {
        let Some((path, index)) = source.index() else {
            return;
        };
        for link in links(&index, &index) {
            if let Err(finding) = self.follow(&link.target, &path) {
                self.findings.push(finding.at(link.line));
            }
        }
    }

    /// Notes what a link in the file at `path` names. It is a fault if that is not one thing.
    fn follow(&mut self, target: &str, path: &str) -> Result<(), Finding> {
        let meanings = names::targets(target);
        let existing: Vec<&str> = meanings
            .iter()
            .filter_map(|id| self.known.get(id.as_str()).copied())
            .collect();
        self.linked.extend(&existing);
        if existing.len() > 1 {
            let choices = text::series(&existing, "or");
            let message = format!("`{target}` may mean {choices}; name one");
            return Err(Finding::new(Code::AmbiguousLink, path, message));
        }
        if existing.is_empty() && !names::is_reserved(target) {
            let fix = text::did_you_mean(
                meanings.first().map_or(target, String::as_str),
                self.known.iter().copied(),
                "create it, or remove the link",
            );
            let message = format!("`{target}` names no page and no installed helper; {fix}");
            return Err(Finding::new(Code::DeadLink, path, message));
        }
        Ok(())
    }

    /// `last` is the latest page for its id. Call this only when every link has been followed.
    fn check_orphan(&mut self, last: &Page, merged: &Fields) {
        let message = if last.kind.is_some() {
            self.why_helper_is_orphan(last, merged)
        } else {
            self.why_note_is_orphan(&last.id)
        };
        if let Some(message) = message {
            self.findings
                .push(Finding::new(Code::Orphan, &last.path, message).at(1));
        }
    }

    fn why_helper_is_orphan(&self, last: &Page, merged: &Fields) -> Option<String> {
        let id = last.id.as_str();
        let helper_exists = merged.has_source()
            || merged.status == Some(Status::Installed)
            || self.installed.contains(id);
        if !helper_exists {
            let others = self.known.iter().copied().filter(|&other| other != id);
            let fix = text::did_you_mean(id, others, "check its file name");
            return Some(format!(
                "nothing here is named `{id}`, and the page gives no source to install; {fix}"
            ));
        }
        if last.layer == Layer::Shipped && !self.linked.contains(id) {
            return Some("index.md does not list it".to_owned());
        }
        None
    }

    fn why_note_is_orphan(&self, id: &str) -> Option<String> {
        // kitroute files these itself, and `wiki index` links them.
        let is_generated = id.starts_with("external-catalogs/") || id.starts_with("queries/");
        if is_generated || self.linked.contains(id) {
            return None;
        }
        Some("no page links here; link it from one, or from index.md".to_owned())
    }
}

/// What is installed or run. Two pages with the same origin describe one helper.
fn origin(fields: &Fields) -> Option<String> {
    if let Some(launch) = &fields.launch {
        return Some(format!(
            "{:?} {:?} {:?}",
            launch.url, launch.command, launch.args
        ));
    }
    Some(format!(
        "{} {}",
        fields.source_url.as_ref()?,
        fields.path.as_ref()?
    ))
}

/// The finding is on the page of the later wiki, which is the one that someone added.
fn same_source(first: &Page, second: &Page) -> Finding {
    if first.source > second.source {
        return same_source(second, first);
    }
    let message = format!(
        "it has the same source as `{}`; keep one page, or override that one",
        first.id
    );
    Finding::new(Code::Duplicate, &second.path, message).at(line_of(second, "source_url"))
}

/// The switches in the pages for one id that cannot take effect.
fn contradictions(pages: &[Page]) -> Vec<Finding> {
    let blocker = pages.iter().position(|page| page.fields.is_blocked());
    let is_broken = pages.iter().rev().find_map(|page| page.fields.status) == Some(Status::Broken);
    let mut findings = Vec::new();
    for (index, page) in pages.iter().enumerate() {
        let is_pinned = page.fields.is_pinned();
        let unblocks = page.fields.never_load == Some(false);
        match blocker {
            Some(blocker) if is_pinned && blocker == index => {
                findings.push(no_effect(page, "always_load", "`never_load` beats it"));
            }
            Some(blocker) if is_pinned || (unblocks && blocker < index) => {
                let key = if is_pinned {
                    "always_load"
                } else {
                    "never_load"
                };
                let cause = format!("`never_load` in {} beats it", pages[blocker].path);
                findings.push(no_effect(page, key, &cause));
            }
            None if is_pinned && is_broken => {
                let cause = "a `broken` helper is never loaded";
                findings.push(no_effect(page, "always_load", cause));
            }
            _ => {}
        }
    }
    findings
}

fn no_effect(page: &Page, key: &str, cause: &str) -> Finding {
    let message = format!("this `{key}` has no effect: {cause}; remove one of the two");
    Finding::new(Code::Contradiction, &page.path, message).at(line_of(page, key))
}
