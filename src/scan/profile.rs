//! What a scan finds.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::config::role::Role;
use crate::support::finding::Finding;
use crate::support::ids::TechId;
use crate::support::text;
use crate::support::version::Range;
use crate::technology::{Category, Rule, Tier};

#[derive(Debug, Serialize)]
pub struct Profile {
    schema: u32,
    pub repo_path: String,
    pub profile_hash: String,
    pub truncated: bool,
    /// Most prominent first.
    pub technologies: Vec<Detection>,
    pub set_aside: Vec<SetAside>,
    pub warnings: Vec<Finding>,
    #[serde(skip)]
    pub traces: BTreeMap<String, Trace>,
    /// A hash of what each manifest declares. Only an impersonal scan fills it in.
    #[serde(skip)]
    pub manifests: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Detection {
    pub id: TechId,
    pub name: String,
    pub category: Category,
    pub confidence: f64,
    pub primary: bool,
    /// How much of the project it shapes, from 0 to 1.
    pub prominence: f64,
    /// The range that is declared nearest the root, or in the package being worked in.
    pub version: Option<String>,
    pub packages: Vec<String>,
    /// Strongest first, and never empty.
    pub evidence: Vec<Evidence>,
    /// Every declared range, with the file that declares it.
    #[serde(skip)]
    pub versions: Vec<(String, String)>,
    /// How many of `versions`, from the first, hold where the user is working.
    #[serde(skip)]
    pub versions_at_hand: usize,
    #[serde(skip)]
    pub tier: Tier,
}

/// A place and a name. It has no field for a value, so a secret has nowhere to go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Evidence {
    pub kind: EvidenceKind,
    pub path: String,
    pub line: Option<u32>,
    pub detail: String,
}

/// Strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    pub reason: String,
    pub evidence: Vec<Evidence>,
    /// The user has said that it is not used.
    pub denied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SetAside {
    pub path: String,
    pub role: Role,
}

impl Profile {
    pub(super) fn new(
        root: &Path,
        technologies: Vec<Detection>,
        traces: BTreeMap<String, Trace>,
        set_aside: Vec<SetAside>,
        truncated: bool,
        warnings: Vec<Finding>,
    ) -> Self {
        let mut lines: Vec<String> = technologies.iter().map(Detection::identity).collect();
        lines.sort();
        let (repo_path, profile_hash) = (
            root.to_string_lossy().into_owned(),
            text::sha256(lines.join("\n").as_bytes()),
        );
        Self {
            schema: 1,
            repo_path,
            profile_hash,
            truncated,
            technologies,
            set_aside,
            warnings,
            traces,
            manifests: BTreeMap::new(),
        }
    }

    /// For a request that comes from no repository.
    pub fn none() -> Self {
        Self::new(
            Path::new(""),
            Vec::new(),
            BTreeMap::new(),
            Vec::new(),
            false,
            Vec::new(),
        )
    }

    pub fn primaries(&self) -> Vec<&str> {
        self.technologies
            .iter()
            .filter(|found| found.primary)
            .map(|found| found.id.as_str())
            .collect()
    }

    pub fn get(&self, id: &str) -> Option<&Detection> {
        self.technologies
            .iter()
            .find(|detection| detection.id == id)
    }

    /// Whether one of the repository's languages has a package for a technology, or it needs none.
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
        self.versions
            .get(..self.versions_at_hand)
            .filter(|ranges| !ranges.is_empty())
            .unwrap_or(&self.versions)
    }

    fn identity(&self) -> String {
        self.majors()
            .iter()
            .fold(self.id.to_string(), |identity, major| {
                format!("{identity}@{major}")
            })
    }

    /// "FastAPI in backend/pyproject.toml:7".
    pub fn sighting(&self) -> String {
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
        f.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}
