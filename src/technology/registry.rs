//! The set of all rules, shipped and configured, and the ways to look one up.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use super::lexicon::{Lexicon, Mention};
use super::rule::Rule;
use super::words::{Word, words};

static SHIPPED: LazyLock<Vec<Rule>> =
    LazyLock::new(|| decode(include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"))));
static SHIPPED_NAMES: LazyLock<Vec<Rule>> =
    LazyLock::new(|| decode(include_bytes!(concat!(env!("OUT_DIR"), "/names.bin"))));

fn decode(bytes: &[u8]) -> Vec<Rule> {
    // The build script wrote these bytes from the same type, and tests read them back.
    postcard::from_bytes(bytes).unwrap_or_default()
}

/// Every rule, in the order of their ids.
pub struct Technologies {
    /// They are decoded when first used, once for the whole process.
    shipped: &'static LazyLock<Vec<Rule>>,
    /// A copy of the shipped rules, if a config has changed them.
    configured: Option<Vec<Rule>>,
    lexicon: OnceLock<Lexicon>,
}

impl Technologies {
    /// The rules of `catalog/technologies/`.
    pub fn shipped() -> Self {
        Self::new(&SHIPPED)
    }

    /// What the shipped technologies are called, without what proves them. That is enough to read
    /// a prompt, and far quicker to load.
    pub fn names_only() -> Self {
        Self::new(&SHIPPED_NAMES)
    }

    fn new(shipped: &'static LazyLock<Vec<Rule>>) -> Self {
        Self {
            shipped,
            configured: None,
            lexicon: OnceLock::new(),
        }
    }

    /// Decodes the rules now, for a thread that would otherwise be idle.
    pub fn preload(&self) {
        LazyLock::force(self.shipped);
    }

    /// Adds a rule, or replaces the one with its id.
    pub fn put(&mut self, rule: Rule) {
        self.lexicon = OnceLock::new();
        let position = self.position(&rule.id);
        let rules = self.configured.get_or_insert_with(|| self.shipped.to_vec());
        match position {
            Ok(index) => rules[index] = rule,
            Err(index) => rules.insert(index, rule),
        }
    }

    /// The index of the rule with this id, or else the index at which it belongs.
    fn position(&self, id: &str) -> Result<usize, usize> {
        self.all().binary_search_by(|rule| rule.id.as_str().cmp(id))
    }

    pub fn all(&self) -> &[Rule] {
        match &self.configured {
            Some(rules) => rules,
            None => self.shipped,
        }
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        let index = self.position(id).ok()?;
        Some(&self.all()[index])
    }

    /// The rule whose id, name or alias is the whole of `name`.
    pub fn find(&self, name: &str) -> Option<&Rule> {
        if let Some(rule) = self.get(name) {
            return Some(rule);
        }
        let words = words(name);
        self.mentions(&words)
            .into_iter()
            .find(|mention| mention.words.len() == words.len() && !mention.is_term)
            .map(|mention| mention.rule)
    }

    /// The rules that list a file extension, which is given without its dot.
    pub fn with_extension(&self, extension: &str) -> impl Iterator<Item = &Rule> {
        self.all()
            .iter()
            .filter(move |rule| rule.extensions.iter().any(|known| known == extension))
    }

    /// The name to show for `id`, which is the id itself if no rule has it.
    pub fn name<'a>(&'a self, id: &'a str) -> &'a str {
        self.get(id).map_or(id, |rule| &rule.name)
    }

    /// The technologies that `words` name. Where names overlap, the longest is taken.
    pub fn mentions(&self, words: &[Word<'_>]) -> Vec<Mention<'_>> {
        self.lexicon
            .get_or_init(|| Lexicon::new(self.all()))
            .mentions(self.all(), words)
    }

    /// The same as [`Self::mentions`], but quicker for a run that reads only this one text.
    pub fn mentions_once(&self, words: &[Word<'_>]) -> Vec<Mention<'_>> {
        match self.lexicon.get() {
            Some(lexicon) => lexicon.mentions(self.all(), words),
            None => Lexicon::for_words(self.all(), words).mentions(self.all(), words),
        }
    }

    /// The ids that follow from `id` through `implies`, however indirectly, without `id` itself.
    pub fn implied_by(&self, id: &str) -> BTreeSet<&str> {
        let mut implied = BTreeSet::new();
        let mut pending = vec![id];
        while let Some(cause) = pending.pop() {
            let Some(rule) = self.get(cause) else {
                continue;
            };
            for next in &rule.implies {
                if next != id && implied.insert(next.as_str()) {
                    pending.push(next);
                }
            }
        }
        implied
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_technology_is_found_by_any_of_its_names() {
        let technologies = Technologies::shipped();
        for (name, id) in [
            ("Next.js", "nextjs"),
            ("k8s", "kubernetes"),
            ("C#", "csharp"),
            (".NET", "dotnet"),
        ] {
            let rule = technologies.find(name);
            assert_eq!(rule.map(|rule| rule.id.as_str()), Some(id));
        }
        assert!(technologies.find("net").is_none());
    }
}
