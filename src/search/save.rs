//! Files a search's result in the repository's wiki.

use std::path::PathBuf;

use anyhow::Result;

use super::Found;
use crate::catalog::curate::index_page;
use crate::catalog::listing::Listing;
use crate::catalog::wiki::Layer;
use crate::context::Kit;
use crate::support::{frontmatter, text};

impl Kit {
    pub fn save_search(&self, task: &str, listing: &Listing<Found>) -> Result<PathBuf> {
        let pages = self.loose_pages(&mut Vec::new());
        let task = crate::source::vet::redact(&text::shorten(
            &text::one_line(&text::printable(task)),
            300,
        ));
        let row = |Found {
                       listed,
                       score,
                       matched,
                       ..
                   }: &Found| {
            // A link to what only this user has would be dead for the team.
            let is_teams = pages
                .iter()
                .any(|page| page.id == listed.id && page.layer != Layer::User);
            let name = if is_teams {
                index_page::link(&listed.id)
            } else {
                format!("`{}`", listed.id)
            };
            format!(
                "- {name} ({score:.2}): matches {}\n",
                index_page::prose(&matched.join(", "))
            )
        };
        let rows: String = listing.results.iter().map(row).collect();
        let keys = [
            frontmatter::line("title", &task.as_str().into()),
            format!("created: {}", self.today()),
        ]
        .join("\n");
        let page = format!(
            "---\n{keys}\n---\n\n# {}\n\n{rows}",
            index_page::prose(&task)
        );
        self.file(
            "query",
            &format!(
                "queries/{}-{}",
                self.today(),
                text::slug(text::prefix(&task, 60))
            ),
            "md",
            &page,
        )
    }
}
