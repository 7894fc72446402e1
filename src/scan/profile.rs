//! What a scan finds: the technologies that a repository uses, each with its evidence.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::declared::Declared;
use super::paths::enclosing_package;
use crate::config::role::Role;
use crate::support::finding::Finding;
use crate::support::ids::TechId;
use crate::support::text;
use crate::support::version::Range;
use crate::technology::{Category, Rule, Technologies, Tier};

/// The version of the profile's JSON form.
const SCHEMA: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Profile {
    pub(super) schema: u32,
    pub repo_path: String,
    /// A hash of the technologies' ids and major versions. The coding agents are left out, since
    /// `init` and `apply` write their files.
    pub profile_hash: String,
    /// A limit kept the scan from listing or reading every file.
    pub truncated: bool,
    /// The technologies that are claimed, most prominent first.
    pub technologies: Vec<Detection>,
    pub kinds: Vec<ProjectKind>,
    pub set_aside: Vec<SetAside>,
    pub warnings: Vec<Finding>,
    #[serde(skip)]
    pub traces: BTreeMap<TechId, Trace>,
    /// A hash of what each manifest declares, by its path. Only an impersonal scan fills it in.
    #[serde(skip)]
    pub manifests: BTreeMap<String, String>,
    /// The folders that hold a package's manifest. The root's is empty.
    #[serde(skip)]
    pub packages: BTreeSet<String>,
    /// The folders below the root that are the project's own, and may keep skills for themselves.
    #[serde(skip)]
    pub inner_folders: BTreeSet<String>,
    /// The direct dependencies that may ship skills.
    #[serde(skip)]
    pub dependencies: Vec<Declared>,
    /// The files that the scan listed.
    #[serde(skip)]
    pub files: Arc<Vec<String>>,
}

/// A kind of project that the repository is, or holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectKind {
    pub id: String,
    pub name: String,
    /// As in "React in web/package.json:5".
    pub evidence: String,
}

/// A technology that the scan claims the repository uses.
#[derive(Clone, Debug, Serialize)]
pub struct Detection {
    pub id: TechId,
    pub name: String,
    pub category: Category,
    pub confidence: f64,
    /// It is a core technology that the product ships with, and reaches a fair share of the source.
    pub primary: bool,
    /// Why it is only on the side of the project, if it is. Nothing is then suggested for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incidental: Option<String>,
    /// How much of the project it shapes, from 0 to 1.
    pub prominence: f64,
    /// The range that is declared nearest the root, or in the package being worked in.
    pub version: Option<String>,
    /// The folders of the packages that use it, with `.` for the root.
    pub packages: Vec<String>,
    /// The strongest piece is first, and there is always one.
    pub evidence: Vec<Evidence>,
    /// Every declared range, with the file that declares it.
    #[serde(skip)]
    pub versions: Vec<(String, String)>,
    /// As `versions`, but a range is there once for each file that declares it.
    #[serde(skip)]
    pub declarations: Vec<(String, String)>,
    /// How many of `versions`, from the first, hold where the user is working.
    #[serde(skip)]
    pub versions_at_hand: usize,
    #[serde(skip)]
    pub tier: Tier,
    #[serde(skip)]
    pub is_coding_agent: bool,
    /// The technologies whose helpers suit its users too.
    #[serde(skip)]
    pub stands_for: Vec<TechId>,
}

/// A place and a name. It has no field for a value, so a secret has nowhere to go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub kind: EvidenceKind,
    pub path: String,
    pub line: Option<u32>,
    pub detail: String,
}

/// The kinds of evidence, strongest first. Code compares them, so the order matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EvidenceKind {
    Forced,
    Dependency,
    File,
    ConfigKey,
    Import,
    Extension,
    Shebang,
    Implied,
    EnvKey,
    Hint,
}

/// A technology that is not claimed, though something points to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    /// Why it is not claimed.
    pub reason: String,
    pub evidence: Vec<Evidence>,
    /// The user has said that it is not used.
    pub denied: bool,
    /// It is a language with only a stray script or two, which keep none of its helpers on.
    pub is_stray: bool,
}

/// A folder whose files are not taken for the product's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SetAside {
    pub path: String,
    pub role: Role,
}

