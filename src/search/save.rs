//! Files a search's result in the repository's wiki.

use std::path::PathBuf;

use anyhow::Result;

use super::SearchResult;
use crate::catalog::Wikis;
use crate::catalog::curate::{self, index_page};
use crate::catalog::wiki::{Layer, Page};
use crate::context::Context;
use crate::source::vet;
use crate::support::{frontmatter, text};

const TITLE_CHARACTERS: usize = 300;
/// This much of the task goes into the file's name.
const FILE_NAME_BYTES: usize = 60;

/// Writes a page under `queries/`, and gives its path.
pub fn save_search(context: &Context, task: &str, results: &[SearchResult]) -> Result<PathBuf> {
    // The page may be committed, and a task may hold anything that the user pasted.
    let task = text::one_line(&text::printable(task));
    let title = vet::redact(&text::shorten(&task, TITLE_CHARACTERS));
    let today = context.today();
    let mut page = format!(
        "---\n{}\ncreated: {today}\n---\n\n# {}\n\n",
        frontmatter::line("title", &title.as_str().into()),
        index_page::prose(&title)
    );
    let pages = Wikis::open(context).loose_pages();
    for result in results {
        page += &row(result, &pages);
    }
    let stem = format!(
        "queries/{today}-{}",
        text::slug(text::prefix(&title, FILE_NAME_BYTES))
    );
    curate::save_file(context, "query", &stem, "md", &page)
}

fn row(result: &SearchResult, pages: &[Page]) -> String {
    let id = &result.listed.id;
    // A link to a page that only this user has would be dead for the team.
    let team_has_page = pages
        .iter()
        .any(|page| page.id == *id && page.layer != Layer::User);
    let name = if team_has_page {
        index_page::link(id)
    } else {
        format!("`{id}`")
    };
    let matched = index_page::prose(&result.matched.join(", "));
    format!("- {name} ({:.2}): matches {matched}\n", result.score)
}
