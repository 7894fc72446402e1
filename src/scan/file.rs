//! Runs one reader over one file.

use std::cell::LazyCell;
use std::io;

use super::facts::{Facts, Usage};
use super::notebook_text::{self, Gap, line_in_file};
use super::paths::{join, parent};
use super::readers::{Purpose, Reader};
use super::root::Root;
use crate::support::finding::{Code, Finding};
use crate::support::text;

/// How far into a source file its imports are looked for.
const SOURCE_HEAD_BYTES: u64 = 4096;

/// How much of a script is read. Some languages name a package wherever they use it.
const SCRIPT_HEAD_BYTES: u64 = 32 << 10;

/// A file that has been read. In its facts, `at` is a line.
pub struct File {
    pub path: String,
    pub reader: Reader,
    pub facts: Facts,
    pub bytes: usize,
    pub fault: Option<Finding>,
}

impl File {
    pub fn read(root: &Root<'_>, path: String, reader: Reader) -> Self {
        let mut facts = Facts::default();
        facts.revise(reader.revision);
        let mut bytes = 0;
        let mut fault = None;
        match read_text(root, &path, reader.purpose) {
            Ok((source, gaps)) => {
                bytes = source.len();
                if let Err(mut error) = (reader.read)(&source, &mut facts) {
                    error.line = error
                        .line
                        .map(|line| line_in_file(line as usize, &gaps) as u32);
                    fault = Some(error.finding(&path, "the file was skipped"));
                }
                turn_offsets_into_lines(&mut facts, &source, &gaps);
            }
            Err(error) => fault = Some(Finding::unreadable(&path, &error)),
        }
        // The format of a sampled file was only a guess, so the file cannot be at fault.
        let is_guess = matches!(
            reader.purpose,
            Purpose::Document | Purpose::Source | Purpose::Script
        );
        if is_guess && facts.manifest_of.is_none() {
            fault = None;
        }
        Self {
            path,
            reader,
            facts,
            bytes,
            fault,
        }
    }

    /// The paths of the files that this one includes. An include that is not in the repository
    /// becomes the file's fault.
    pub fn locate_includes(&mut self, root: &Root<'_>) -> Vec<(String, Usage)> {
        let mut paths = Vec::new();
        for include in &self.facts.includes {
            if let Some(path) = join(parent(&self.path), &include.path)
                && root.read(&path, |file| Ok(file.exists())).unwrap_or(false)
            {
                paths.push((path, include.usage));
            } else {
                // The include is not quoted, since it may be an address with a password in it.
                let message = "what this line includes is not in the repository, and was left out";
                let finding = Finding::new(Code::Unreadable, &self.path, message);
                self.fault = Some(finding.at(include.at as u32));
            }
        }
        paths
    }

    pub fn declares_packages(&self) -> bool {
        match self.reader.purpose {
            Purpose::Package => true,
            Purpose::Config => !self.reader.space.is_empty(),
            Purpose::Document | Purpose::Source | Purpose::Script | Purpose::Notebook => false,
        }
    }
}

/// As much of a file's text as its purpose calls for, and the lines that were left out of it.
fn read_text(root: &Root<'_>, path: &str, purpose: Purpose) -> io::Result<(String, Vec<Gap>)> {
    root.read(path, |file| {
        let source = match purpose {
            Purpose::Notebook => return notebook_text::read(file),
            Purpose::Source => file.read_head(SOURCE_HEAD_BYTES)?,
            Purpose::Script => file.read_head(SCRIPT_HEAD_BYTES)?,
            Purpose::Package | Purpose::Config | Purpose::Document => file.read_text()?,
        };
        Ok((source, Vec::new()))
    })
}

fn turn_offsets_into_lines(facts: &mut Facts, source: &str, gaps: &[Gap]) {
    // Most sampled files yield no fact, so their lines are never counted.
    let line_starts = LazyCell::new(|| {
        text::lines_with_offsets(source)
            .map(|(start, _)| start)
            .collect::<Vec<_>>()
    });
    for at in facts.offsets() {
        *at = line_in_file(line_starts.partition_point(|&start| start <= *at), gaps);
    }
}
