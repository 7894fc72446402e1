//! Finds the names of technologies in prose.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rule::Rule;
use super::words::{Word, words};

const MAX_WORDS_IN_A_NAME: usize = 4;

/// A shorter id followed by digits, as in "r2" or "c4", is seldom that technology and a version.
const SHORTEST_VERSIONED_ID: usize = 3;

/// A place where a text names a technology.
#[derive(Clone, Debug)]
pub struct Mention<'a> {
    pub rule: &'a Rule,
    /// The indices of the words that name it.
    pub words: Range<usize>,
    /// The name is also an ordinary word, or another product's.
    pub is_ambiguous: bool,
    /// It names a part of the technology, not the whole.
    pub is_term: bool,
}

/// What one name stands for.
#[derive(Clone, Copy)]
struct Name {
    rule_index: usize,
    is_ambiguous: bool,
    is_term: bool,
}

#[derive(Clone, Copy)]
enum Entry {
    Name(Name),
    /// The first words of a longer name, which name nothing by themselves.
    Prefix,
}

/// The names and terms of some rules, by their [`key`]. It refers to the rules by their indices,
/// so it must be used with the slice that it was built from.
pub struct Lexicon(FxHashMap<String, Entry>);

impl Lexicon {
    pub fn new(rules: &[Rule]) -> Self {
        Self::of_names(rules, |_| true)
    }

