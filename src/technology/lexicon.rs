//! Finds the names of technologies in prose.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Rule;

const MAX_WORDS_IN_A_NAME: usize = 4;

/// A run of ASCII letters and digits, with the `#`, `++` or leading dot of `C#`, `C++` and `.NET`.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// What stands between the word and the one before it.
    pub gap: &'a str,
}

impl Word<'_> {
    pub fn is(&self, any: &[&str]) -> bool {
        any.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    pub fn has_capital(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_uppercase())
    }

    /// Whether a capital here could be for the sentence's sake.
    pub fn opens_sentence(&self) -> bool {
        self.gap.is_empty()
            || self.gap.contains(['\n', '!', '?', ':', '|', '*', '"'])
            || self.gap.contains(". ")
    }

    fn continues_name(&self) -> bool {
        matches!(self.gap, " " | "-" | "." | "_" | "/" | "")
    }
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(mut start) = rest.bytes().position(|byte| byte.is_ascii_alphanumeric()) {
        let mut end = start
            + rest[start..]
                .bytes()
                .take_while(u8::is_ascii_alphanumeric)
                .count();
        if end - start == 1 {
            end += ["++", "#"]
                .iter()
                .find(|sign| rest[end..].starts_with(**sign))
                .map_or(0, |sign| sign.len());
        }
        let follows_word = start == 1 && !words.is_empty();
        if rest[..start].ends_with('.')
            && !follows_word
            && rest[start..end].eq_ignore_ascii_case("net")
        {
            start -= 1;
        }
        words.push(Word {
            text: &rest[start..end],
            gap: &rest[..start],
        });
        rest = &rest[end..];
    }
    words
}

#[derive(Clone, Debug)]
pub struct Mention<'a> {
    pub rule: &'a Rule,
    /// Which of the words name it.
    pub words: Range<usize>,
    /// The name is also an ordinary word, or another product's.
    pub is_ambiguous: bool,
    /// It names a part of the technology, not the whole.
    pub is_term: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    rule: usize,
    is_ambiguous: bool,
    is_term: bool,
}

/// Names by their [`key`]. A key without an entry is the start of a longer name.
pub struct Lexicon(FxHashMap<String, Option<Entry>>);

pub fn names(rule: &Rule) -> impl Iterator<Item = &str> {
    [rule.id.as_str(), &rule.name]
        .into_iter()
        .chain(rule.aliases.iter().map(String::as_str))
}

/// A name's words in lowercase, with a space between them.
pub fn key(name: &str) -> String {
    words(name)
        .iter()
        .map(|word| word.text)
        .collect::<Vec<_>>()
        .join(" ")
        .to_ascii_lowercase()
}

impl Lexicon {
    pub fn new(rules: &[Rule]) -> Self {
        Self::of_names(rules, |_| true)
    }

    /// Only the names that start as one of `words` does. For one short text, this is a tenth of the work.
    pub fn for_words(rules: &[Rule], words: &[Word<'_>]) -> Self {
        let opening = |text: &str| {
            text.as_bytes()
                .first_chunk::<2>()
                .filter(|pair| pair.iter().all(u8::is_ascii_alphabetic))
                .map(|pair| pair.map(|byte| byte.to_ascii_lowercase()))
        };
        let openings: rustc_hash::FxHashSet<[u8; 2]> =
            words.iter().filter_map(|word| opening(word.text)).collect();
        Self::of_names(rules, |name| {
            opening(name).is_none_or(|pair| openings.contains(&pair))
        })
    }

    fn of_names(rules: &[Rule], is_wanted: impl Fn(&str) -> bool) -> Self {
        let mut entries = FxHashMap::default();
        for (index, rule) in rules.iter().enumerate() {
            let terms = rule
                .terms
                .iter()
                .map(String::as_str)
                .map(|term| (term, true));
            for (name, is_term) in terms
                .chain(names(rule).map(|name| (name, false)))
                .filter(|(name, _)| is_wanted(name))
            {
                let key = key(name);
                for (end, _) in key.match_indices(' ') {
                    entries.entry(key[..end].to_owned()).or_insert(None);
                }
                let entry = Entry {
                    rule: index,
                    is_ambiguous: rule.ambiguous.iter().any(|name| self::key(name) == key),
                    is_term,
                };
                entries.insert(key, Some(entry));
            }
        }
        Self(entries)
    }

    pub fn mentions<'a>(&self, rules: &'a [Rule], words: &[Word<'_>]) -> Vec<Mention<'a>> {
        let (mut found, mut key, mut start) = (Vec::new(), String::new(), 0);
        while start < words.len() {
            key.clear();
            let mut longest = None;
            for (index, word) in words
                .iter()
                .enumerate()
                .skip(start)
                .take(MAX_WORDS_IN_A_NAME)
            {
                if index > start {
                    if !word.continues_name() {
                        break;
                    }
                    key.push(' ');
                }
                key.push_str(word.text);
                key.make_ascii_lowercase();
                match self.0.get(&key) {
                    Some(Some(entry)) => longest = Some((*entry, index + 1)),
                    Some(None) => {}
                    // "react19" is React, where "s3" is a name of its own.
                    None => {
                        let bare = self
                            .0
                            .get(key.trim_end_matches(char::is_numeric))
                            .copied()
                            .flatten();
                        let versioned =
                            bare.filter(|entry| !entry.is_term && rules[entry.rule].id.len() > 2);
                        longest = versioned.map(|entry| (entry, index + 1)).or(longest);
                        break;
                    }
                }
            }
            let Some((
                Entry {
                    rule,
                    is_ambiguous,
                    is_term,
                },
                end,
            )) = longest
            else {
                start += 1;
                continue;
            };
            found.push(Mention {
                rule: &rules[rule],
                words: start..end,
                is_ambiguous,
                is_term,
            });
            start = end;
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::super::Technologies;
    use super::*;

    #[test]
    fn the_longest_name_wins_and_punctuation_ends_one() {
        let technologies = Technologies::shipped();
        let ids = |text| -> Vec<String> {
            technologies
                .mentions(&words(text))
                .iter()
                .map(|found| found.rule.id.to_string())
                .collect()
        };
        assert_eq!(ids("react-native and Next.js"), ["react-native", "nextjs"]);
        assert_eq!(ids("React, native"), ["react"]);
        assert_eq!(
            ids("C++ or C# on .NET, 用Django写"),
            ["cpp", "csharp", "dotnet", "django"]
        );
    }
}
