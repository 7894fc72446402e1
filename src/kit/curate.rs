//! Looking after the wiki.

use serde::Serialize;

use super::{Kit, ordered};
use crate::finding::Finding;
use crate::library;
use crate::wiki::{self, Wiki};

#[derive(Serialize)]
pub struct LintReport {
    pub pages: usize,
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

impl Kit {
    pub fn lint(&self) -> LintReport {
        let mut findings = Vec::new();
        let sources = self.wiki_sources(&mut findings);
        let wiki = Wiki::load(&sources, &self.cache, &self.settings.technologies, &mut findings);
        // Faults in the helpers themselves are for `list` to report.
        let installed = self.installed(&mut Vec::new()).iter().flat_map(library::page_ids).collect();
        findings.extend(wiki::lint(&wiki, &sources, &installed));
        let (errors, warnings) = ordered(findings).into_iter().partition(|finding| finding.code.is_error());
        LintReport { pages: wiki.entries.values().map(Vec::len).sum(), errors, warnings }
    }
}
