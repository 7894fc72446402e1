//! What a reader reports of one file. Readers know formats; only rules know technologies.

use std::collections::HashMap;

use crate::support::tree::Node;
use crate::support::version::Range;

/// The namespace of keys in configuration files, named `file:key`: `pyproject.toml:tool.ruff`.
pub const KEY: &str = "key";
/// The namespace of the names of environment variables.
pub const ENV: &str = "env";
/// The namespace of languages, runtimes and package managers whose version a manifest sets. It
/// repeats `ecosystems::RUNTIME`, since the fuzzer compiles the readers without the rules.
pub const RUNTIME: &str = "runtime";
/// The namespace of the models that settings name. These are values, so evidence never shows one.
pub const MODEL: &str = "model";
/// How the key of an offer starts that is a constant in a build's code.
pub const CONSTANT: &str = "constant:";

/// One name that a file declares: a dependency, an import, a runtime, a key or a variable.
#[derive(Clone, Debug)]
pub struct Fact {
    /// The namespace of `name`, spelled as in the rules: an ecosystem such as `npm`, a language's
    /// imports such as `import:python`, [`RUNTIME`], [`KEY`], [`ENV`] or [`MODEL`].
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
    /// The key is part of the file's digest.
    pub is_hashed: bool,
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
            is_hashed: true,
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
            is_hashed: true,
        }
    }

    /// Keeps the key out of the file's digest, for one that names no package.
    pub fn unhashed(mut self) -> Self {
        self.is_hashed = false;
        self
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
    /// A folder, in which `*` matches within one name and `**` any number of levels.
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

/// A further list of requirements that a file names.
pub struct Include {
    pub at: usize,
    pub path: String,
    pub usage: Usage,
}

/// What a list of requirements says of where its pins come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pins {
    /// Nothing. It may be written by hand.
    Unknown,
    /// A tool wrote it, and left no note of which pins are indirect.
    Compiled,
    /// Each pin has a `# via` note.
    Explained,
}

/// A Maven project, which inherits the properties of its parent.
pub struct Module {
    pub name: String,
    pub parent: Option<String>,
    pub properties: HashMap<String, String>,
    pub templates: Vec<Template>,
}

/// A fact whose name or version holds a `${property}` that its file alone does not settle.
pub struct Template {
    pub fact: Fact,
    pub version: Option<String>,
    /// It only fixes the version, for the modules that use the package.
    pub is_offer: bool,
}

/// Everything that a reader found in one file.
#[derive(Default)]
pub struct Facts {
    pub facts: Vec<Fact>,
    /// The entries of a version catalog, by key. One counts only where a reference uses it.
    pub offers: Vec<(String, Fact)>,
    pub references: Vec<Reference>,
    /// The names in a build script that may be constants, in the namespace [`CONSTANT`].
    pub mentions: Vec<Fact>,
    pub members: Vec<Member>,
    pub includes: Vec<Include>,
    /// Set for a list of requirements.
    pub pins: Option<Pins>,
    pub module: Option<Module>,
    /// The id of the language that a notebook's code is in.
    pub language: Option<&'static str>,
    /// The ecosystem of which a source file has turned out to hold a manifest.
    pub manifest_of: Option<&'static str>,
    /// See [`Facts::revise`].
    pub revision: u8,
}

impl Facts {
    /// Notes that the readers before `revision` reported other facts of this file, so that its
    /// [digest](super::digest) is not compared with theirs.
    pub fn revise(&mut self, revision: u8) {
        self.revision = self.revision.max(revision);
    }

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

    pub fn add_include(&mut self, path: &str, at: usize, usage: Usage) {
        let path = path.to_owned();
        self.includes.push(Include { at, path, usage });
    }

    /// Every fact as the file has it, with no look-up in a catalog.
    pub fn as_written(&self) -> impl Iterator<Item = &Fact> {
        let fallbacks = self
            .references
            .iter()
            .flat_map(|reference| &reference.otherwise);
        self.facts.iter().chain(fallbacks)
    }

    /// Every offset that can be shown as evidence, for the scan to turn into a line number.
    /// Offers are left out, since a resolved reference keeps the offset of the reference.
    pub fn offsets(&mut self) -> impl Iterator<Item = &mut usize> {
        let facts = self
            .facts
            .iter_mut()
            .chain(&mut self.mentions)
            .map(|fact| &mut fact.at);
        let references = self.references.iter_mut().flat_map(|reference| {
            let fallback = reference.otherwise.as_mut().map(|fact| &mut fact.at);
            std::iter::once(&mut reference.at).chain(fallback)
        });
        let includes = self.includes.iter_mut().map(|include| &mut include.at);
        let templates = self
            .module
            .iter_mut()
            .flat_map(|module| &mut module.templates);
        let templates = templates.map(|template| &mut template.fact.at);
        facts.chain(references).chain(includes).chain(templates)
    }
}
