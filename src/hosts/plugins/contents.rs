//! What a plugin holds: its usual folders, and what its manifest and its marketplace declare.

use std::path::{Path, PathBuf};

use super::unknown;
use crate::helper::MAIN_FILE;
use crate::hosts::adapter::plugins::{PluginFolder, source_folder};
use crate::hosts::table::PluginFormat;
use crate::support::config_file::read_config;
use crate::support::finding::Finding;
use crate::support::text;
use crate::support::tree::Node;

/// The key for servers, in a plugin's config, its manifest and its marketplace's entry alike.
pub const SERVERS_KEY: &str = "mcpServers";
const LANGUAGE_SERVERS_KEY: &str = "lspServers";

/// The keys by which a manifest declares parts, each with the place that holds them otherwise.
const USUAL_PLACES: [(&str, &str); 5] = [
    ("skills", "skills"),
    ("commands", "commands"),
    ("agents", "agents"),
    (SERVERS_KEY, ".mcp.json"),
    (LANGUAGE_SERVERS_KEY, ".lsp.json"),
];

#[derive(Debug, Default)]
pub struct Contents {
    pub description: String,
    /// The folders and files that hold its helpers.
    pub parts: Vec<(PathBuf, Part)>,
    pub language_servers: Vec<LanguageServer>,
    /// The names of what else it has, such as `hooks` or `bin`. kitroute cannot judge these.
    pub unknown: Vec<String>,
}

/// What one folder or file of a plugin holds.
#[derive(Debug)]
pub enum Part {
    Skills,
    Commands,
    Agents,
    Servers,
    /// Servers that the manifest or the marketplace defines itself, by their names.
    DeclaredServers(Node),
}

#[derive(Debug)]
pub struct LanguageServer {
    pub name: String,
    /// The extensions of the files that it is for, without their dots.
    pub extensions: Vec<String>,
}

impl Contents {
    pub(super) fn read(
        plugin: &PluginFolder,
        format: &PluginFormat,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let mut reader = Reader {
            folder: &plugin.path,
            contents: Self::default(),
            findings,
        };
        let mut manifests = format.manifests.iter().map(|name| plugin.path.join(name));
        let manifest_file = manifests.find(|file| file.exists());
        let manifest = match &manifest_file {
            Some(file) => reader.read_file(file),
            None => Node::default(),
        };

        for (key, place) in USUAL_PLACES {
            if format.parts.iter().any(|part| part == place)
                && !is_replaced(key, &manifest, &plugin.entry, format)
                && plugin.path.join(place).exists()
            {
                reader.add_path(key, plugin.path.join(place));
            }
            let file = manifest_file.as_ref().unwrap_or(&plugin.path);
            reader.add_declared(key, manifest.get(key), file);
            reader.add_declared(key, plugin.entry.get(key), &plugin.path);
        }
        reader.add_own_skill(plugin.is_among_skills);

        let mut contents = reader.contents;
        let description = [&manifest, &plugin.entry]
            .into_iter()
            .find_map(|keys| keys.get("description").text());
        contents.description = text::one_line(description.unwrap_or(""));
        contents.add_unknown(plugin, &manifest, format);
        contents
    }

    fn add_unknown(&mut self, plugin: &PluginFolder, manifest: &Node, format: &PluginFormat) {
        for keys in [manifest, &plugin.entry] {
            let part_keys = USUAL_PLACES.map(|(key, _)| key);
            self.unknown.extend(unknown::keys(keys, &part_keys));
        }
        let mut known: Vec<PathBuf> = self.parts.iter().map(|(path, _)| path.clone()).collect();
        for place in format.parts.iter().chain(&format.manifests) {
            known.push(plugin.path.join(place));
        }
        if known.contains(&plugin.path) {
            known.push(plugin.path.join(MAIN_FILE));
        }
        self.unknown.extend(unknown::files(&plugin.path, &known));
        self.unknown.sort();
        self.unknown.dedup();
    }
}

