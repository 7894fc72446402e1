//! A task's text, as terms to look up and technologies that it names.

use std::collections::BTreeSet;

use super::tuning::{MAX_TASK_BYTES, MAX_TERMS, OPENING_TERMS};
use crate::catalog::index::terms;
use crate::support::text;
use crate::support::word_lists::WordList;
use crate::technology::{self, Category, Mention, Technologies, Word};

/// After one of these, "go" is the language and not the verb, as in "this go package".
const BEFORE_A_NOUN: [&str; 5] = ["in", "this", "our", "my", "a"];

pub struct Task<'a> {
    pub terms: Vec<TaskTerm>,
    /// The technologies that it plainly names, and those that follow from them.
    pub named: BTreeSet<&'a str>,
    /// The technologies that it may name, in a word that is also an ordinary one.
    pub hinted: BTreeSet<&'a str>,
    /// The files that the work is on, as paths within the repository. Empty if none is known.
    pub files: Vec<String>,
    /// The languages of the files that it names, for a caller that has no profile to narrow.
    pub file_languages: BTreeSet<&'a str>,
    /// Its first terms in their order, with any repeats.
    pub opening: Vec<String>,
    /// It asks something, and is no request that is put politely.
    pub is_question: bool,
}

pub struct TaskTerm {
    /// The word as the task has it, in lowercase.
    pub word: String,
    /// What is looked up: the word's term, and its technology's if it names one.
    pub spellings: Vec<String>,
    pub emphasis: Emphasis,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    /// An everyday word such as "add", which says little about the task.
    Filler,
    Plain,
    /// The name of a technology.
    Technology,
}

impl<'a> Task<'a> {
    /// A task with no words, for asking how a helper stands to the repository alone.
    pub fn none() -> Self {
        Self {
            terms: Vec::new(),
            named: BTreeSet::new(),
            hinted: BTreeSet::new(),
            files: Vec::new(),
            file_languages: BTreeSet::new(),
            opening: Vec::new(),
            is_question: false,
        }
    }

    pub fn new(text: &str, technologies: &'a Technologies) -> Self {
        let text = text::prefix(text, MAX_TASK_BYTES);
        let mut task = Self::none();
        let words = technology::words(text);
        for mention in technologies.mentions_once(&words) {
            task.add_mention(&mention, &words, technologies);
        }
        terms::words(text, |word| task.add_word(word));
        task.is_question = is_question(text);
        task
    }

    /// The terms that say what it is about.
    pub fn telling_terms(&self) -> impl Iterator<Item = &TaskTerm> {
        self.terms
            .iter()
            .filter(|term| term.emphasis != Emphasis::Filler)
    }

    fn has(&self, term: &String) -> bool {
        self.terms
            .iter()
            .any(|known| known.spellings.contains(term))
    }

    /// Whether it has this lowercase word, in any form.
    pub fn has_word(&self, word: &str) -> bool {
        // Stemming is slow, and the first letter rules most words out.
        let first = word.chars().next();
        let mut spellings = self.terms.iter().flat_map(|term| &term.spellings);
        spellings.any(|spelling| spelling.chars().next() == first)
            && terms::term(word).is_some_and(|term| self.has(&term))
    }

    fn add_mention(
        &mut self,
        mention: &Mention<'a>,
        words: &[Word<'_>],
        technologies: &'a Technologies,
    ) {
        let id = mention.rule.id.as_str();
        let parts: Vec<&str> = words[mention.words.clone()]
            .iter()
            .map(|word| word.text)
            .collect();
        let name = parts.join(" ").to_lowercase();
        let is_chatty = WordList::Chatty.contains(&name);
        let mut implied = technologies.implied_by(id);
        implied.insert(id);

        if !is_plain_mention(mention, words) {
            if !is_chatty {
                self.hinted.extend(implied);
            }
            return;
        }
        self.named.extend(implied);
        // A technology's jargon, such as "helm chart", shows the technology but stays plain words.
        if !mention.is_term {
            let mut spellings = Vec::new();
            if !is_chatty && name.chars().all(char::is_alphanumeric) {
                spellings.extend(terms::term(&name));
            }
            spellings.push(terms::of_technology(id));
            self.add(name, spellings, Emphasis::Technology);
        }
    }

    fn add_word(&mut self, word: &str) {
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let term = if is_number || WordList::Chatty.contains(word) {
            None
        } else {
            terms::term(word)
        };
        let Some(term) = term else {
            return;
        };
        if self.opening.len() < OPENING_TERMS {
            self.opening.push(term.clone());
        }
        if WordList::Filler.contains(word) || WordList::Filler.contains(&term) {
            self.add(word.to_owned(), vec![term], Emphasis::Filler);
        } else {
            self.add(word.to_owned(), vec![term], Emphasis::Plain);
        }
    }

    /// Each term counts once, however often the task repeats it.
    fn add(&mut self, word: String, spellings: Vec<String>, emphasis: Emphasis) {
        if self.terms.len() == MAX_TERMS {
            return;
        }
        if !spellings.iter().any(|spelling| self.has(spelling)) {
            self.terms.push(TaskTerm {
                word,
                spellings,
                emphasis,
            });
        }
    }
}

/// Whether a text starts as "why does this fail" does, and unlike "can you fix this".
fn is_question(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic());
    let first = words.find(|word| !word.is_empty());
    first.is_some_and(|word| WordList::Asking.contains(&word.to_lowercase()))
}

/// Whether a mention surely means the technology. A name that is also an ordinary word does so when
/// it has a capital within a sentence, or is a language used as a noun.
fn is_plain_mention(mention: &Mention<'_>, words: &[Word<'_>]) -> bool {
    let first = &words[mention.words.start];
    let before = words[..mention.words.start].last();
    let is_noun = mention.rule.category == Category::Language
        && before.is_some_and(|word| word.is(&BEFORE_A_NOUN));
    !mention.is_ambiguous || is_noun || (first.has_capital() && !first.opens_sentence())
}
