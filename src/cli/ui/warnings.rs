//! Prints findings as warnings, each of them once.

use super::Ui;
use super::screen::{NOTICE, PLAIN, Screen};
use crate::support::finding::{Code, Finding};

const WARNINGS_SHOWN: usize = 10;

impl Ui {
    /// Prints the first few of `findings` that have not been shown yet, and counts the rest.
    pub fn warn(&self, findings: &[Finding]) {
        self.warn_of_first(WARNINGS_SHOWN, findings);
    }

    /// Prints all of `findings` that have not been shown yet, for a server, which has no `--json`.
    pub fn log_warnings(&self, findings: &[Finding]) {
        self.warn_of_first(findings.len(), findings);
    }

    fn warn_of_first(&self, limit: usize, findings: &[Finding]) {
        let mut unseen = Vec::new();
        for finding in findings {
            if self.warned.borrow_mut().insert(finding.clone()) {
                unseen.push(finding);
            }
        }
        let (shown, rest) = unseen.split_at(unseen.len().min(limit));
        self.tell(|screen| {
            for group in shown.chunk_by(|a, b| have_one_cause(a, b)) {
                self.draw_warning(screen, group);
            }
            if !rest.is_empty() {
                let count = format!("{} more; --json lists them all", rest.len());
                screen.line(&[(NOTICE, "warning: "), (PLAIN, &count)]);
            }
        });
    }

    /// Keeps findings from being printed as warnings, for a command that shows them in its own way.
    pub fn mark_shown(&self, findings: Vec<Finding>) {
        self.warned.borrow_mut().extend(findings);
    }

    /// Draws the first of `group` in full, and only the paths of the others.
    fn draw_warning(&self, screen: &mut Screen<'_>, group: &[&Finding]) {
        let Some((&first, others)) = group.split_first() else {
            return;
        };
        let located = Finding {
            path: self.paths.locate(&first.path),
            ..first.clone()
        };
        screen.line(&[(NOTICE, "warning: "), (PLAIN, &located.to_string())]);
        if !others.is_empty() {
            let paths: Vec<String> = others
                .iter()
                .map(|one| self.paths.locate(&one.path))
                .collect();
            screen.say(&format!("  the same for {}", paths.join(", ")));
        }
    }
}

/// A project that links to its dependencies' skills has a link for each skill and each host, and
/// all of them dangle in a fresh clone.
fn have_one_cause(a: &Finding, b: &Finding) -> bool {
    a.code == Code::DanglingLink && a.message == b.message
}
