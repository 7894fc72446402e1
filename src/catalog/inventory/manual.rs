//! Finds the skills that a file beside the main one marks as only for a person to start.
//!
//! Such a file has a stamp and a cache entry of its own, since it can change by itself. A skill
//! without one costs a single failed look-up.

use std::path::{Path, PathBuf};

use crate::hosts::{self, ManualMark};
use crate::support::cache::{Cache, Stamped};
use crate::support::disk::{self, OpenFolder, Stamp};
use crate::support::finding::Finding;
use crate::support::tree;

/// A file beside a skill's main one, which may or may not set the mark.
pub struct MarkFile {
    mark: &'static ManualMark,
    path: PathBuf,
    stamp: Stamp,
}

/// A mark's file, with the position of its skill.
impl Stamped for (usize, &MarkFile) {
    fn path(&self) -> &Path {
        &self.1.path
    }

    fn stamp(&self) -> Stamp {
        self.1.stamp
    }
}

/// Call this right after stamping the skill's main file, while the system has `folder` at hand.
pub fn mark_files(folder: &Path, root: &OpenFolder<'_>) -> Vec<MarkFile> {
    let mut files = Vec::new();
    for mark in hosts::manual_marks() {
        let path = disk::join(folder, mark.file.as_ref());
        if let Some((stamp, _)) = root.stat(&path) {
            files.push(MarkFile { mark, path, stamp });
        }
    }
    files
}

/// The positions of the marked skills. `files` lie below `root`, and each has its skill's position.
pub fn marked(
    root: &Path,
    files: &[(usize, MarkFile)],
    cache: &Cache,
    findings: &mut Vec<Finding>,
) -> Vec<usize> {
    let mut positions = Vec::new();
    for mark in hosts::manual_marks() {
        let own = files.iter().filter(|(_, file)| file.mark.file == mark.file);
        let readings = cache.files(
            (root, &mark.file),
            || own.map(|(skill, file)| (*skill, file)).collect(),
            |path| Ok(is_set(path, &disk::followed(path).read_text()?, mark)),
        );
        for ((skill, _), reading) in readings {
            match reading {
                Ok(Ok(true)) => positions.push(skill),
                Ok(Ok(false)) => {}
                Ok(Err(finding)) => findings.push(finding),
                Err(finding) => findings.push(*finding),
            }
        }
    }
    positions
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
