//! The lock files of the `skills` CLI and of `gh skill`. They are read, and never written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sha1::{Digest, Sha1};

use crate::source::origin::{Origin, Via};
use crate::source::package::{File, Package};
use crate::source::snapshot::Snapshot;
use crate::support::config_file::read_config;
use crate::support::env::Env;
use crate::support::finding::Finding;
use crate::support::tree::Node;
use crate::support::{disk, frontmatter, text};

/// How the `skills` CLI sorts ASCII punctuation: JavaScript's `localeCompare`.
const PUNCTUATION: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// Another installer's record of a skill.
#[derive(Clone)]
pub struct Foreign {
    pub installer: &'static str,
    pub origin: Origin,
    pub hash: String,
    pub installed_at: Option<String>,
    pub updated_at: Option<String>,
    is_autoskills: bool,
}

pub struct Locks {
    repo: PathBuf,
    project: BTreeMap<String, Foreign>,
    user: BTreeMap<String, Foreign>,
}

impl Locks {
    pub fn read(env: &Env, repo: &Path, findings: &mut Vec<Finding>) -> Self {
        let mut read = |paths: Vec<PathBuf>| {
            let locks = paths.iter().filter_map(|path| {
                read_config(path)
                    .map_err(|finding| findings.push(finding))
                    .ok()
            });
            let entries = |lock: Node| {
                lock.get("skills")
                    .entries()
                    .map(|(name, entry)| (text::slug(name), Foreign::of_entry(entry, env, repo)))
                    .collect::<Vec<_>>()
            };
            locks.flat_map(entries).collect()
        };
        let project = Some(repo.join("skills-lock.json")).filter(|path| !disk::escapes(repo, path));
        let user = [
            env.home().map(|home| home.join(".agents")),
            env.folder("XDG_STATE_HOME")
                .map(|state| state.join("skills")),
        ];
        let user = user
            .into_iter()
            .flatten()
            .map(|folder| folder.join(".skill-lock.json"))
            .collect();
        Self {
            repo: repo.to_owned(),
            project: read(Vec::from_iter(project)),
            user: read(user),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.project.is_empty() && self.user.is_empty()
    }

    pub fn get(&self, slug: &str, file: &Path) -> Option<&Foreign> {
        if file.starts_with(&self.repo) {
            &self.project
        } else {
            &self.user
        }
        .get(slug)
    }
}

impl Foreign {
    fn of_entry(entry: &Node, env: &Env, repo: &Path) -> Self {
        let field = |keys: &[&str]| {
            keys.iter()
                .find_map(|key| entry.get(key).text().filter(|value| !value.is_empty()))
        };
        let (kind, source) = (
            field(&["sourceType"]).unwrap_or(""),
            field(&["sourceUrl", "source"]).unwrap_or(""),
        );
        let parsed = match kind {
            "github" | "gitlab" => Origin::remote(source),
            "git" | "local" => Origin::parse(source, env, repo).ok(),
            _ => None,
        };
        let origin = parsed.and_then(|origin| {
            origin
                .narrowed(field(&["skillPath"]), field(&["pinnedRef", "ref"]))
                .ok()
        });
        Self {
            installer: if entry.get("pinnedRef").is_null() {
                "skills"
            } else {
                "gh skill"
            },
            origin: origin.unwrap_or_else(|| Origin {
                source: source.to_owned(),
                ..Origin::default()
            }),
            hash: field(&["skillFolderHash", "computedHash"])
                .unwrap_or("")
                .to_owned(),
            installed_at: field(&["installedAt"]).map(str::to_owned),
            updated_at: field(&["updatedAt"]).map(str::to_owned),
            is_autoskills: kind == "autoskills-registry",
        }
    }

    /// `gh skill` notes the source in the skill itself.
    pub fn of_skill(source: &str) -> Option<Self> {
        let keys = frontmatter::parse(source).keys;
        let field = |key: &str| keys.get("metadata").get(key).text();
        let origin =
            Origin::remote(field("github-repo")?).filter(|origin| origin.via == Via::Git)?;
        Some(Self {
            installer: "gh skill",
            origin: origin
                .narrowed(field("github-path"), field("github-ref"))
                .ok()?,
            hash: field("github-tree-sha").unwrap_or("").to_owned(),
            installed_at: None,
            updated_at: None,
            is_autoskills: false,
        })
    }

    /// True proves that there is no edit. False proves nothing, since these installers drop and rewrite files.
    pub fn matches(&self, package: &Package) -> bool {
        let mut files: Vec<(&str, &File)> = package
            .files()
            .iter()
            .map(|(name, file)| (name.as_str(), file))
            .collect();
        self.hash
            == match self.hash.len() {
                40 => text::hex(&tree_id(&files)),
                _ if self.is_autoskills => {
                    let mut lines: Vec<String> = files
                        .iter()
                        .map(|(name, file)| format!("{name}:{}", text::sha256(&file.bytes)))
                        .collect();
                    lines.sort();
                    text::sha256(lines.join("\n").as_bytes())
                }
                _ => {
                    files.sort_by_cached_key(|(name, _)| collation(name));
                    text::sha256(
                        &files
                            .iter()
                            .flat_map(|(name, file)| [name.as_bytes(), &file.bytes])
                            .collect::<Vec<_>>()
                            .concat(),
                    )
                }
            }
    }

    /// Whether the source still holds what was installed from it.
    pub fn is_current(&self, snapshot: &Snapshot<'_>, path: &str, package: &Package) -> bool {
        snapshot.tree_id(path).is_some_and(|id| id == self.hash) || self.matches(package)
    }
}

fn collation(name: &str) -> (Vec<u32>, Vec<bool>) {
    let weight = |c: char| {
        PUNCTUATION
            .find(c)
            .map_or(100 + u32::from(c.to_ascii_lowercase()), |place| {
                place as u32
            })
    };
    (
        name.chars().map(weight).collect(),
        name.chars().map(char::is_uppercase).collect(),
    )
}

/// git's id for a folder. `files` are in the order of their paths, which is git's order too.
fn tree_id(files: &[(&str, &File)]) -> Vec<u8> {
    let object = |kind: &str, bytes: &[u8]| {
        Sha1::new()
            .chain_update(format!("{kind} {}\0", bytes.len()))
            .chain_update(bytes)
            .finalize()
            .to_vec()
    };
    let first = |path: &'_ str| path.split('/').next().unwrap_or("").to_owned();
    let entry = |group: &[(&str, &File)]| {
        let inner: Vec<_> = group
            .iter()
            .filter_map(|(path, file)| Some((path.split_once('/')?.1, *file)))
            .collect();
        let (mode, id) = match group[0].1 {
            _ if !inner.is_empty() => ("40000", tree_id(&inner)),
            file => (
                if file.is_executable {
                    "100755"
                } else {
                    "100644"
                },
                object("blob", &file.bytes),
            ),
        };
        [format!("{mode} {}\0", first(group[0].0)).into_bytes(), id].concat()
    };
    object(
        "tree",
        &files
            .chunk_by(|a, b| first(a.0) == first(b.0))
            .flat_map(entry)
            .collect::<Vec<u8>>(),
    )
}
