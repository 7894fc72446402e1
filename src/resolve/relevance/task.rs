//! A task's text, as terms to look up and technologies that it names.

use std::collections::BTreeSet;

use crate::catalog::index::terms;
use crate::support::{text, word_lists};
use crate::technology::{Category, Mention, Technologies, words};

/// How much of a task is read, and how many distinct terms of it.
const TASK_BYTES: usize = 16_000;
const MAX_TERMS: usize = 400;

pub struct Task<'a> {
    pub terms: Vec<TaskTerm>,
    /// The technologies that it plainly names, and those that follow from them.
    pub named: BTreeSet<&'a str>,
    /// Those that it may name, in a word that is also an ordinary one.
    pub hinted: BTreeSet<&'a str>,
    /// It is a list of search words, not a sentence.
    pub is_keywords: bool,
}

pub struct TaskTerm {
    /// As the task has it.
    pub word: String,
    /// The word's term, and its technology's if it names one.
    pub spellings: Vec<String>,
    pub emphasis: Emphasis,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    Filler,
    Plain,
    Technology,
}

impl<'a> Task<'a> {
    pub fn none() -> Self {
        Self {
            terms: Vec::new(),
            named: BTreeSet::new(),
            hinted: BTreeSet::new(),
            is_keywords: true,
        }
    }

    pub fn new(task: &str, technologies: &'a Technologies) -> Self {
        let task = text::prefix(task, TASK_BYTES);
        let mut own = Self::none();
        let words = words(task);
        for Mention {
            rule,
            words: range,
            is_ambiguous,
            is_term,
        } in technologies.mentions_once(&words)
        {
            let (first, before) = (&words[range.start], words[..range.start].last());
            let name = words[range]
                .iter()
                .map(|word| word.text)
                .collect::<Vec<_>>()
                .join(" ")
                .to_lowercase();
            // "in go" and "this go package" are not the verb.
            let is_noun = before.is_some_and(|word| word.is(&["in", "this", "our", "my", "a"]))
                && rule.category == Category::Language;
            let is_plain =
                !is_ambiguous || is_noun || (first.has_capital() && !first.opens_sentence());
            let implied = technologies
                .implied_by(&rule.id)
                .into_iter()
                .chain([rule.id.as_str()]);
            if is_plain {
                own.named.extend(implied);
            } else if !word_lists::has("chatty", &name) {
                own.hinted.extend(implied);
            }
            if is_plain && !is_term {
                let word = terms::term(&name).filter(|_| {
                    name.chars().all(char::is_alphanumeric) && !word_lists::has("chatty", &name)
                });
                own.add(
                    name,
                    word.into_iter()
                        .chain([terms::of_technology(&rule.id)])
                        .collect(),
                    Emphasis::Technology,
                );
            }
        }
        terms::words(task, |word| {
            let term = terms::term(word).filter(|_| {
                !word_lists::has("chatty", word) && !word.bytes().all(|byte| byte.is_ascii_digit())
            });
            let is_filler = word_lists::has("filler", word)
                || term
                    .as_ref()
                    .is_some_and(|stem| word_lists::has("filler", stem));
            own.is_keywords &= term.is_some() && !is_filler;
            own.add(
                word.to_owned(),
                Vec::from_iter(term),
                if is_filler {
                    Emphasis::Filler
                } else {
                    Emphasis::Plain
                },
            );
        });
        own
    }

    /// Each term counts once, however often the task repeats it.
    fn add(&mut self, word: String, spellings: Vec<String>, emphasis: Emphasis) {
        let is_known = || {
            self.terms
                .iter()
                .any(|term| term.spellings.iter().any(|known| spellings.contains(known)))
        };
        if !spellings.is_empty() && self.terms.len() < MAX_TERMS && !is_known() {
            self.terms.push(TaskTerm {
                word,
                spellings,
                emphasis,
            });
        }
    }
}