/// Whether what is declared under `key` takes the place of the usual folder.
fn is_replaced(key: &str, manifest: &Node, entry: &Node, format: &PluginFormat) -> bool {
    if format
        .replacing_keys
        .iter()
        .any(|replacing| replacing == key)
    {
        return manifest.has(key) || entry.has(key);
    }
    // Plugins that are all made from a marketplace's root have the same files, and differ only in
    // the skills that their entries name.
    let is_whole_marketplace = !entry.has("source") || source_folder(entry).as_deref() == Some("");
    key == "skills" && entry.has(key) && is_whole_marketplace
}

struct Reader<'a> {
    folder: &'a Path,
    contents: Contents,
    findings: &'a mut Vec<Finding>,
}

impl Reader<'_> {
    /// A file that cannot be read may declare anything, so it counts as unknown.
    fn read_file(&mut self, file: &Path) -> Node {
        read_config(file).unwrap_or_else(|finding| {
            self.findings.push(finding);
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            self.contents.unknown.push(name.into_owned());
            Node::default()
        })
    }

    /// Adds the `value` of `key` in `file`: a path, a table of definitions, or a list of those.
    fn add_declared(&mut self, key: &str, value: &Node, file: &Path) {
        if value.is_map() {
            self.add_definitions(key, value, file);
        }
        for item in value.items() {
            match item.text() {
                Some(written) => self.add_written_path(key, written),
                None => self.add_definitions(key, item, file),
            }
        }
    }

    fn add_definitions(&mut self, key: &str, table: &Node, file: &Path) {
        match key {
            SERVERS_KEY => {
                let servers = Part::DeclaredServers(table.clone());
                self.contents.parts.push((file.to_owned(), servers));
            }
            LANGUAGE_SERVERS_KEY => self.add_language_servers(table),
            _ => {
                for (name, definition) in table.entries() {
                    match definition.get("source").text() {
                        Some(written) => self.add_written_path(key, written),
                        None => self.contents.unknown.push(name.to_owned()),
                    }
                }
            }
        }
    }

    /// A path that leads out of the plugin is not followed.
    fn add_written_path(&mut self, key: &str, written: &str) {
        match text::join_path("", written) {
            Some(path) if path.is_empty() => self.add_path(key, self.folder.to_owned()),
            Some(path) => self.add_path(key, self.folder.join(path)),
            None => self.contents.unknown.push(key.to_owned()),
        }
    }

    fn add_path(&mut self, key: &str, path: PathBuf) {
        let part = match key {
            "skills" => Part::Skills,
            "commands" => Part::Commands,
            "agents" => Part::Agents,
            SERVERS_KEY => Part::Servers,
            _ => {
                let table = self.read_file(&path);
                return self.add_language_servers(&table);
            }
        };
        self.contents.parts.push((path, part));
    }

    fn add_language_servers(&mut self, table: &Node) {
        // A file may repeat the manifest's key around its servers.
        if table.has(LANGUAGE_SERVERS_KEY) {
            return self.add_language_servers(table.get(LANGUAGE_SERVERS_KEY));
        }
        for (name, server) in table.entries() {
            let extensions = server.get("extensionToLanguage").entries();
            self.contents.language_servers.push(LanguageServer {
                name: name.to_owned(),
                extensions: extensions
                    .map(|(extension, _)| extension.trim_start_matches('.').to_owned())
                    .collect(),
            });
        }
    }

    /// A `SKILL.md` at the plugin's root is its one skill if it has no others. Among the host's
    /// skills it is one in any case.
    fn add_own_skill(&mut self, is_among_skills: bool) {
        let mut parts = self.contents.parts.iter();
        let has_skills = parts.any(|(_, part)| matches!(part, Part::Skills));
        if (is_among_skills || !has_skills) && self.folder.join(MAIN_FILE).is_file() {
            self.add_path("skills", self.folder.to_owned());
        }
    }
}
