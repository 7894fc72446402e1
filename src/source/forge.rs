//! Reads the address of a forge's page, as a browser shows it.

use percent_encoding::percent_decode_str;
use url::Url;

use super::address_parts::without_query;

/// Hosts that serve repositories, and never an index of skills.
const PUBLIC_FORGES: [&str; 5] = [
    "github.com",
    "gitlab.com",
    "bitbucket.org",
    "codeberg.org",
    "dev.azure.com",
];

/// In `https://host/owner/repo` split at slashes, the place of `owner`.
const FIRST_SEGMENT: usize = 3;

/// What stands between a repository and `ref/path`. A marker comes before any that it ends with.
const MARKERS: [&[&str]; 11] = [
    // GitLab
    &["-", "tree"],
    &["-", "blob"],
    &["-", "tags"],
    &["-", "commit"],
    // Gitea and Forgejo
    &["src", "branch"],
    &["src", "tag"],
    &["src", "commit"],
    // GitHub
    &["releases", "tag"],
    &["tree"],
    &["blob"],
    &["commit"],
];

/// Segments that mark the address of a file's own bytes on a forge.
const DOWNLOAD_SEGMENTS: [&str; 7] = [
    "archive",
    "download",
    "downloads",
    "files",
    "get",
    "raw",
    "uploads",
];

/// A place in a repository.
pub struct Page {
    pub repository: String,
    pub reference: Option<String>,
    pub path: String,
    /// Whether the ref may go on into `path`, since the address joins the two with a slash.
    pub is_ambiguous: bool,
}

/// None if the web address `written`, which has no fragment, is not that of a page.
pub fn page(written: &str) -> Option<Page> {
    // A page's query is for the browser, and must not end up in the path or the ref.
    let location = without_query(written).trim_end_matches('/');
    let segments: Vec<&str> = location.split('/').collect();
    if segments.iter().rev().nth(1) == Some(&"_git") {
        return azure_page(written, location);
    }
    let (start, end) = find_marker(&segments)?;
    let rest = decode(&segments[end..].join("/"));
    let (reference, path) = rest.split_once('/').unwrap_or((&rest, ""));
    Some(Page {
        repository: segments[..start].join("/"),
        reference: Some(reference.to_owned()),
        path: path.to_owned(),
        is_ambiguous: !path.is_empty(),
    })
}

/// Where the marker starts and ends among the segments of an address.
fn find_marker(segments: &[&str]) -> Option<(usize, usize)> {
    let after_name = FIRST_SEGMENT + 2;
    if segments.get(FIRST_SEGMENT - 1) == Some(&"bitbucket.org") {
        let is_page = matches!(segments.get(after_name..), Some(["src", _, ..]));
        return is_page.then_some((after_name, after_name + 1));
    }
    // A repository may itself be called `tree`, so a marker counts there only if none follows.
    for start in (after_name..segments.len()).chain([after_name - 1]) {
        let rest = segments.get(start..)?;
        for marker in MARKERS {
            if rest.starts_with(marker) && rest.len() > marker.len() {
                return Some((start, start + marker.len()));
            }
        }
    }
    None
}

/// Azure DevOps has the place in the query: `…/_git/repo?path=/x&version=GBmain`.
fn azure_page(written: &str, repository: &str) -> Option<Page> {
    let mut page = Page {
        repository: repository.to_owned(),
        reference: None,
        path: String::new(),
        is_ambiguous: false,
    };
    for (key, value) in Url::parse(written).ok()?.query_pairs() {
        match (&*key, value.split_at_checked(2)) {
            ("path", _) => page.path = value.to_string(),
            // A branch, a tag or a commit.
            ("version", Some(("GB" | "GT" | "GC", name))) => page.reference = Some(name.to_owned()),
            _ => {}
        }
    }
    Some(page)
}

/// Azure's address for cloning has the organisation as its login, which is no secret and not needed.
pub fn without_azure_login(written: &str) -> String {
    if let Some((login, path)) = written.split_once("@dev.azure.com/")
        && let Some(organisation) = login.strip_prefix("https://")
        && path.split('/').next() == Some(organisation)
    {
        return format!("https://dev.azure.com/{path}");
    }
    written.to_owned()
}

pub fn is_public(url: &Url) -> bool {
    url.host_str()
        .is_some_and(|host| PUBLIC_FORGES.contains(&host))
}

/// Whether `written` names a repository on a public forge, whatever it ends with. Many are called
/// `something.skill`.
pub fn is_repository(written: &str) -> bool {
    let mut segments = without_query(written).split('/').skip(FIRST_SEGMENT);
    Url::parse(written).is_ok_and(|url| is_public(&url))
        && !segments.any(|segment| DOWNLOAD_SEGMENTS.contains(&segment))
}

/// `text` without percent escapes.
pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
