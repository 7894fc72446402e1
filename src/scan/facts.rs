//! What a reader reports of one file. Readers know formats; only rules know technologies.

use crate::support::tree::Node;
use crate::support::version::Range;

/// The namespaces of facts that are not packages.
pub const KEY: &str = "key";
pub const ENV: &str = "env";

#[derive(Clone, Debug)]
pub struct Fact {
    /// An ecosystem, [`KEY`] or [`ENV`].
    pub space: &'static str,
    pub name: String,
    pub version: Option<String>,
    /// The byte offset in the file, until the file's reading turns it into a line.
    pub at: usize,
    /// Needed only to develop, test or optionally extend the project.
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
    pub fn version(self, version: Option<&str>) -> Self {
        let range = version
            .map(|version| version.trim().trim_end_matches("@dev"))
            .filter(|version| Range::parse(version).is_some());
        Self {
            version: range.map(str::to_owned),
            ..self
        }
    }

    pub fn dev(self, is_dev: bool) -> Self {
        Self { is_dev, ..self }
    }
}

/// A use of a dependency that a catalog elsewhere in the workspace spells out.
#[derive(Clone, Debug)]
pub struct Reference {
    pub key: String,
    pub at: usize,
    pub is_dev: bool,
    /// What it stands for if no catalog has the key.
    pub otherwise: Option<Fact>,
    /// It means this feature of the package, not the package.
    pub feature: Option<String>,
}

impl Reference {
    pub fn new(key: String, at: usize, is_dev: bool) -> Self {
        Self {
            key,
            at,
            is_dev,
            otherwise: None,
            feature: None,
        }
    }

    pub fn resolve(&self, offered: &Fact) -> Option<Fact> {
        let fact = Fact {
            at: self.at,
            is_dev: self.is_dev,
            ..offered.clone()
        };
        match &self.feature {
            Some(_) if offered.name.contains('/') => None,
            Some(feature) => Some(Fact {
                name: format!("{}/{feature}", offered.name),
                version: None,
                ..fact
            }),
            None => Some(fact),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Member {
    /// A folder, in which `*` matches within one name.
    pub pattern: String,
    /// The file that a member must hold; empty if it need hold none.
    pub manifest: &'static str,
    /// The pattern takes folders out of the workspace.
    pub is_exclusion: bool,
}

#[derive(Default)]
pub struct Facts {
    pub facts: Vec<Fact>,
    /// Catalog entries by key. One counts only where something refers to it.
    pub offers: Vec<(String, Fact)>,
    pub references: Vec<Reference>,
    pub members: Vec<Member>,
    /// Further lists of requirements, each with the offset at which it is named.
    pub includes: Vec<(usize, String)>,
}

impl Facts {
    pub fn add(&mut self, fact: Fact) {
        self.facts.push(fact);
    }

    /// Every offset that was reported.
    pub fn places(&mut self) -> impl Iterator<Item = &mut usize> {
        let referring = self.references.iter_mut().flat_map(|to| {
            [
                Some(&mut to.at),
                to.otherwise.as_mut().map(|fact| &mut fact.at),
            ]
        });
        self.facts
            .iter_mut()
            .map(|fact| &mut fact.at)
            .chain(referring.flatten())
            .chain(self.includes.iter_mut().map(|(at, _)| at))
    }

    /// A runtime or package manager, if `node` gives its version.
    pub fn runtime(&mut self, name: &str, node: &Node) {
        if !node.is_null() {
            self.add(Fact::new("runtime", name, node.at).version(node.text()));
        }
    }

    /// Each key of `table`, as `prefix` followed by the key.
    pub fn keys(&mut self, prefix: &str, table: &Node) {
        self.facts.extend(
            table
                .entries()
                .map(|(key, node)| Fact::new(KEY, format!("{prefix}{key}"), node.at)),
        );
    }

    /// A table of names and versions, the usual form of a dependency list.
    pub fn table(&mut self, space: &'static str, table: &Node, is_dev: bool) {
        for (name, node) in table.entries() {
            self.add(
                Fact::new(space, name, node.at)
                    .version(node.text_or("version"))
                    .dev(is_dev),
            );
        }
    }

    pub fn offer(&mut self, key: String, fact: Fact) {
        self.offers.push((key, fact));
    }

    /// `fact`, unless a catalog says better under `key`.
    pub fn refer_or(&mut self, key: String, fact: Fact) {
        let reference = Reference::new(key, fact.at, fact.is_dev);
        self.references.push(Reference {
            otherwise: Some(fact),
            ..reference
        });
    }

    pub fn member(&mut self, pattern: &str, manifest: &'static str) {
        let (pattern, is_exclusion) = pattern
            .strip_prefix('!')
            .map_or((pattern, false), |pattern| (pattern, true));
        self.members.push(Member {
            pattern: pattern.to_owned(),
            manifest,
            is_exclusion,
        });
    }

    pub fn members(&mut self, list: &Node, manifest: &'static str) {
        list.texts()
            .for_each(|(_, pattern)| self.member(pattern, manifest));
    }
}