impl Profile {
    /// A profile of `technologies`, with nothing else to report yet.
    pub(super) fn new(root: &Path, technologies: Vec<Detection>) -> Self {
        let mut identities: Vec<String> = technologies
            .iter()
            .filter(|detection| !detection.is_coding_agent)
            .map(Detection::identity)
            .collect();
        identities.sort();
        Self {
            schema: SCHEMA,
            repo_path: root.to_string_lossy().into_owned(),
            profile_hash: text::sha256(identities.join("\n").as_bytes()),
            truncated: false,
            technologies,
            kinds: Vec::new(),
            set_aside: Vec::new(),
            warnings: Vec::new(),
            traces: BTreeMap::new(),
            manifests: BTreeMap::new(),
            packages: BTreeSet::new(),
            inner_folders: BTreeSet::new(),
            dependencies: Vec::new(),
            files: Arc::default(),
        }
    }

    /// The profile of the same repository with another stack.
    pub(super) fn with_stack(
        &self,
        technologies: Vec<Detection>,
        traces: BTreeMap<TechId, Trace>,
    ) -> Self {
        Self {
            truncated: self.truncated,
            kinds: self.kinds.clone(),
            traces,
            packages: self.packages.clone(),
            files: Arc::clone(&self.files),
            ..Self::new(Path::new(&self.repo_path), technologies)
        }
    }

    /// The folder of the nearest package at or above `path`, or else the root's, which is empty.
    pub(super) fn package_of(&self, path: &str) -> &str {
        enclosing_package(&self.packages, path).map_or("", String::as_str)
    }

    /// Whether it has several packages or languages, so that it matters where the work is.
    pub fn has_several_parts(&self, technologies: &Technologies) -> bool {
        let languages = self
            .technologies
            .iter()
            .filter_map(|detection| technologies.get(&detection.id))
            .filter(|rule| rule.is_stack_language());
        self.packages.len() > 1 || languages.count() > 1
    }

    /// The empty profile, for a request that comes from no repository.
    pub fn empty() -> Self {
        Self::new(Path::new(""), Vec::new())
    }

    /// The ids of the primary technologies, most prominent first.
    pub fn primaries(&self) -> Vec<&str> {
        self.technologies
            .iter()
            .filter(|detection| detection.primary)
            .map(|detection| detection.id.as_str())
            .collect()
    }

    pub fn get(&self, id: &str) -> Option<&Detection> {
        self.technologies
            .iter()
            .find(|detection| detection.id == id)
    }

    /// The most prominent technology that stands for `id`, as PostgreSQL does for SQL. None if the
    /// user has ruled `id` out.
    pub fn stand_in(&self, id: &str) -> Option<&Detection> {
        if self.traces.get(id).is_some_and(|trace| trace.denied) {
            return None;
        }
        self.technologies
            .iter()
            .find(|detection| detection.stands_for.iter().any(|family| family == id))
    }

    /// Whether the technology has a package for one of the repository's languages, or needs none.
    pub fn can_install(&self, rule: &Rule) -> bool {
        let mut languages = rule.languages().peekable();
        languages.peek().is_none() || languages.any(|language| self.get(language).is_some())
    }

    /// Whether the scan saw enough of a project for a missing technology to mean something.
    pub fn is_conclusive(&self) -> bool {
        !self.truncated
            && self
                .technologies
                .iter()
                .any(|detection| detection.tier != Tier::Tool)
    }
}

impl Detection {
    /// Whether the package in `folder` uses it. The root's folder is empty.
    pub(super) fn is_used_in(&self, folder: &str) -> bool {
        let shown = if folder.is_empty() { "." } else { folder };
        self.packages.iter().any(|package| package == shown)
    }

    /// The major versions that are declared, in rising order.
    pub fn majors(&self) -> Vec<u64> {
        let mut majors: Vec<u64> = self
            .versions
            .iter()
            .filter_map(|(range, _)| Some(Range::parse(range)?.major()))
            .collect();
        majors.sort_unstable();
        majors.dedup();
        majors
    }

    /// The ranges that a helper must meet: those of the package being worked in, else all.
    pub fn ranges(&self) -> &[(String, String)] {
        match self.versions.get(..self.versions_at_hand) {
            Some(at_hand) if !at_hand.is_empty() => at_hand,
            _ => &self.versions,
        }
    }

    /// What the profile's hash covers of this technology, as in `react@18@19`.
    fn identity(&self) -> String {
        let mut identity = self.id.to_string();
        for major in self.majors() {
            identity += &format!("@{major}");
        }
        identity
    }

    /// The name and the best evidence, as in "FastAPI in backend/pyproject.toml:7".
    pub fn summary(&self) -> String {
        match self.evidence.first() {
            Some(evidence) if evidence.kind == EvidenceKind::Forced => {
                format!("{} is forced in the config", self.name)
            }
            Some(evidence) => format!("{} in {evidence}", self.name),
            None => self.name.clone(),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.path),
            None => f.write_str(&self.path),
        }
    }
}
