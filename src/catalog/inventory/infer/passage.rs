//! A piece of a helper's text, as words and as mentions of technologies.

use crate::support::word_lists::WordList;
use crate::technology::{Mention, Rule, Technologies, Word, words};

/// A number from this one up is a year or a count, and no major version.
const MAJOR_VERSION_LIMIT: u32 = 100;

/// Whether a list of `catalog/words.toml` has this word, in any case.
pub fn is_in(list: WordList, word: &Word<'_>) -> bool {
    list.contains(&word.text.to_ascii_lowercase())
}

pub struct Passage<'a> {
    pub text: &'a str,
    pub words: Vec<Word<'a>>,
    pub mentions: Vec<Mention<'a>>,
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str, technologies: &'a Technologies) -> Self {
        let words = words(text);
        let mut mentions = technologies.mentions(&words);
        // Every skill is for some coding agent, so naming one says nothing.
        mentions.retain(|mention| !mention.rule.is_coding_agent());
        Self {
            text,
            words,
            mentions,
        }
    }

    pub fn mentions_of(&self, rule: &Rule) -> impl Iterator<Item = &Mention<'a>> {
        self.mentions
            .iter()
            .filter(move |mention| mention.rule.id == rule.id)
    }

    /// The first word of one of this passage's mentions.
    pub fn first_word(&self, mention: &Mention<'_>) -> &Word<'a> {
        &self.words[mention.words.start]
    }

    /// The last word of one of this passage's mentions.
    pub fn last_word(&self, mention: &Mention<'_>) -> &Word<'a> {
        &self.words[mention.words.end - 1]
    }

    pub fn word_before(&self, mention: &Mention<'_>) -> Option<&Word<'a>> {
        self.words.get(mention.words.start.checked_sub(1)?)
    }

    pub fn word_after(&self, mention: &Mention<'_>) -> Option<&Word<'a>> {
        self.words.get(mention.words.end)
    }

    /// Whether the word before `mention` is one of `words`.
    pub fn follows(&self, mention: &Mention<'_>, words: &[&str]) -> bool {
        self.word_before(mention).is_some_and(|word| word.is(words))
    }

    /// The words that are part of none of `mentions`.
    pub fn words_outside(&self, mentions: &[&Mention<'_>]) -> Vec<Word<'a>> {
        let mut outside = Vec::new();
        for (index, word) in self.words.iter().enumerate() {
            if !mentions
                .iter()
                .any(|mention| mention.words.contains(&index))
            {
                outside.push(*word);
            }
        }
        outside
    }

    /// Whether `mention` only says what some other product is made of, as in "built in Rust" and
    /// "Rust-based".
    pub fn is_ingredient(&self, mention: &Mention<'_>) -> bool {
        if let [.., verb, _preposition] = &self.words[..mention.words.start]
            && verb.is(&["built", "written", "powered", "implemented"])
        {
            return true;
        }
        self.word_after(mention)
            .is_some_and(|word| word.is(&["based", "powered", "compatible", "like", "style"]))
    }

    /// The number on or after a technology's name: "vue3", "React 19" and "react-v19" have one, but
    /// "Django 12 factor" has none.
    pub fn major_version(&self, mention: &Mention<'_>) -> Option<u32> {
        if mention.is_term || mention.rule.versioned.is_empty() {
            return None;
        }
        // Digits that end the technology's own id are part of its name.
        let attached = self
            .last_word(mention)
            .text
            .trim_start_matches(char::is_alphabetic);
        let digits = if attached.is_empty() || mention.rule.id.ends_with(attached) {
            self.separate_version(mention)?
        } else {
            attached
        };
        digits
            .parse()
            .ok()
            .filter(|&major| major < MAJOR_VERSION_LIMIT)
    }

    /// The word after `mention` without any `v`, unless it stands apart or counts something.
    fn separate_version(&self, mention: &Mention<'_>) -> Option<&'a str> {
        let next = self.word_after(mention)?;
        let after_next = self.words.get(mention.words.end + 1);
        if !matches!(next.gap, " " | "-")
            || after_next.is_some_and(|word| is_in(WordList::Counted, word))
        {
            return None;
        }
        Some(next.text.trim_start_matches('v'))
    }
}
