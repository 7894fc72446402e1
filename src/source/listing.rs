//! The names and sizes of the files in a source, sorted so that a folder is one slice of them.

use std::collections::BTreeSet;

/// What tools leave in a folder, and is no part of a helper.
pub const IGNORED_NAMES: [&str; 5] = [".git", "node_modules", "__pycache__", ".DS_Store", ".venv"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum FileKind {
    #[default]
    Regular,
    Link,
    Submodule,
}

#[derive(Default)]
pub struct ListedFile {
    /// Relative to the root of the source, with `/`.
    pub path: String,
    /// It is 0 for a file in git, whose size is not known until it is downloaded.
    pub size: u64,
    pub is_executable: bool,
    pub kind: FileKind,
    /// Its id in git, or a submodule's commit. It is empty for a file from anywhere else.
    pub object_id: String,
}

/// Files in the order of their paths.
pub struct Listing(Vec<ListedFile>);

impl Listing {
    pub fn new(mut files: Vec<ListedFile>) -> Self {
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Self(files)
    }

    /// A listing of one plain file.
    pub fn of_file(name: &str, size: u64) -> Self {
        Self(vec![ListedFile {
            path: name.to_owned(),
            size,
            ..ListedFile::default()
        }])
    }

    pub fn remove(&mut self, paths: &BTreeSet<String>) {
        self.0.retain(|file| !paths.contains(&file.path));
    }

    pub fn retain(&mut self, mut is_wanted: impl FnMut(&str) -> bool) {
        self.0.retain(|file| is_wanted(&file.path));
    }

    pub fn file(&self, path: &str) -> Option<&ListedFile> {
        let index = self.0.binary_search_by(|file| file.path.as_str().cmp(path));
        Some(&self.0[index.ok()?])
    }

    /// The files at any depth below `folder`. The empty path is the root.
    pub fn below(&self, folder: &str) -> &[ListedFile] {
        if folder.is_empty() {
            return &self.0;
        }
        let prefix = format!("{folder}/");
        let start = self.0.partition_point(|file| file.path < prefix);
        let rest = &self.0[start..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    /// The file at `path`, or else the files below it.
    pub fn at(&self, path: &str) -> &[ListedFile] {
        match self.file(path) {
            Some(file) => std::slice::from_ref(file),
            None => self.below(path),
        }
    }
}
