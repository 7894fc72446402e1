//! Where pages come from: the binary itself, and folders.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::page::{self, Page};
use crate::support::cache::Cache;
use crate::support::disk::{self, Stamp};
use crate::support::finding::{Code, Finding};
use crate::technology::Technologies;

/// Each file of `wiki/` as it was when the binary was built, by its place in the wiki.
static SHIPPED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/wiki.rs"));

/// What the paths of shipped pages start with.
pub const SHIPPED_PREFIX: &str = "<shipped>/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Shipped,
    /// In a pack.
    Imported,
    User,
    Repository,
}

impl Layer {
    /// A person wrote its pages, about the helpers that they have.
    pub fn is_by_hand(self) -> bool {
        matches!(self, Self::User | Self::Repository)
    }
}

/// One wiki.
pub struct Source {
    pub layer: Layer,
    pub position: usize,
    pub folder: PathBuf,
    /// The canonical folder that no link may lead out of.
    pub confine_to: Option<PathBuf>,
}

pub fn shipped_file(path: &str) -> Option<&'static str> {
    let within = path.strip_prefix(SHIPPED_PREFIX)?;
    SHIPPED
        .iter()
        .find(|(name, _)| *name == within)
        .map(|(_, text)| *text)
}

type Parsed = (Option<Page>, Vec<Finding>);

impl Source {
    /// The shipped wiki, the user's, the configured ones and the repository's. `repo` is canonical.
    pub fn stack(users: Option<PathBuf>, configured: &[PathBuf], repo: &Path) -> Vec<Self> {
        let mut sources = vec![Self {
            layer: Layer::Shipped,
            position: 0,
            folder: SHIPPED_PREFIX.into(),
            confine_to: None,
        }];
        for folder in users
            .iter()
            .chain(configured)
            .cloned()
            .chain([repo.join(".kitroute/wiki")])
        {
            // A repository's config can name a folder too, so any other within it is the repository's word.
            let confine_to = (folder.starts_with(repo) && users.as_ref() != Some(&folder))
                .then(|| repo.to_owned());
            let layer = if confine_to.is_some() {
                Layer::Repository
            } else {
                Layer::User
            };
            if folder.exists() && sources.iter().all(|source| source.folder != folder) {
                sources.push(Self {
                    layer,
                    position: sources.len(),
                    folder,
                    confine_to,
                });
            }
        }
        sources
    }

    /// The path and text of `index.md`.
    pub fn index(&self) -> Option<(String, String)> {
        let path = self.folder.join("index.md");
        let is_outside = self
            .confine_to
            .as_ref()
            .is_some_and(|repo| disk::escapes(repo, &path));
        let path = path.to_string_lossy().into_owned();
        page::text_of(self.layer, &path)
            .filter(|_| !is_outside)
            .map(|text| (path, text))
    }

    pub fn pages(
        &self,
        cache: &Cache,
        technologies: &Technologies,
        findings: &mut Vec<Finding>,
    ) -> Vec<Page> {
        let parsed: Vec<Parsed> = match self.layer {
            Layer::Shipped => cache.constant("shipped-wiki", || {
                let pages = SHIPPED
                    .par_iter()
                    .filter(|(within, _)| page::is_page(within));
                pages
                    .map(|(within, text)| {
                        page::parse(
                            within,
                            &format!("{SHIPPED_PREFIX}{within}"),
                            text,
                            technologies,
                        )
                    })
                    .collect()
            }),
            _ => {
                let read = cache.files(
                    ("wiki", &self.folder),
                    || self.files(findings),
                    |path| self.read(path, technologies),
                );
                read.into_iter().map(|(_, parsed)| parsed).collect()
            }
        };
        let mut pages = Vec::with_capacity(parsed.len());
        for (page, faults) in parsed {
            findings.extend(faults);
            pages.extend(page.map(|page| Page {
                layer: self.layer,
                source: self.position,
                ..page
            }));
        }
        pages
    }

    fn read(&self, path: &Path, technologies: &Technologies) -> Parsed {
        let within = disk::relative(&self.folder, path).unwrap_or_default();
        match disk::read_text(path) {
            Ok(source) => page::parse(&within, &path.to_string_lossy(), &source, technologies),
            Err(error) => (None, vec![Finding::unreadable(path, &error)]),
        }
    }

    fn files(&self, findings: &mut Vec<Finding>) -> Vec<(PathBuf, Stamp)> {
        let leads_out = |path: &Path| {
            self.confine_to
                .as_ref()
                .is_some_and(|repo| disk::escapes(repo, path))
        };
        if leads_out(&self.folder) {
            findings.push(Finding::outside(&self.folder));
            return Vec::new();
        }
        let mut walk = WalkBuilder::new(&self.folder);
        walk.standard_filters(false)
            .hidden(true)
            .follow_links(self.confine_to.is_none())
            .sort_by_file_name(Ord::cmp);
        let mut files = Vec::new();
        for entry in walk.build() {
            match entry {
                Ok(entry) if entry.path_is_symlink() && leads_out(entry.path()) => {
                    findings.push(Finding::outside(entry.path()))
                }
                Ok(entry)
                    if disk::relative(&self.folder, entry.path())
                        .is_some_and(|within| page::is_page(&within)) =>
                {
                    match entry.path().metadata() {
                        Ok(metadata) => files.push((entry.into_path(), Stamp::of(&metadata))),
                        Err(error) => findings.push(Finding::unreadable(entry.path(), &error)),
                    }
                }
                Ok(entry)
                    if entry.path().extension().is_some_and(|ending| {
                        ["markdown", "txt", "yml", "yaml"]
                            .iter()
                            .any(|other| ending == *other)
                    }) =>
                {
                    let is_entity = entry.path().starts_with(self.folder.join("entities"));
                    findings.extend(is_entity.then(|| {
                        Finding::new(
                            Code::Misplaced,
                            entry.path(),
                            "not read: a page's name ends in .md",
                        )
                        .at(1)
                    }));
                }
                Ok(_) => {}
                Err(error) => findings.push(Finding::new(
                    Code::Unreadable,
                    &self.folder,
                    format!("partly read: {error}"),
                )),
            }
        }
        files
    }
}
