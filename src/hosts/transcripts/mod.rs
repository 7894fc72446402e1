//! Streams the transcripts that hosts write. The hosts call their formats unstable, so what is not
//! understood is counted and passed over.

mod coverage;
mod stream;

use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use self::coverage::{Coverage, Skipped};
pub use super::adapter::transcripts::{Counted, Sighting};
use super::adapter::transcripts::{Line, LineReader, Observer};
use super::host::Host;
use crate::support::disk;
use crate::support::env::Env;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Every transcript on this machine, in order, each with its host.
pub fn files(env: &Env) -> Vec<(Host, PathBuf)> {
    let mut files = Vec::new();
    for host in Host::with_transcripts() {
        let project = host.project(env, Path::new(""));
        for folder in project.locate_all(&project.table.transcripts) {
            // The folder does not exist until the host has been used, so an error is passed over.
            let walk = disk::walk(&folder).build();
            for entry in walk.flatten() {
                if is_transcript(entry.path()) {
                    files.push((host, entry.into_path()));
                }
            }
        }
    }
    files.sort();
    files
}

fn is_transcript(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    if !name.to_string_lossy().contains(".jsonl") || !path.is_file() {
        return false;
    }
    // While a file is being compressed it is there twice, and only the plain one counts.
    let is_plain = path.extension().is_some_and(|ending| ending == "jsonl");
    is_plain || !path.with_extension("").exists()
}

/// Tells `observer` what one transcript shows, and gives how much of the file was understood.
pub fn read(host: Host, path: &Path, counted: &Counted, observer: &mut Observer<'_>) -> Coverage {
    let Some(transcripts) = host.adapter().transcripts() else {
        return Coverage::default();
    };
    let mut reader = transcripts.reader(counted);
    let mut coverage = Coverage {
        files: 1,
        ..Coverage::default()
    };
    let result = stream::read_lines(path, |line, length| {
        coverage.bytes += length as u64;
        match line {
            Some(line) => read_line(line, &mut *reader, &mut coverage, observer),
            None => coverage.skipped.oversized_lines += 1,
        }
    });
    if result.is_err() {
        coverage.skipped.unreadable_files += 1;
    }
    coverage
}

fn read_line(
    line: &[u8],
    reader: &mut dyn LineReader,
    coverage: &mut Coverage,
    observer: &mut Observer<'_>,
) {
    let line = line.trim_ascii();
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    let mut observe = |sighting: Sighting<'_>, time: Option<Timestamp>| {
        if let Some(time) = time {
            coverage.include(time);
        }
        observer(sighting, time);
    };
    let outcome = match line {
        [] => return,
        [b'{', .., b'}'] => reader.read(line, &mut observe),
        _ => Line::Damaged,
    };
    match outcome {
        Line::Message => {}
        Line::Other => coverage.skipped.other_records += 1,
        Line::Damaged => coverage.skipped.damaged_lines += 1,
    }
}
