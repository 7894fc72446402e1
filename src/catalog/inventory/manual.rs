//! Finds the skills that a file beside the main one marks as only for a person to start.
//!
//! Such a file has a stamp and a cache entry of its own, since it can change by itself. A skill
//! without one costs a single failed look-up.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::hosts::{self, ManualMark};
use crate::support::cache::{Cache, Stamped};
use crate::support::disk::{self, OpenFolder, Stamp};
use crate::support::finding::Finding;
use crate::support::tree;

struct MarkFile {
    /// The position of its skill among the main files.
    skill: usize,
    path: PathBuf,
    stamp: Stamp,
}

impl Stamped for MarkFile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn stamp(&self) -> Stamp {
        self.stamp
    }
}

/// The positions of the marked skills among `main_files`, which lie below `root`.
pub fn marked(
    root: &Path,
    main_files: &[&Path],
    cache: &Cache,
    findings: &mut Vec<Finding>,
) -> Vec<usize> {
    let mut positions = Vec::new();
    for mark in hosts::manual_marks() {
        let readings = cache.files(
            (root, &mark.file),
            || mark_files(root, main_files, mark),
            |path| Ok(is_set(path, &disk::followed(path).read_text()?, mark)),
        );
        for (file, reading) in readings {
            match reading {
                Ok(Ok(true)) => positions.push(file.skill),
                Ok(Ok(false)) => {}
                Ok(Err(finding)) => findings.push(finding),
                Err(finding) => findings.push(*finding),
            }
        }
    }
    positions
}

fn mark_files(root: &Path, main_files: &[&Path], mark: &ManualMark) -> Vec<MarkFile> {
    let open_root = OpenFolder::new(root);
    main_files
        .par_iter()
        .enumerate()
        .filter_map(|(skill, main_file)| {
            let path = main_file.with_file_name(&mark.file);
            let (stamp, _) = open_root.stat(&path)?;
            Some(MarkFile { skill, path, stamp })
        })
        .collect()
}

fn is_set(path: &Path, source: &str, mark: &ManualMark) -> Result<bool, Finding> {
    // Most such files hold only a title and an icon, and a fault in those is of no concern here.
    if !source.contains(&mark.key) {
        return Ok(false);
    }
    let keys = tree::yaml(source)
        .map_err(|error| error.finding(path, "a model may still be offered the skill"))?;
    let values = keys.find_all(&mark.key);
    Ok(values.iter().any(|value| value.flag() == Some(false)))
}
