//! Files a search's result in the repository's wiki.

use std::path::PathBuf;

use anyhow::Result;

use super::Found;
use crate::catalog::Wikis;
use crate::catalog::curate::{file, index_page};
use crate::catalog::listing::Listing;
use crate::catalog::wiki::Layer;
use crate::context::Context;
use crate::support::{frontmatter, text};

pub fn save_search(context: &Context, task: &str, listing: &Listing<Found>) -> Result<PathBuf> {
    let pages = Wikis::open(context).loose_pages();
    let task =
        crate::source::vet::redact(&text::shorten(&text::one_line(&text::printable(task)), 300));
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
        format!("created: {}", context.today()),
    ]
    .join("\n");
    let page = format!(
        "---\n{keys}\n---\n\n# {}\n\n{rows}",
        index_page::prose(&task)
    );
    file(
        context,
        "query",
        &format!(
            "queries/{}-{}",
            context.today(),
            text::slug(text::prefix(&task, 60))
        ),
        "md",
        &page,
    )
}
