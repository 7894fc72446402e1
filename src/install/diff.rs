//! What replacing a helper would change, gain and risk.

use std::collections::BTreeSet;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::helper::learned;
use crate::source::package::Package;
use crate::source::vet;
use crate::support::{frontmatter, text};

const DIFF_DEADLINE: std::time::Duration = std::time::Duration::from_secs(2);

#[derive(Serialize)]
pub struct UpdateReview {
    pub gained: Vec<String>,
    pub risked: Vec<String>,
    /// The files whose present text is someone's own work, and would be replaced.
    pub local_edits: Vec<String>,
    pub diff: String,
}

/// A unified diff, with no secret in it.
pub fn diff(name: &str, old: &str, new: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_DEADLINE)
        .diff_lines(old, new);
    vet::redact(
        &diff
            .unified_diff()
            .context_radius(2)
            .header(&format!("a/{name}"), &format!("b/{name}"))
            .to_string(),
    )
}

/// "+2/-1 lines".
pub fn summary(old: &str, new: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(DIFF_DEADLINE)
        .diff_lines(old, new);
    let count = |tag| {
        diff.iter_all_changes()
            .filter(|change| change.tag() == tag)
            .count()
    };
    format!(
        "+{}/-{} lines",
        count(ChangeTag::Insert),
        count(ChangeTag::Delete)
    )
}

impl UpdateReview {
    pub fn new(old: &Package, new: &Package, local_edits: Vec<String>) -> Self {
        let (mut gained, mut risked, mut whole) = (Vec::new(), Vec::new(), String::new());
        for name in new.edits_since(&old.digests()) {
            let text = |package: &Package| {
                package
                    .files()
                    .get(&name)
                    .map_or(Some(String::new()), |file| file.text())
            };
            // The entries that are here will be carried over. Any that the source brings must be seen.
            let before = text(old).map(|text| learned::without(&text).into_owned());
            whole += &before.zip(text(new)).map_or_else(
                || format!("The binary {name} differs\n"),
                |(old, new)| diff(&name, &old, &new),
            );
            gained.extend((!old.files().contains_key(&name)).then(|| format!("the file {name}")));
            risked.extend(
                (!new.files().contains_key(&name)).then(|| format!("the file {name} goes")),
            );
        }

        let [before, after] =
            [old, new].map(|package| learned::without(&package.text()).into_owned());
        let headings = |source: &str| -> BTreeSet<String> {
            source
                .lines()
                .filter(|line| line.starts_with("##"))
                .map(|line| line.trim_matches(['#', ' ']).to_owned())
                .collect()
        };
        gained.extend(
            headings(&after)
                .difference(&headings(&before))
                .map(|title| format!("the section \"{title}\"")),
        );
        risked.extend(
            headings(&before)
                .difference(&headings(&after))
                .map(|title| format!("the section \"{title}\" goes")),
        );
        let description = |source: &str| {
            frontmatter::parse(source)
                .keys
                .get("description")
                .text()
                .map(text::one_line)
        };
        if description(&before) != description(&after) {
            risked.push("its description changes, and with it when it fires".to_owned());
        }
        if after.len() > before.len() * 3 / 2 + 1000 {
            risked.push(format!(
                "it grows from about {} to {} tokens",
                text::tokens(&before),
                text::tokens(&after)
            ));
        }
        let [had, has] = [old, new].map(|package| vet::rules_of(&vet::inspect(package)));
        gained.extend(
            had.iter()
                .filter(|rule| !has.contains(rule))
                .map(|rule| format!("no more `{rule}`")),
        );
        risked.extend(
            has.iter()
                .filter(|rule| !had.contains(rule))
                .map(|rule| format!("the gate now finds `{rule}`")),
        );
        if !local_edits.is_empty() {
            risked.push(format!(
                "your own work in {} is replaced",
                text::series(local_edits.iter().take(5), "and")
            ));
        }
        Self {
            gained,
            risked,
            local_edits,
            diff: whole,
        }
    }
}
