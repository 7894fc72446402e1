//! Finds the helpers in a repository or a folder, however it is laid out.

use anyhow::Result;

use crate::helper::{Kind, MAIN_FILE};
use crate::source::Fetcher;
use crate::source::origin::Origin;
use crate::source::snapshot::Snapshot;

/// Folders in which a helper is test data or a blank form.
const SAMPLE_FOLDERS: [&str; 9] = [
    "fixtures",
    "__fixtures__",
    "testdata",
    "test",
    "tests",
    "__tests__",
    "template",
    "templates",
    "evals",
];
/// Folders in which any Markdown file is taken for a subagent.
const AGENT_FOLDERS: [&str; 3] = ["agents", "subagents", "categories"];
/// Folders in which publishers keep translations of their helpers.
const TRANSLATION_FOLDERS: [&str; 4] = ["docs", "i18n", "locales", "translations"];

/// A repository or a folder that has been fetched.
pub struct FetchedTree<'a> {
    pub origin: &'a Origin,
    pub snapshot: Snapshot<'a>,
    /// The folder of the snapshot that the origin names.
    pub folder: String,
}

impl<'a> FetchedTree<'a> {
    pub fn open(fetcher: Fetcher<'a>, origin: &'a Origin) -> Result<Self> {
        let (snapshot, folder) = fetcher.open(origin)?;
        Ok(Self {
            origin,
            snapshot,
            folder,
        })
    }
}

/// The skills' folders and the subagents' files below `folder`, the likeliest originals first.
pub fn helpers<'s>(snapshot: &'s Snapshot<'_>, folder: &str) -> Vec<(Kind, &'s str)> {
    let mut helpers: Vec<(Kind, &str)> = snapshot
        .paths(folder)
        .filter_map(|path| helper_of(snapshot, folder, path))
        .collect();
    helpers.sort_by_key(|&(_, path)| (is_likely_copy(path), path.matches('/').count(), path));
    helpers
}

/// The helper whose main file is `path`. Only the folders below `root` count as signs.
fn helper_of<'s>(snapshot: &Snapshot<'_>, root: &str, path: &'s str) -> Option<(Kind, &'s str)> {
    let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
    let below_root = parent.get(root.len()..).unwrap_or("");
    if is_sample(below_root) {
        return None;
    }
    if name == MAIN_FILE {
        return Some((Kind::Skill, parent));
    }
    let is_agent = (name.ends_with(".agent.md") || passes_through(below_root, &AGENT_FOLDERS))
        && name.ends_with(".md")
        && !name.eq_ignore_ascii_case("readme.md")
        && !is_part_of_skill(snapshot, path);
    is_agent.then_some((Kind::Agent, path))
}

fn is_part_of_skill(snapshot: &Snapshot<'_>, path: &str) -> bool {
    path.match_indices('/')
        .any(|(end, _)| snapshot.has(&join(&path[..end], MAIN_FILE)))
}

/// Whether `path` lies among test data or blank forms.
pub fn is_sample(path: &str) -> bool {
    passes_through(path, &SAMPLE_FOLDERS)
}

/// Publishers keep a copy for each host in hidden folders, and translations among their docs.
pub fn is_likely_copy(path: &str) -> bool {
    path.starts_with('.') || passes_through(path, &TRANSLATION_FOLDERS)
}

fn passes_through(path: &str, folders: &[&str]) -> bool {
    path.split('/').any(|part| folders.contains(&part))
}

/// Joins two parts of a snapshot's path, either of which may be empty.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || path.is_empty() {
        format!("{folder}{path}")
    } else {
        format!("{folder}/{path}")
    }
}
