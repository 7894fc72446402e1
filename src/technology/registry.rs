//! The set of all rules, shipped and configured, and the ways to look one up.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::lexicon::{Lexicon, Mention};
use super::rule::Rule;
use super::words::{Word, words};

/// Every rule, in the order of their ids.
pub struct Technologies {
    rules: Vec<Rule>,
    lexicon: OnceLock<Lexicon>,
}

impl Technologies {
    /// The rules of `catalog/technologies/`.
    pub fn shipped() -> Self {
        Self::decode(include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin")))
    }

    /// What the shipped technologies are called, without what proves them. That is enough to read
    /// a prompt, and far quicker to load.
    pub fn names_only() -> Self {
        Self::decode(include_bytes!(concat!(env!("OUT_DIR"), "/names.bin")))
    }

    fn decode(bytes: &[u8]) -> Self {
        Self {
            // The build script wrote these bytes from the same type, and tests read them back.
            rules: postcard::from_bytes(bytes).unwrap_or_default(),
            lexicon: OnceLock::new(),
        }
    }

    /// Adds a rule, or replaces the one with its id.
    pub fn put(&mut self, rule: Rule) {
        self.lexicon = OnceLock::new();
        match self.position(&rule.id) {
            Ok(index) => self.rules[index] = rule,
            Err(index) => self.rules.insert(index, rule),
        }
    }

    /// The index of the rule with this id, or else the index at which it belongs.
    fn position(&self, id: &str) -> Result<usize, usize> {
        self.rules.binary_search_by(|rule| rule.id.as_str().cmp(id))
    }

    pub fn all(&self) -> &[Rule] {
        &self.rules
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        let index = self.position(id).ok()?;
        Some(&self.rules[index])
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
        self.rules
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
            .get_or_init(|| Lexicon::new(&self.rules))
            .mentions(&self.rules, words)
    }

    /// The same as [`Self::mentions`], but quicker for a run that reads only this one text.
    pub fn mentions_once(&self, words: &[Word<'_>]) -> Vec<Mention<'_>> {
        match self.lexicon.get() {
            Some(lexicon) => lexicon.mentions(&self.rules, words),
            None => Lexicon::for_words(&self.rules, words).mentions(&self.rules, words),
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
