//! Dockerfiles and Containerfiles.

use std::collections::{HashMap, HashSet};

use super::image;
use crate::scan::facts::Facts;
use crate::scan::readers::syntax::{after_last, refuse_conflict};
use crate::support::text;
use crate::support::tree::SyntaxError;

/// `Dockerfile`, `Dockerfile.dev`, `api.dockerfile` or `Containerfile`. The ignore file and the
/// notes that lie beside one, `Dockerfile.dockerignore` and `Dockerfile.md`, do not count.
pub fn is_file_name(name: &str) -> bool {
    // Nearly every file of a repository is asked about, so short names are turned away at once.
    if name.len() < "Dockerfile".len() {
        return false;
    }
    let last_part = after_last(name, '.');
    let is_named = name.starts_with("Dockerfile")
        || last_part.eq_ignore_ascii_case("dockerfile")
        || last_part == "Containerfile";
    is_named && !is_companion(name)
}

/// `Containerfile.dev` or `Containerfile-dev`.
pub fn is_variant_name(name: &str) -> bool {
    name.starts_with("Containerfile") && !is_companion(name)
}

fn is_companion(name: &str) -> bool {
    name.ends_with("ignore") || name.ends_with(".md")
}

/// `FROM node:${VERSION} AS build` and `COPY --from=golang:1.23 …`, with the defaults that
/// `ARG VERSION=22` sets. The name of an earlier stage is not an image.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    let mut arguments = HashMap::new();
    let mut stages = HashSet::new();
    for (at, instruction) in instructions(source) {
        let mut words = instruction.split_whitespace().filter(|word| *word != "\\");
        let reference = match words.next().map(str::to_ascii_uppercase).as_deref() {
            Some("ARG") => {
                if let Some((name, default)) = words.next().and_then(|word| word.split_once('=')) {
                    arguments.insert(name, default.trim_matches(['"', '\'']));
                }
                continue;
            }
            Some("FROM") => words.find(|word| !word.starts_with("--")),
            Some("COPY") => words.find_map(|word| word.strip_prefix("--from=")),
            _ => continue,
        };
        if let Some(reference) = reference
            && !stages.contains(reference)
            && let Some(fact) = image::parse(&image::expand_variables(reference, &arguments), at)
        {
            out.add(fact);
        }
        if words
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case("as"))
            && let Some(stage) = words.next()
        {
            stages.insert(stage);
        }
    }
    Ok(())
}

/// Each instruction with its offset. It has the lines that `\` joins to it, but not the body of its
/// here-document.
fn instructions(source: &str) -> Vec<(usize, &str)> {
    let mut instructions = Vec::new();
    let mut unfinished_start = None;
    let mut open_heredoc = None;
    for (at, line) in text::lines_with_offsets(source) {
        if line.trim_start().starts_with('#') {
            continue;
        }
        if let Some(marker) = open_heredoc {
            if line.trim() == marker {
                open_heredoc = None;
            }
            continue;
        }
        let start = unfinished_start.take().unwrap_or(at);
        if line.trim_end().ends_with('\\') {
            unfinished_start = Some(start);
            continue;
        }
        let instruction = &source[start..at + line.len()];
        open_heredoc = heredoc_marker(instruction);
        instructions.push((start, instruction));
    }
    instructions
}

/// `EOF` of `RUN <<EOF` or `RUN <<-"EOF"`. A shift such as `1 << 4` has no marker.
fn heredoc_marker(instruction: &str) -> Option<&str> {
    let (_, rest) = instruction.split_once("<<")?;
    let marker = rest
        .split_whitespace()
        .next()?
        .trim_matches(['-', '"', '\'']);
    marker.starts_with(char::is_alphabetic).then_some(marker)
}