    /// Holds only the names that start as one of `words` does. For one short text, this is a tenth
    /// of the work.
    pub fn for_words(rules: &[Rule], words: &[Word<'_>]) -> Self {
        let starts: FxHashSet<[u8; 2]> = words
            .iter()
            .filter_map(|word| first_two_letters(word.text))
            .collect();
        Self::of_names(rules, |name| {
            first_two_letters(name).is_none_or(|start| starts.contains(&start))
        })
    }

    fn of_names(rules: &[Rule], is_wanted: impl Fn(&str) -> bool) -> Self {
        let mut entries = FxHashMap::default();
        for (rule_index, rule) in rules.iter().enumerate() {
            // Terms go in first, so that a name that is spelt the same replaces them.
            let terms = rule.terms.iter().map(|term| (term.as_str(), true));
            for (text, is_term) in terms.chain(names(rule).map(|name| (name, false))) {
                if !is_wanted(text) {
                    continue;
                }
                let name_key = key(text);
                // A name in another script has no words. Every number would be a version of it.
                if name_key.is_empty() {
                    continue;
                }
                for (space, _) in name_key.match_indices(' ') {
                    let prefix = name_key[..space].to_owned();
                    entries.entry(prefix).or_insert(Entry::Prefix);
                }
                let name = Name {
                    rule_index,
                    is_ambiguous: rule.ambiguous.iter().any(|other| key(other) == name_key),
                    is_term,
                };
                entries.insert(name_key, Entry::Name(name));
            }
        }
        Self(entries)
    }

    /// The technologies that `words` name, in order. Where names overlap, the longest is taken.
    pub fn mentions<'a>(&self, rules: &'a [Rule], words: &[Word<'_>]) -> Vec<Mention<'a>> {
        let mut mentions = Vec::new();
        let mut buffer = String::new();
        let mut start = 0;
        while start < words.len() {
            let Some((name, length)) = self.longest_name(rules, &words[start..], &mut buffer)
            else {
                start += 1;
                continue;
            };
            mentions.push(Mention {
                rule: &rules[name.rule_index],
                words: start..start + length,
                is_ambiguous: name.is_ambiguous,
                is_term: name.is_term,
            });
            start += length;
        }
        mentions
    }

    /// The longest name that `words` start with, and how many words it takes. `key` is a buffer,
    /// passed in to save an allocation for each word.
    fn longest_name(
        &self,
        rules: &[Rule],
        words: &[Word<'_>],
        key: &mut String,
    ) -> Option<(Name, usize)> {
        key.clear();
        let mut longest = None;
        for (index, word) in words.iter().take(MAX_WORDS_IN_A_NAME).enumerate() {
            if index > 0 {
                if !word.continues_name() {
                    break;
                }
                key.push(' ');
            }
            key.push_str(word.text);
            key.make_ascii_lowercase();
            match self.0.get(key.as_str()) {
                Some(Entry::Name(name)) => longest = Some((*name, index + 1)),
                Some(Entry::Prefix) => {}
                None => {
                    if let Some(name) = self.name_before_version(rules, key) {
                        longest = Some((name, index + 1));
                    }
                    break;
                }
            }
        }
        longest
    }

    /// React, for "react19". A key such as "s3", which is a name as it stands, does not get here.
    fn name_before_version(&self, rules: &[Rule], key: &str) -> Option<Name> {
        let Entry::Name(name) = *self.0.get(key.trim_end_matches(char::is_numeric))? else {
            return None;
        };
        let takes_version =
            !name.is_term && rules[name.rule_index].id.len() >= SHORTEST_VERSIONED_ID;
        takes_version.then_some(name)
    }
}

/// The rule's id, name and aliases.
fn names(rule: &Rule) -> impl Iterator<Item = &str> {
    [rule.id.as_str(), &rule.name]
        .into_iter()
        .chain(rule.aliases.iter().map(String::as_str))
}

/// A name's words in lowercase, with a space between them.
fn key(name: &str) -> String {
    let words: Vec<&str> = words(name).iter().map(|word| word.text).collect();
    words.join(" ").to_ascii_lowercase()
}

/// The first two characters in lowercase, if both are ASCII letters.
fn first_two_letters(text: &str) -> Option<[u8; 2]> {
    match text.as_bytes() {
        [first, second, ..] if first.is_ascii_alphabetic() && second.is_ascii_alphabetic() => {
            Some([first.to_ascii_lowercase(), second.to_ascii_lowercase()])
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::support::ids::TechId;
    use crate::technology::Technologies;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let technologies = Technologies::shipped();
        let mentions = technologies.mentions(&words(text));
        let ids: Vec<&str> = mentions
            .iter()
            .map(|mention| mention.rule.id.as_str())
            .collect();
        assert_eq!(ids, expected);
    }

    #[test]
    fn the_longest_name_wins_and_punctuation_ends_one() {
        check("react-native and Next.js", &["react-native", "nextjs"]);
        check("React, native", &["react"]);
        check(
            "C++ or C# on .NET, 用Django写",
            &["cpp", "csharp", "dotnet", "django"],
        );
    }

    #[test]
    fn a_name_in_another_script_is_not_mentioned_by_a_number() {
        let rules = [Rule {
            id: TechId::new("wechat"),
            name: "微信".to_owned(),
            ..Rule::default()
        }];
        let mentions = Lexicon::new(&rules).mentions(&rules, &words("fix the 404 page"));
        assert!(mentions.is_empty());
    }

    #[test]
    fn a_word_names_one_technology() {
        let technologies = Technologies::shipped();
        let mut owners: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for rule in technologies.all() {
            for name in names(rule).chain(rule.terms.iter().map(String::as_str)) {
                owners.entry(key(name)).or_default().insert(&rule.id);
            }
        }
        owners.retain(|_, ids| ids.len() > 1);
        assert_eq!(owners, BTreeMap::new());
    }

    fn ids_and_ambiguity(mentions: Vec<Mention<'_>>) -> Vec<(&str, bool)> {
        mentions
            .into_iter()
            .map(|mention| (mention.rule.id.as_str(), mention.is_ambiguous))
            .collect()
    }

    #[test]
    fn a_lexicon_for_one_text_finds_what_the_whole_one_does() {
        let whole = Technologies::shipped();
        let partial = Technologies::names_only();
        let sample: Vec<&str> = whole.all().iter().flat_map(names).step_by(7).collect();
        for names in sample.chunks(12) {
            let text = names.join(", ") + " in react19, C# and .NET";
            assert_eq!(
                ids_and_ambiguity(partial.mentions_once(&words(&text))),
                ids_and_ambiguity(whole.mentions(&words(&text)))
            );
        }
    }
}
