//! The faults that show only when pages are set beside each other. Those of one page are found as it is read.

use std::collections::{BTreeMap, BTreeSet};

use super::page::{self, Page};
use super::source::{Layer, Source};
use super::{Entity, Status, Wiki, targets};
use crate::support::finding::{Code, Finding};
use crate::support::text;

/// `installed` holds every id by which a page may mean an installed helper.
pub fn lint(wiki: &Wiki, sources: &[Source], installed: &BTreeSet<String>) -> Vec<Finding> {
    let known: BTreeSet<&str> = wiki
        .entries
        .keys()
        .chain(installed)
        .map(String::as_str)
        .collect();
    let mut links = Links {
        known: &known,
        linked: BTreeSet::new(),
        findings: Vec::new(),
    };
    for page in wiki
        .entries
        .values()
        .flatten()
        .filter(|page| page.layer != Layer::Imported)
    {
        page.links
            .iter()
            .for_each(|link| links.check(&link.target, &page.path, || link.line));
        page.fields
            .conflicts
            .iter()
            .flatten()
            .for_each(|target| links.check(target, &page.path, || page.line_of("conflicts")));
    }
    for (path, index) in sources.iter().filter_map(Source::index) {
        page::links(&index, &index)
            .iter()
            .for_each(|link| links.check(&link.target, &path, || link.line));
    }
    let Links {
        linked,
        mut findings,
        ..
    } = links;

    let mut origins = BTreeMap::new();
    for (id, pages) in &wiki.entries {
        let Some(last) = pages.last().filter(|last| last.layer != Layer::Imported) else {
            continue;
        };
        let merged = Entity::merge(pages.iter().cloned()).fields;
        findings.extend(contradictions(pages));
        let is_described = merged.has_source()
            || merged.status == Some(Status::Installed)
            || installed.contains(id);
        let orphaned = match last.kind {
            Some(_) if !is_described => {
                let fix = text::did_you_mean(
                    id,
                    known.iter().copied().filter(|other| other != id),
                    "check its file name",
                );
                Some(format!(
                    "nothing here is named `{id}`, and the page gives no source to install; {fix}"
                ))
            }
            // kitroute files these itself, and `wiki index` links them.
            None if id.starts_with("external-catalogs/") || id.starts_with("queries/") => None,
            None if !linked.contains(id.as_str()) => {
                Some("no page links here; link it from one, or from index.md".to_owned())
            }
            Some(_) if last.layer == Layer::Shipped && !linked.contains(id.as_str()) => {
                Some("index.md does not list it".to_owned())
            }
            _ => None,
        };
        findings
            .extend(orphaned.map(|message| Finding::new(Code::Orphan, &last.path, message).at(1)));

        let launched = merged
            .launch
            .map(|launch| format!("{:?} {:?} {:?}", launch.url, launch.command, launch.args));
        let origin = launched.or(merged
            .source_url
            .zip(merged.path)
            .map(|(url, path)| format!("{url} {path}")));
        let own: Option<&Page> =
            origin.and_then(|origin| origins.insert((last.kind, origin), last));
        if let Some(other) = own {
            // The page that someone added is the one to point at.
            let (first, second) = if other.source > last.source {
                (last, other)
            } else {
                (other, last)
            };
            let message = format!(
                "it has the same source as `{}`; keep one page, or override that one",
                first.id
            );
            findings.push(
                Finding::new(Code::Duplicate, &second.path, message)
                    .at(second.line_of("source_url")),
            );
        }
    }
    findings
}

struct Links<'a> {
    known: &'a BTreeSet<&'a str>,
    linked: BTreeSet<&'a str>,
    findings: Vec<Finding>,
}

impl Links<'_> {
    fn check(&mut self, target: &str, path: &str, line: impl Fn() -> u32) {
        let meanings = targets(target);
        let found: Vec<&str> = meanings
            .iter()
            .filter_map(|id| self.known.get(id.as_str()).copied())
            .collect();
        let is_reserved = ["index", "log", "purpose", "schema"]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(target));
        let fault = match found[..] {
            [] if !is_reserved => {
                let fix = text::did_you_mean(
                    meanings.first().map_or(target, String::as_str),
                    self.known.iter().copied(),
                    "create it, or remove the link",
                );
                Some((
                    Code::DeadLink,
                    format!("`{target}` names no page and no installed helper; {fix}"),
                ))
            }
            [_, _, ..] => Some((
                Code::AmbiguousLink,
                format!(
                    "`{target}` may mean {}; name one",
                    text::series(&found, "or")
                ),
            )),
            _ => None,
        };
        self.findings
            .extend(fault.map(|(code, message)| Finding::new(code, path, message).at(line())));
        self.linked.extend(found);
    }
}

/// Overrides that cannot take effect.
fn contradictions(pages: &[Page]) -> Vec<Finding> {
    let blocker = pages
        .iter()
        .position(|page| page.fields.never_load == Some(true));
    let is_broken = pages.iter().rev().find_map(|page| page.fields.status) == Some(Status::Broken);
    let mut findings = Vec::new();
    for (index, page) in pages.iter().enumerate() {
        let mut report = |key: &str, cause: String| {
            let message = format!("this `{key}` has no effect: {cause}; remove one of the two");
            findings
                .push(Finding::new(Code::Contradiction, &page.path, message).at(page.line_of(key)));
        };
        let blocked = |blocker: usize| match blocker == index {
            true => "`never_load` beats it".to_owned(),
            false => format!("`never_load` in {} beats it", pages[blocker].path),
        };
        match (page.fields.always_load, page.fields.never_load, blocker) {
            (Some(true), _, Some(blocker)) => report("always_load", blocked(blocker)),
            (Some(true), ..) if is_broken => report(
                "always_load",
                "a `broken` helper is never loaded".to_owned(),
            ),
            (_, Some(false), Some(blocker)) if blocker < index => {
                report("never_load", blocked(blocker))
            }
            _ => {}
        }
    }
    findings
}
