//! What a reader reports of one file. Readers know formats; only rules know technologies.

use crate::support::tree::Node;
use crate::support::version::Range;

/// The namespace of keys in configuration files, named `file:key`: `pyproject.toml:tool.ruff`.
pub const KEY: &str = "key";
/// The namespace of the names of environment variables.
pub const ENV: &str = "env";
/// The namespace of languages, runtimes and package managers whose version a manifest sets.
pub const RUNTIME: &str = "runtime";

/// One name that a file declares: a dependency, an import, a runtime, a key or a variable.
#[derive(Clone, Debug)]
pub struct Fact {
    /// The namespace of `name`, spelled as in the rules: an ecosystem such as `npm`, a language's
    /// imports such as `import:python`, [`RUNTIME`], [`KEY`] or [`ENV`].
    pub space: &'static str,
    pub name: String,
    pub version: Option<String>,
    /// A reader sets the byte offset in the file. The scan then replaces it with the line number.
    pub at: usize,
    /// It is needed only to develop, test or optionally extend the project.
    pub is_dev: bool,
}

impl Fact {
    pub fn new(space: &'static str, name: impl Into<String>, at: usize) -> Self {
        Self {
            space,
            name: name.into(),
            version: None,
            at,
            is_dev: false,
        }
    }

    /// Keeps `version` only if it is a range, so that a URL with a token in it is never recorded.
    pub fn with_version(mut self, version: Option<&str>) -> Self {
        // `@dev` is Composer's stability flag, as in `^2.0@dev`.
        self.version = version
            .map(|version| version.trim().trim_end_matches("@dev"))
            .filter(|version| Range::parse(version).is_some())
            .map(str::to_owned);
        self
    }

    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.is_dev = usage == Usage::Dev;
        self
    }
}

/// What a project needs a dependency for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// The product needs it to run.
    Product,
    /// It is needed only to develop, test or optionally extend the project.
    Dev,
}

impl Usage {
    pub fn dev_if(is_dev: bool) -> Self {
        if is_dev { Self::Dev } else { Self::Product }
    }
}

/// A use of a dependency that a version catalog elsewhere in the workspace spells out, such as
/// Cargo's `serde.workspace = true` or Gradle's `libs.okhttp`.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The key under which a catalog offers the dependency. See [`Facts::offers`].
    pub key: String,
    pub at: usize,
    pub is_dev: bool,
    /// What the reference stands for if no catalog has the key.
    pub otherwise: Option<Fact>,
    /// If set, the reference is to this feature of the package and not to the package itself.
    pub feature: Option<String>,
}

impl Reference {
    /// A reference that stands for nothing if no catalog has `key`.
    pub fn new(key: String, at: usize, usage: Usage) -> Self {
        Self {
            key,
            at,
            is_dev: usage == Usage::Dev,
            otherwise: None,
            feature: None,
        }
    }

    /// A reference that stands for `fallback` if no catalog has `key`.
    pub fn with_fallback(key: String, fallback: Fact) -> Self {
        Self {
            key,
            at: fallback.at,
            is_dev: fallback.is_dev,
            otherwise: Some(fallback),
            feature: None,
        }
    }

    /// The fact that this reference stands for, given one that a catalog offers under its key.
    pub fn resolve(&self, offered: &Fact) -> Option<Fact> {
        let mut fact = Fact {
            at: self.at,
            is_dev: self.is_dev,
            ..offered.clone()
        };
        if let Some(feature) = &self.feature {
            // A catalog offers a package's features, `package/feature`, under the package's key.
            if offered.name.contains('/') {
                return None;
            }
            fact.name = format!("{}/{feature}", offered.name);
            fact.version = None;
        }
        Some(fact)
    }
}

/// A pattern of folders that a manifest puts in its workspace, or takes out of it.
#[derive(Clone, Debug)]
pub struct Member {
    /// A folder, in which `*` matches within one name.
    pub pattern: String,
    /// The file that a member must hold, or [`Member::NO_MANIFEST`].
    pub manifest: &'static str,
    /// The pattern takes folders out of the workspace.
    pub is_exclusion: bool,
}

impl Member {
    /// The `manifest` of a member that need hold no particular file.
    pub const NO_MANIFEST: &'static str = "";
}

/// Everything that a reader found in one file.
#[derive(Default)]
pub struct Facts {
    pub facts: Vec<Fact>,
    /// The entries of a version catalog, by key. One counts only where a reference uses it.
    pub offers: Vec<(String, Fact)>,
    pub references: Vec<Reference>,
    pub members: Vec<Member>,
    /// The paths of further lists of requirements, each after the offset at which it is named.
    pub includes: Vec<(usize, String)>,
}

impl Facts {
    pub fn add(&mut self, fact: Fact) {
        self.facts.push(fact);
    }

    /// Adds a runtime or package manager, unless the node that would give its version is missing.
    pub fn add_runtime(&mut self, name: &str, version: &Node) {
        if !version.is_null() {
            self.add(Fact::new(RUNTIME, name, version.at).with_version(version.text()));
        }
    }

    /// Adds each key of `table`, named as `prefix` followed by the key.
    pub fn add_keys(&mut self, prefix: &str, table: &Node) {
        for (key, node) in table.entries() {
            self.add(Fact::new(KEY, format!("{prefix}{key}"), node.at));
        }
    }

    /// Adds the usual form of dependency list: a table of `name = "1.0"` or
    /// `name = { version = "1.0" }`.
    pub fn add_dependencies(&mut self, space: &'static str, table: &Node, usage: Usage) {
        for (name, node) in table.entries() {
            let version = node.text_or("version");
            self.add(
                Fact::new(space, name, node.at)
                    .with_version(version)
                    .with_usage(usage),
            );
        }
    }

    /// Adds an entry of a version catalog.
    pub fn add_offer(&mut self, key: String, fact: Fact) {
        self.offers.push((key, fact));
    }

    pub fn add_reference(&mut self, reference: Reference) {
        self.references.push(reference);
    }

    /// Adds a pattern of workspace members, such as `packages/*`. A leading `!` excludes them.
    pub fn add_member(&mut self, pattern: &str, manifest: &'static str) {
        let excluded = pattern.strip_prefix('!');
        self.members.push(Member {
            pattern: excluded.unwrap_or(pattern).to_owned(),
            manifest,
            is_exclusion: excluded.is_some(),
        });
    }

    /// Adds each pattern in a list of workspace members.
    pub fn add_members(&mut self, patterns: &Node, manifest: &'static str) {
        for (_, pattern) in patterns.texts() {
            self.add_member(pattern, manifest);
        }
    }

    pub fn add_include(&mut self, path: &str, at: usize) {
        self.includes.push((at, path.to_owned()));
    }

    /// Every offset that can be shown as evidence, for the scan to turn into a line number.
    /// Offers are left out, since a resolved reference keeps the offset of the reference.
    pub fn places(&mut self) -> impl Iterator<Item = &mut usize> {
        let facts = self.facts.iter_mut().map(|fact| &mut fact.at);
        let references = self.references.iter_mut().flat_map(|reference| {
            let fallback = reference.otherwise.as_mut().map(|fact| &mut fact.at);
            std::iter::once(&mut reference.at).chain(fallback)
        });
        let includes = self.includes.iter_mut().map(|(at, _)| at);
        facts.chain(references).chain(includes)
    }
}
