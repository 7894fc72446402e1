//! The wikis that are in force, and the reading of each one's pages.

use std::io;
use std::path::{Path, PathBuf};

use ignore::DirEntry;
use rayon::prelude::*;

use super::layer::Layer;
use super::page::{self, Page};
use super::{names, reread, shipped};
use crate::support::cache::Cache;
use crate::support::disk::{self, CheckedPath, Refusal, Stamp};
use crate::support::finding::{Code, Finding};
use crate::technology::Technologies;

/// A file with one of these endings below `entities/` was probably meant as a page.
const MISTAKEN_EXTENSIONS: [&str; 4] = ["markdown", "txt", "yml", "yaml"];

/// One wiki: the shipped one, or a folder.
pub struct Source {
    pub layer: Layer,
    /// Which wiki it is, counting from the earliest.
    pub position: usize,
    pub folder: PathBuf,
    /// The canonical folder that no link may lead out of.
    pub confine_to: Option<PathBuf>,
}

type Parsed = (Option<Page>, Vec<Finding>);

impl Source {
    /// The wikis that exist, earliest first: the shipped one, the user's, the configured ones and
    /// the repository's. `repo` is canonical.
    pub fn stack(users: Option<PathBuf>, configured: &[PathBuf], repo: &Path) -> Vec<Self> {
        let mut folders = Vec::new();
        if let Some(users) = &users {
            folders.push(users.clone());
        }
        folders.extend_from_slice(configured);
        folders.push(repo.join(".kitroute/wiki"));

        let mut sources = vec![Self {
            layer: Layer::Shipped,
            position: 0,
            folder: shipped::PATH_PREFIX.into(),
            confine_to: None,
        }];
        for folder in folders {
            if !folder.exists() || sources.iter().any(|source| source.folder == folder) {
                continue;
            }
            // A repository's config can name folders too, so every folder within the repository
            // gets only the repository's rights. The user's own wiki is the exception.
            let (layer, confine_to) = if folder.starts_with(repo) && users.as_ref() != Some(&folder)
            {
                (Layer::Repository, Some(repo.to_owned()))
            } else {
                (Layer::User, None)
            };
            sources.push(Self {
                layer,
                position: sources.len(),
                folder,
                confine_to,
            });
        }
        sources
    }

    /// The path and the text of its `index.md`, if it has one.
    pub(super) fn index(&self) -> Option<(String, String)> {
        let path = self.folder.join("index.md");
        self.file(&path).ok()?;
        let path = path.to_string_lossy().into_owned();
        let text = reread::text_of(self.layer, &path)?;
        Some((path, text))
    }

    /// Its pages, in the order of their places. Those in packs are not among them.
    pub fn pages(
        &self,
        cache: &Cache,
        technologies: &Technologies,
        findings: &mut Vec<Finding>,
    ) -> Vec<Page> {
        let parsed: Vec<Parsed> = if self.layer == Layer::Shipped {
            cache.constant("shipped-wiki", || parse_shipped(technologies))
        } else {
            let files = cache.files(
                ("wiki", &self.folder),
                || self.page_files(findings),
                |path| self.parse_file(path, technologies),
            );
            files
                .into_iter()
                .map(|(_, parsed)| parsed.unwrap_or_else(|finding| (None, vec![*finding])))
                .collect()
        };
        let mut pages = Vec::with_capacity(parsed.len());
        for (page, page_findings) in parsed {
            findings.extend(page_findings);
            if let Some(mut page) = page {
                page.layer = self.layer;
                page.source = self.position;
                pages.push(page);
            }
        }
        pages
    }

    fn parse_file(&self, path: &Path, technologies: &Technologies) -> io::Result<Parsed> {
        let place = disk::relative(&self.folder, path).unwrap_or_default();
        let source = self.file(path)?.read_text()?;
        Ok(page::parse(
            &place,
            &path.to_string_lossy(),
            &source,
            technologies,
        ))
    }

    fn page_files(&self, findings: &mut Vec<Finding>) -> Vec<(PathBuf, Stamp)> {
        if let Err(refusal) = self.file(&self.folder) {
            findings.push(refusal.finding());
            return Vec::new();
        }
        let mut walk = disk::walk(&self.folder);
        walk.hidden(true)
            .follow_links(self.confine_to.is_none())
            .sort_by_file_name(Ord::cmp);
        let mut files = Vec::new();
        for entry in walk.build() {
            match entry {
                Ok(entry) => match self.stamp_if_page(&entry) {
                    Ok(Some(stamp)) => files.push((entry.into_path(), stamp)),
                    Ok(None) => {}
                    Err(finding) => findings.push(finding),
                },
                Err(error) => {
                    let message = format!("partly read: {error}");
                    findings.push(Finding::new(Code::Unreadable, &self.folder, message));
                }
            }
        }
        files
    }

    /// None for an entry that is no page and was not meant as one.
    fn stamp_if_page(&self, entry: &DirEntry) -> Result<Option<Stamp>, Finding> {
        let path = entry.path();
        if entry.path_is_symlink()
            && let Err(refusal) = self.file(path)
        {
            return Err(refusal.finding());
        }
        if disk::relative(&self.folder, path).is_some_and(|place| names::is_page(&place)) {
            return match path.metadata() {
                Ok(metadata) => Ok(Some(Stamp::of(&metadata))),
                Err(error) => Err(Finding::unreadable(path, &error)),
            };
        }
        if has_mistaken_extension(path) && path.starts_with(self.folder.join("entities")) {
            let message = "not read: a page's name ends in .md";
            return Err(Finding::new(Code::Misplaced, path, message).at(1));
        }
        Ok(None)
    }

    /// One of its files, unless that links out of the repository to which this wiki is confined.
    pub fn file(&self, path: &Path) -> Result<CheckedPath, Refusal> {
        match &self.confine_to {
            Some(repo) => disk::in_repo(repo, path),
            None => Ok(disk::trusted(path)),
        }
    }
}

fn parse_shipped(technologies: &Technologies) -> Vec<Parsed> {
    shipped::FILES
        .par_iter()
        .filter(|(place, _)| names::is_page(place))
        .map(|(place, text)| {
            let path = format!("{}{place}", shipped::PATH_PREFIX);
            page::parse(place, &path, text, technologies)
        })
        .collect()
}

fn has_mistaken_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| MISTAKEN_EXTENSIONS.iter().any(|other| extension == *other))
}
