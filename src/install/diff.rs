//! What replacing a helper would change, gain and risk.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::helper::launch::Launch;
use crate::helper::learned;
use crate::source::package::Package;
use crate::source::{secrets, vet};
use crate::support::{frontmatter, text};

/// After this long, a diff settles for a result that is right but not the shortest.
const DIFF_DEADLINE: Duration = Duration::from_secs(2);
const CONTEXT_LINES: usize = 2;
/// A text is said to grow if it gains half its size and this much more, so that a short one may
/// double without a remark.
const GROWTH_ALLOWANCE_BYTES: usize = 1000;
/// A message names at most this many edited files.
pub(super) const NAMED_EDITS: usize = 5;

/// A unified diff, with no secret in it.
pub fn diff(name: &str, old: &str, new: &str) -> String {
    let unified = TextDiff::configure()
        .timeout(DIFF_DEADLINE)
        .diff_lines(old, new)
        .unified_diff()
        .context_radius(CONTEXT_LINES)
        .header(&format!("a/{name}"), &format!("b/{name}"))
        .to_string();
    vet::redact(&unified)
}

/// The same for two ways to start a server.
pub(super) fn launches(old: &Launch, new: &Launch) -> String {
    let [old, new] = [old, new].map(|launch| Package::of_launch(&secrets::hide_in(launch)));
    diff(&new.main, &old.text(), &new.text())
}

/// The size of a change, as in "+2/-1 lines".
pub fn summary(old: &str, new: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_DEADLINE)
        .diff_lines(old, new);
    let mut added = 0;
    let mut removed = 0;
    for change in diff.iter_all_changes() {
        match change.tag() {
            ChangeTag::Insert => added += 1,
            ChangeTag::Delete => removed += 1,
            ChangeTag::Equal => {}
        }
    }
    format!("+{added}/-{removed} lines")
}

#[derive(Default, Serialize)]
pub struct UpdateReview {
    pub gained: Vec<String>,
    pub risked: Vec<String>,
    /// The files whose present text is someone's own work, and would be replaced.
    pub local_edits: Vec<String>,
    pub diff: String,
}

impl UpdateReview {
    pub(super) fn new(old: &Package, new: &Package, local_edits: Vec<String>) -> Self {
        let mut review = Self::default();
        review.compare_files(old, new);
        review.compare_instructions(
            &learned::without_entries(&old.text()),
            &learned::without_entries(&new.text()),
        );
        review.compare_concerns(old, new);
        if !local_edits.is_empty() {
            review.risked.push(format!(
                "your own work in {} is replaced",
                text::series(local_edits.iter().take(NAMED_EDITS), "and")
            ));
        }
        review.local_edits = local_edits;
        review
    }

    fn compare_files(&mut self, old: &Package, new: &Package) {
        for name in new.edits_since(&old.digests()) {
            self.diff += &match (text_of(old, &name), text_of(new, &name)) {
                // The learned entries that are here will be carried over, so they are left out. Any
                // that the source brings must be seen.
                (Some(old), Some(new)) => diff(&name, &learned::without_entries(&old), &new),
                _ => format!("The binary {name} differs\n"),
            };
            if !old.files().contains_key(&name) {
                self.gained.push(format!("the file {name}"));
            }
            if !new.files().contains_key(&name) {
                self.risked.push(format!("the file {name} goes"));
            }
        }
    }

    /// Compares the sections, the description and the size of two main files.
    fn compare_instructions(&mut self, old: &str, new: &str) {
        let old_headings = headings(old);
        let new_headings = headings(new);
        for title in new_headings.difference(&old_headings) {
            self.gained.push(format!("the section \"{title}\""));
        }
        for title in old_headings.difference(&new_headings) {
            self.risked.push(format!("the section \"{title}\" goes"));
        }
        if description(old) != description(new) {
            self.risked
                .push("its description changes, and with it when it fires".to_owned());
        }
        if new.len() > old.len() * 3 / 2 + GROWTH_ALLOWANCE_BYTES {
            self.risked.push(format!(
                "it grows from about {} to {} tokens",
                text::tokens(old),
                text::tokens(new)
            ));
        }
    }

    /// Compares the gate's rules that each version sets off.
    fn compare_concerns(&mut self, old: &Package, new: &Package) {
        let old_rules = vet::rules_of(&vet::inspect(old));
        let new_rules = vet::rules_of(&vet::inspect(new));
        for rule in old_rules.iter().filter(|rule| !new_rules.contains(rule)) {
            self.gained.push(format!("no more `{rule}`"));
        }
        for rule in new_rules.iter().filter(|rule| !old_rules.contains(rule)) {
            self.risked.push(format!("the gate now finds `{rule}`"));
        }
    }
}

/// Empty for a file that the package lacks, and None for a binary.
fn text_of(package: &Package, name: &str) -> Option<String> {
    match package.files().get(name) {
        Some(file) => file.text(),
        None => Some(String::new()),
    }
}

/// The titles of the sections, from the second level down.
fn headings(source: &str) -> BTreeSet<&str> {
    source
        .lines()
        .filter(|line| line.starts_with("##"))
        .map(|line| line.trim_matches(['#', ' ']))
        .collect()
}

fn description(source: &str) -> Option<String> {
    let keys = frontmatter::parse(source).keys;
    keys.get("description").text().map(text::one_line)
}
