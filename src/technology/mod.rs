//! The technologies that kitroute knows: what proves each, and what people call it.

mod lexicon;
pub mod needs;
mod rule;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use self::lexicon::Lexicon;
pub use self::lexicon::{Mention, Word, words};
pub use self::rule::{Category, Inference, Rule, Tier};
use crate::support::text;

/// The package namespaces that the scanner's readers report.
pub const ECOSYSTEMS: &[&str] = &[
    "action",
    "ansible",
    "cargo",
    "composer",
    "cpp",
    "cran",
    "gem",
    "go",
    "gradle",
    "hackage",
    "helm",
    "hex",
    "hook",
    "image",
    "julia",
    "kubernetes",
    "maven",
    "npm",
    "nuget",
    "pub",
    "pypi",
    "runtime",
    "swift",
    "terraform",
    "unity",
];

pub const IMPORT_LANGUAGES: &[&str] = &["c", "python", "solidity", "swift"];

/// Every rule, in the order of their ids.
pub struct Technologies {
    rules: Vec<Rule>,
    lexicon: OnceLock<Lexicon>,
}

impl Technologies {
    pub fn shipped() -> Self {
        Self::read(include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin")))
    }

    /// What the technologies are called, without what proves them: enough to read a prompt, and far quicker to load.
    pub fn names_only() -> Self {
        Self::read(include_bytes!(concat!(env!("OUT_DIR"), "/names.bin")))
    }

    /// The build script wrote these bytes from the same type; a test reads them back.
    fn read(bytes: &[u8]) -> Self {
        Self {
            rules: postcard::from_bytes(bytes).unwrap_or_default(),
            lexicon: OnceLock::new(),
        }
    }

    /// Adds a rule, or replaces the one with its id.
    pub fn put(&mut self, rule: Rule) {
        self.lexicon.take();
        match self.position(&rule.id) {
            Ok(index) => self.rules[index] = rule,
            Err(index) => self.rules.insert(index, rule),
        }
    }

    fn position(&self, id: &str) -> Result<usize, usize> {
        self.rules.binary_search_by(|rule| rule.id.as_str().cmp(id))
    }

    pub fn all(&self) -> &[Rule] {
        &self.rules
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.position(id).ok().map(|index| &self.rules[index])
    }

    /// By id, name or alias.
    pub fn find(&self, name: &str) -> Option<&Rule> {
        self.get(name).or_else(|| {
            let words = words(name);
            let whole = self
                .mentions(&words)
                .into_iter()
                .find(|found| found.words.len() == words.len());
            whole.filter(|found| !found.is_term).map(|found| found.rule)
        })
    }

    pub fn name<'a>(&'a self, id: &'a str) -> &'a str {
        self.get(id).map_or(id, |rule| &rule.name)
    }

    /// The technologies that `words` name, longest name first at each place.
    pub fn mentions(&self, words: &[Word<'_>]) -> Vec<Mention<'_>> {
        self.lexicon
            .get_or_init(|| Lexicon::new(&self.rules))
            .mentions(&self.rules, words)
    }

    /// The same, for a run that may read only this one text.
    pub fn mentions_once(&self, words: &[Word<'_>]) -> Vec<Mention<'_>> {
        match self.lexicon.get() {
            Some(whole) => whole.mentions(&self.rules, words),
            None => Lexicon::for_words(&self.rules, words).mentions(&self.rules, words),
        }
    }

    /// What follows from `id` through `implies`, however indirectly.
    pub fn implied_by(&self, id: &str) -> BTreeSet<&str> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(self.get(id)));
        while let Some(rule) = pending.pop() {
            let fresh = rule
                .implies
                .iter()
                .filter(|&implied| implied != id && found.insert(implied.as_str()));
            pending.extend(fresh.filter_map(|implied| self.get(implied)));
        }
        found
    }

    /// The message for an id that no rule has.
    pub fn unknown(&self, id: &str) -> String {
        let ids = self.rules.iter().map(|rule| rule.id.as_str());
        let fix = text::did_you_mean(
            id,
            ids,
            "add a rule for it under `[technologies]` in the config",
        );
        format!("unknown technology `{id}`; {fix}")
    }

    /// What would keep a part of `rule` from ever having an effect.
    pub fn faults(&self, rule: &Rule) -> Vec<String> {
        let mut faults = Vec::new();
        if rule.id.is_empty() || text::slug(&rule.id) != rule.id {
            faults.push("the id must be lowercase letters, digits and hyphens".to_owned());
        }
        let related = rule.implies.iter().chain(&rule.may_use);
        faults.extend(
            related
                .filter(|id| self.get(id).is_none())
                .map(|id| self.unknown(id)),
        );
        for (table, used, known) in [
            ("packages", &rule.packages, ECOSYSTEMS),
            ("imports", &rule.imports, IMPORT_LANGUAGES),
        ] {
            for key in used.keys().filter(|key| !known.contains(&key.as_str())) {
                let fix = text::did_you_mean(
                    key,
                    known.iter().copied(),
                    &format!("use {}", text::series(known, "or")),
                );
                faults.push(format!("unknown key `{table}.{key}`; {fix}"));
            }
        }
        let names = rule
            .packages
            .values()
            .chain(rule.imports.values())
            .flatten()
            .chain(&rule.env);
        for name in names
            .filter(|name| name.strip_suffix('*').unwrap_or(name).contains('*') || *name == "*")
        {
            faults.push(format!("`{name}`: a `*` may only end a longer name"));
        }
        for key in rule.keys.iter().filter(|key| !key.contains(':')) {
            faults.push(format!("`{key}` in `keys` must read `file:key`"));
        }
        for package in &rule.versioned {
            let (ecosystem, name) = package.split_once(':').unwrap_or_default();
            let mut listed = rule.packages.get(ecosystem).into_iter().flatten();
            if ecosystem != "runtime"
                && !listed.any(|own| text::wildcard(&own.to_lowercase(), &name.to_lowercase()))
            {
                faults.push(format!(
                    "`{package}` in `versioned` must read `ecosystem:name` and be in `packages`"
                ));
            }
        }
        faults
    }
}

impl Rule {
    pub fn is_coding_agent(&self) -> bool {
        self.inference == Inference::Never
            && self.category == Category::Ai
            && self.tier == Tier::Tool
            && self.extensions.is_empty()
    }

    /// The languages whose package managers have it.
    pub fn languages(&self) -> impl Iterator<Item = &'static str> {
        self.packages
            .keys()
            .flat_map(|ecosystem| match ecosystem.as_str() {
                "npm" => &["javascript", "typescript"][..],
                "maven" | "gradle" => &["java", "kotlin", "scala", "groovy", "clojure"],
                "nuget" | "unity" => &["dotnet"],
                "cpp" => &["c", "cpp"],
                "pypi" => &["python"],
                "cargo" => &["rust"],
                "go" => &["go"],
                "gem" => &["ruby"],
                "composer" => &["php"],
                "hex" => &["elixir"],
                "pub" => &["dart"],
                "swift" => &["swift"],
                "cran" => &["r"],
                "hackage" => &["haskell"],
                "julia" => &["julia"],
                _ => &[],
            })
            .copied()
    }

    /// All that would prove it, in words.
    pub fn proofs(&self) -> Vec<String> {
        let listed = |table: &'_ BTreeMap<String, Vec<String>>, what: &str| -> Vec<String> {
            table
                .iter()
                .flat_map(|(space, names)| {
                    names
                        .iter()
                        .map(move |name| format!("{space}{what} {name}"))
                })
                .collect()
        };
        let extensions = self
            .extensions
            .iter()
            .map(|extension| format!("*.{extension}"));
        let markers = self
            .markers
            .iter()
            .map(|marker| format!("{} in {}", marker.text, marker.file));
        let named = self
            .files
            .iter()
            .cloned()
            .chain(extensions)
            .chain(listed(&self.packages, ""));
        named
            .chain(self.keys.iter().cloned())
            .chain(markers)
            .chain(listed(&self.imports, " import"))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_rule_is_sound() {
        let technologies = Technologies::shipped();
        assert!(technologies.all().len() >= 500);
        let faults = technologies.all().iter().flat_map(|rule| {
            let nameless = rule.name.is_empty().then(|| "no name".to_owned());
            technologies
                .faults(rule)
                .into_iter()
                .chain(nameless)
                .map(|fault| format!("{}: {fault}", rule.id))
        });
        assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_word_names_one_technology() {
        let technologies = Technologies::shipped();
        let mut owners: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for rule in technologies.all() {
            for name in lexicon::names(rule).chain(rule.terms.iter().map(String::as_str)) {
                owners
                    .entry(lexicon::key(name))
                    .or_default()
                    .insert(&rule.id);
            }
        }
        owners.retain(|_, ids| ids.len() > 1);
        assert_eq!(owners, BTreeMap::new());
    }

    #[test]
    fn a_technology_is_found_by_any_of_its_names() {
        let technologies = Technologies::shipped();
        for (name, id) in [
            ("Next.js", "nextjs"),
            ("k8s", "kubernetes"),
            ("C#", "csharp"),
            (".NET", "dotnet"),
        ] {
            assert_eq!(
                technologies.find(name).map(|rule| rule.id.as_str()),
                Some(id)
            );
        }
        assert!(technologies.find("net").is_none());
    }

    #[test]
    fn a_lexicon_for_one_text_finds_what_the_whole_one_does() {
        let (whole, partial) = (Technologies::shipped(), Technologies::names_only());
        let names: Vec<&str> = whole
            .all()
            .iter()
            .flat_map(lexicon::names)
            .step_by(7)
            .collect();
        for text in names
            .chunks(12)
            .map(|names| names.join(", ") + " in react19, C# and .NET")
        {
            let found = |mentions: Vec<Mention<'_>>| {
                mentions
                    .iter()
                    .map(|found| (found.rule.id.clone(), found.is_ambiguous))
                    .collect::<Vec<_>>()
            };
            assert_eq!(
                found(partial.mentions_once(&words(&text))),
                found(whole.mentions(&words(&text)))
            );
        }
    }
}

#[cfg(test)]
mod reference;
