//! The lines by which instruction files and hooks tell a model to use a helper.

use std::path::Path;

use super::host::Host;
use crate::support::config_file::read_config;
use crate::support::disk;
use crate::support::env::Env;

/// A line with one of these tells the model what not to do.
const PROHIBITIONS: [&str; 4] = ["never ", "do not ", "don't ", "avoid "];

/// A line with one of these is about a helper.
const HELPER_WORDS: [&str; 4] = ["skill", "agent", "mcp", "server"];

pub struct InstructionLines(Vec<InstructionFile>);

struct InstructionFile {
    path: String,
    /// In lowercase, and without the prohibitions.
    lines: Vec<String>,
}

impl InstructionLines {
    pub fn read(host: Host, env: &Env, repo: &Path) -> Self {
        let project = host.project(env, repo);
        let mut paths = project.locate_all(&project.table.instructions);
        if let Some(transcripts) = host.adapter().transcripts() {
            paths.extend(transcripts.more_instructions(&project));
        }
        let mut files = Vec::new();
        for path in paths {
            let Ok(path) = disk::checked(repo, path) else {
                continue;
            };
            let lines = instructions_in(&path)
                .to_lowercase()
                .lines()
                .filter(|line| !contains_any(line, &PROHIBITIONS))
                .map(str::to_owned)
                .collect();
            files.push(InstructionFile {
                path: path.to_string_lossy().into_owned(),
                lines,
            });
        }
        Self(files)
    }

    /// The first file that tells the model to use the helper with this name.
    pub fn source(&self, name: &str) -> Option<&str> {
        if name.is_empty() {
            return None;
        }
        let name = name.to_lowercase();
        self.0
            .iter()
            .find(|file| file.lines.iter().any(|line| names_helper(line, &name)))
            .map(|file| file.path.as_str())
    }
}

/// A file's text or, of JSON settings, the commands and prompts of their hooks.
///
/// Most of these files do not exist, and one that cannot be read gives the model no instruction
/// either, so both count as empty.
fn instructions_in(file: &disk::ReadablePath) -> String {
    if file.extension().is_none_or(|extension| extension != "json") {
        return file.read_text().unwrap_or_default();
    }
    let settings = read_config(file).unwrap_or_default();
    let texts: Vec<&str> = ["command", "prompt"]
        .iter()
        .flat_map(|key| settings.get("hooks").find_all(key))
        .filter_map(|node| node.text())
        .collect();
    texts.join("\n")
}

/// A name that is an ordinary word needs more than a mention: a sign such as `/` before it, or a
/// word such as "skill" in the line.
fn names_helper(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(start, _)| {
        let before = &line[..start];
        let after = &line[start + name.len()..];
        if before.ends_with(is_name_character) || after.starts_with(is_name_character) {
            return false;
        }
        name.contains(['-', ':']) || ends_with_sign(before) || contains_any(line, &HELPER_WORDS)
    })
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '-'
}

/// Whether `text` ends in a sign by which a helper is called. The slash within a path is not one.
fn ends_with_sign(text: &str) -> bool {
    text.ends_with(['$', '@']) || text.ends_with(" /") || text.ends_with("`/") || text == "/"
}

fn contains_any(line: &str, words: &[&str]) -> bool {
    words.iter().any(|word| line.contains(word))
}
