//! Keeps `docs/technologies.md` equal to the rules. `UPDATE_DOCS=1 cargo test` rewrites it.

use std::collections::BTreeMap;

use super::{Rule, Technologies};
use crate::support::{reference, text};

const PROOFS_SHOWN: usize = 2;

fn page() -> String {
    let technologies = Technologies::shipped();
    let mut by_category: BTreeMap<_, Vec<&Rule>> = BTreeMap::new();
    for rule in technologies.all() {
        by_category.entry(rule.category).or_default().push(rule);
    }
    let mut page = format!(
        "# What is detected\n\nThese {} technologies, generated from [the rules](rules.md).\n\
         `kitroute why ID --json` lists all that would prove one.\n",
        technologies.all().len()
    );
    for (category, rules) in by_category {
        page += &format!("\n## {}\n\n", text::label(&category));
        page += "| Id | Name | Proved by, for example |\n|---|---|---|\n";
        page.extend(rules.into_iter().map(|rule| row(rule, &technologies)));
    }
    page
}

fn row(rule: &Rule, technologies: &Technologies) -> String {
    let mut proofs = rule.proofs();
    for member in technologies.all() {
        if member.stands_for.contains(&rule.id) {
            proofs.push(member.id.to_string());
        }
    }
    let proofs: Vec<String> = proofs
        .iter()
        .take(PROOFS_SHOWN)
        .map(|proof| format!("`{}`", proof.replace('|', "\\|")))
        .collect();
    format!(
        "| `{}` | {} | {} |\n",
        rule.id,
        rule.name,
        proofs.join(", ")
    )
}

#[test]
fn the_list_in_the_docs_is_current() {
    reference::assert_current("technologies.md", &page());
}
