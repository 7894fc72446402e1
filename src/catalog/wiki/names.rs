//! The three ways to name a page: its id (`skill/x`), its place in a wiki
//! (`entities/skills/x.md`), and the target of a link to it (`skills/x`, or only `x`).

use std::path::Path;

use crate::helper::Kind;
use crate::support::text;

/// Folders of pages that describe no helper.
pub const NOTE_FOLDERS: [&str; 4] = ["concepts", "comparisons", "queries", "external-catalogs"];

/// Files at the top of every wiki. They have no id, but a link may name them.
pub const RESERVED_PAGES: [&str; 4] = ["index", "log", "purpose", "SCHEMA"];

/// Whether the file at this place in a wiki is one of its pages, or is meant to be.
pub fn is_page(place: &str) -> bool {
    let lowercase = place.to_lowercase();
    let Some(stem) = lowercase.strip_suffix(".md") else {
        return false;
    };
    stem != "readme" && !is_reserved(stem) && !place.starts_with("raw/")
}

/// Whether `name` is one of `RESERVED_PAGES`, in any case.
pub fn is_reserved(name: &str) -> bool {
    RESERVED_PAGES
        .iter()
        .any(|reserved| reserved.eq_ignore_ascii_case(name))
}

/// The folder that says what the page at `place` is: the first, or the one below `entities/`.
pub fn folder_of(place: &str) -> &str {
    let below = place.strip_prefix("entities/").unwrap_or(place);
    below.split_once('/').map_or(below, |(folder, _)| folder)
}

/// The type of helper that the page at `place` describes. None for a note.
pub fn kind_at(place: &str) -> Option<Kind> {
    if !place.starts_with("entities/") {
        return None;
    }
    let folder = folder_of(place);
    Kind::ALL.into_iter().find(|kind| kind.folder() == folder)
}

/// The id of the page at `place`. None if no page belongs in that folder.
pub fn id_at(place: &str) -> Option<String> {
    let stem = Path::new(place).file_stem().unwrap_or_default();
    let slug = slug(&stem.to_string_lossy());
    if let Some(kind) = kind_at(place) {
        return Some(kind.id(&slug).into());
    }
    let folder = folder_of(place);
    NOTE_FOLDERS
        .contains(&folder)
        .then(|| format!("{folder}/{slug}"))
}

/// Where the page for an id lies in a wiki. Windows allows no colon in a file's name.
pub fn place(id: &str) -> String {
    let (prefix, slug) = id.split_once('/').unwrap_or(("concepts", id));
    let stem = slug.replace(':', "-");
    match Kind::ALL.into_iter().find(|kind| kind.prefix() == prefix) {
        Some(kind) => format!("entities/{}/{stem}.md", kind.folder()),
        None => format!("{prefix}/{stem}.md"),
    }
}

/// The ids that a link or a `conflicts` item may mean. It may be written `skills/x`, `skill/x`,
/// `entities/skills/x.md` or `x`; the last may mean a page of any type.
pub fn targets(written: &str) -> Vec<String> {
    let path = written.split_once('#').map_or(written, |(path, _)| path);
    let path = path.trim().trim_end_matches(".md");
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let slug = slug(name);

    let mut ids = Vec::new();
    for kind in Kind::ALL {
        if may_be_in(folders, kind.prefix())
            || may_be_in(folders, kind.folder())
            || (kind == Kind::Mcp && folders == "mcp")
        {
            ids.push(kind.id(&slug).into());
        }
    }
    for folder in NOTE_FOLDERS {
        if may_be_in(folders, folder) {
            ids.push(format!("{folder}/{slug}"));
        }
    }
    ids
}

/// Whether a link whose path has these `folders` names `folder`, or names none at all.
fn may_be_in(folders: &str, folder: &str) -> bool {
    folders.is_empty() || folders.split('/').any(|named| named == folder)
}

/// A page's slug keeps the `:` of a plugin's helper and the `@` of a second copy.
fn slug(name: &str) -> String {
    let mut slug = String::new();
    for part in name.split_inclusive([':', '@']) {
        slug += &text::slug(part);
        if let Some(separator @ (':' | '@')) = part.chars().last() {
            slug.push(separator);
        }
    }
    slug
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_with_a_folder_means_one_page() {
        for (written, id) in [
            ("skills/x", "skill/x"),
            ("skill/My Skill#usage", "skill/my-skill"),
            ("entities/agents/x.md", "agent/x"),
            ("mcp/x", "mcp-server/x"),
            ("skill/plugin:x@user-codex", "skill/plugin:x@user-codex"),
            ("concepts/x", "concepts/x"),
        ] {
            assert_eq!(targets(written), [id], "{written}");
        }
    }

    #[test]
    fn an_id_and_its_place_give_each_other() {
        for id in ["skill/x", "mcp-server/x", "harness/x", "queries/x"] {
            assert_eq!(id_at(&place(id)).as_deref(), Some(id));
        }
    }
}
