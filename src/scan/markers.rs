//! Looks for the rules' markers: literal texts that prove a technology when certain files hold
//! them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::paths::depth;
use super::root::Root;
use crate::support::ids::TechId;
use crate::technology::Rule;

/// Of the files that match one marker's pattern, this many of the shallowest are read.
const FILES_PER_MARKER: usize = 20;

const COMMENT_SIGNS: [&str; 4] = ["#", "//", "<!--", ";"];

/// One marker of one rule.
#[derive(Clone, Copy)]
pub struct Marker<'a> {
    pub rule: &'a Rule,
    pub pattern: &'a str,
    pub text: &'a str,
}

/// A marker that a file holds.
pub struct Hit<'a, 'f> {
    pub marker: Marker<'a>,
    pub file: &'f str,
    pub line: u32,
}

/// What tells markers apart, and orders them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MarkerKey<'a> {
    technology: &'a TechId,
    pattern: &'a str,
    text: &'a str,
}

/// The files in which each marker could be.
#[derive(Default)]
pub struct MarkerSearch<'a, 'f> {
    candidates: BTreeMap<MarkerKey<'a>, (Marker<'a>, Vec<&'f str>)>,
}

impl<'a, 'f> MarkerSearch<'a, 'f> {
    /// Notes that `file` matches the pattern of `marker`.
    pub fn add(&mut self, marker: Marker<'a>, file: &'f str) {
        let key = MarkerKey {
            technology: &marker.rule.id,
            pattern: marker.pattern,
            text: marker.text,
        };
        let (_, files) = self.candidates.entry(key).or_insert((marker, Vec::new()));
        files.push(file);
    }

    /// Reads the files in parallel, each only once however many markers it could hold.
    pub fn run(self, root: &Root<'_>) -> Vec<Hit<'a, 'f>> {
        let mut by_file: BTreeMap<&str, Vec<Marker<'a>>> = BTreeMap::new();
        for (marker, mut files) in self.candidates.into_values() {
            files.sort_by_key(|file| depth(file));
            for file in files.into_iter().take(FILES_PER_MARKER) {
                by_file.entry(file).or_default().push(marker);
            }
        }
        by_file
            .into_par_iter()
            .flat_map_iter(|(file, markers)| search_file(root, file, &markers))
            .collect()
    }
}

fn search_file<'a, 'f>(root: &Root<'_>, file: &'f str, markers: &[Marker<'a>]) -> Vec<Hit<'a, 'f>> {
    // A marker's pattern may match any file, however large or odd, so one that cannot be read is
    // no fault. If it is a manifest too, its reader reports it.
    let Ok(source) = root.read_text(file) else {
        return Vec::new();
    };
    let mut hits = Vec::new();
    for &marker in markers {
        if let Some(line) = find_line(&source, marker.text) {
            hits.push(Hit { marker, file, line });
        }
    }
    hits
}

/// The first line, from 1, that holds `text` and is no comment. A comment does count if `text`
/// itself starts like one.
fn find_line(source: &str, text: &str) -> Option<u32> {
    // Most files lack the text, and one search of the whole is quicker than one for each line.
    if !source.contains(text) {
        return None;
    }
    let index = source
        .lines()
        .position(|line| line.contains(text) && (!is_comment(line) || is_comment(text)))?;
    Some(index as u32 + 1)
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    COMMENT_SIGNS.iter().any(|sign| line.starts_with(sign))
}
