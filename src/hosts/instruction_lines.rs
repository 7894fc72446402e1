//! The lines by which instruction files and hooks tell a model to use a helper.

use std::path::Path;

use super::{Host, locate};
use crate::support::config_file::read_config;
use crate::support::disk;
use crate::support::env::Env;

const CLAUDE: [&str; 7] = [
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "{claude}/CLAUDE.md",
    ".claude/settings.json",
    ".claude/settings.local.json",
    "{claude}/settings.json",
];
const CODEX: [&str; 5] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "{codex}/AGENTS.md",
    ".codex/hooks.json",
    "{codex}/hooks.json",
];

/// Each line in lowercase, with the file that it is in.
pub struct InstructionLines(Vec<(String, String)>);

impl InstructionLines {
    pub fn read(host: Host, env: &Env, repo: &Path) -> Self {
        let places: &[&str] = if host == Host::Codex { &CODEX } else { &CLAUDE };
        let mut files: Vec<_> = places
            .iter()
            .filter_map(|place| locate(env, repo, place))
            .collect();
        if host == Host::Claude {
            files.extend(
                [".claude/rules", "{claude}/rules"]
                    .iter()
                    .filter_map(|place| locate(env, repo, place))
                    .flat_map(|folder| disk::files_in(&folder, "md")),
            );
            files.extend(
                disk::read_text(&repo.join("CLAUDE.md"))
                    .is_ok_and(|text| text.contains("@AGENTS.md"))
                    .then(|| repo.join("AGENTS.md")),
            );
        }
        let mut lines = Vec::new();
        for file in files
            .iter()
            .filter(|file| !(file.starts_with(repo) && disk::escapes(repo, file)))
        {
            let text = if file.extension().is_some_and(|ending| ending == "json") {
                let config = read_config(file).unwrap_or_default();
                ["command", "prompt"]
                    .iter()
                    .flat_map(|key| config.get("hooks").find_all(key))
                    .filter_map(|node| node.text())
                    .collect::<Vec<_>>()
                    .join("\n")
            } else {
                disk::read_text(file).unwrap_or_default()
            };
            let is_order = |line: &&str| {
                !["never ", "do not ", "don't ", "avoid "]
                    .iter()
                    .any(|word| line.contains(word))
            };
            lines.extend(
                text.to_lowercase()
                    .lines()
                    .filter(is_order)
                    .map(|line| (line.to_owned(), file.to_string_lossy().into_owned())),
            );
        }
        Self(lines)
    }

    /// The file that names a helper as one. A name that is an ordinary word needs more than a mention.
    pub fn source(&self, name: &str) -> Option<&str> {
        let (name, is_part) = (name.to_lowercase(), |c: char| {
            c.is_alphanumeric() || c == '-'
        });
        let names_it = |line: &str| {
            line.match_indices(&name).any(|(at, _)| {
                let (before, after) = (&line[..at], &line[at + name.len()..]);
                let is_marked = before.ends_with(['$', '@'])
                    || before.ends_with(" /")
                    || before.ends_with("`/")
                    || before == "/";
                let is_called_one = ["skill", "agent", "mcp", "server"]
                    .iter()
                    .any(|word| line.contains(word));
                !before.ends_with(is_part)
                    && !after.starts_with(is_part)
                    && (name.contains(['-', ':']) || is_marked || is_called_one)
            })
        };
        self.0
            .iter()
            .find(|(line, _)| !name.is_empty() && names_it(line))
            .map(|(_, file)| file.as_str())
    }
}
