//! Keeps `docs/technologies.md` equal to the rules. `UPDATE_DOCS=1 cargo test` rewrites it.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{Rule, Technologies};
use crate::support::text;

fn page() -> String {
    let technologies = Technologies::shipped();
    let mut by_category: BTreeMap<_, Vec<&Rule>> = BTreeMap::new();
    technologies
        .all()
        .iter()
        .for_each(|rule| by_category.entry(rule.category).or_default().push(rule));
    let mut page = format!(
        "# What is detected\n\nThese {} technologies, generated from [the rules](rules.md).\n\
         `kitroute why ID --json` lists all that would prove one.\n",
        technologies.all().len()
    );
    for (category, rules) in by_category {
        write!(
            page,
            "\n## {}\n\n| Id | Name | Proved by, for example |\n|---|---|---|\n",
            text::label(&category)
        )
        .unwrap();
        for rule in rules {
            let proofs: Vec<String> = rule
                .proofs()
                .iter()
                .take(2)
                .map(|proof| format!("`{}`", proof.replace('|', "\\|")))
                .collect();
            writeln!(
                page,
                "| `{}` | {} | {} |",
                rule.id,
                rule.name,
                proofs.join(", ")
            )
            .unwrap();
        }
    }
    page
}

#[test]
fn the_list_in_the_docs_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/technologies.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    let written = text::decode(std::fs::read(path).unwrap());
    assert!(
        written == page(),
        "the rules have changed; run `UPDATE_DOCS=1 cargo test`"
    );
}
