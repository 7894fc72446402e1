//! Checks every wiki that is in force.

use serde::Serialize;

use crate::catalog::{self, Wikis, library, wiki};
use crate::context::Context;
use crate::support::finding::{Finding, ordered};

#[derive(Serialize)]
pub struct LintReport {
    /// How many pages were checked. Imported ones are not.
    pub pages: usize,
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

pub fn lint(context: &Context) -> LintReport {
    let mut findings = Vec::new();
    let wikis = Wikis::open(context);
    let pages = wikis.read_loose_pages(&mut findings);
    let page_count = pages.len();

    // A person's page may link to an imported one, which is loaded only if it is asked for.
    let linked_ids: Vec<String> = pages
        .iter()
        .filter(|page| page.layer.is_by_hand())
        .flat_map(wiki::Page::written_targets)
        .flat_map(|target| wiki::targets(target))
        .collect();
    let wiki = wikis.merge(pages, &[], &linked_ids, &mut findings);

    let items = catalog::installed(context);
    let installed_ids = items.iter().flat_map(library::page_ids).collect();
    findings.extend(wiki::lint(&wiki, wikis.sources(), &installed_ids));

    let (errors, warnings) = ordered(findings)
        .into_iter()
        .partition(|finding| finding.code.is_error());
    LintReport {
        pages: page_count,
        errors,
        warnings,
    }
}
