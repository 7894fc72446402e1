//! Tells whether a helper's texts, tags and globs confirm that an ambiguous word is a technology.
//!
//! "go" is the language beside `go.mod` or a block of Go code, and "Phoenix" is the framework
//! beside Elixir.

use super::passage::Passage;
use crate::support::ids::TechId;
use crate::support::word_lists::WordList;
use crate::technology::{Category, Mention, Rule, Word};

/// A body names much in passing, so it must show a related technology or a command this often.
const MIN_SIGNS_IN_BODY: usize = 2;

/// From this many blocks of code, a helper for a hosted service is about coding against it.
const MIN_BLOCKS_OF_CODING: usize = 3;
const SCRIPTING_LANGUAGE: &str = "python";

/// A shorter file pattern, such as `.go`, turns up in too many other words.
const MIN_FILE_NAME_BYTES: usize = 5;

/// The texts that a helper's name or heading is checked against.
pub struct Evidence<'a> {
    pub description: Passage<'a>,
    pub body: Passage<'a>,
    pub tags: Passage<'a>,
    /// The language of each block of code.
    pub block_languages: Vec<&'a Rule>,
    /// The languages of the files that it says it is for.
    pub glob_languages: Vec<&'a Rule>,
}

impl Evidence<'_> {
    /// Whether the texts show that an ambiguous name of `rule` means the technology.
    pub fn confirms(&self, rule: &Rule) -> bool {
        related_mentions(&self.description, rule) > 0
            || self.is_tagged_with(rule)
            || self.has_glob_for(rule)
            || self.names_as_language(rule)
            || self.names_beside_its_language(rule)
            || self.confirms_in_body(rule)
    }

    pub fn confirms_in_body(&self, rule: &Rule) -> bool {
        related_mentions(&self.body, rule) >= MIN_SIGNS_IN_BODY
            || self.has_code_block_for(rule)
            || self.names_file_or_package(rule)
            || self.runs_as_command(rule)
    }

    /// Whether a tag names `rule` beyond doubt, or what it is built on.
    pub fn is_tagged_with(&self, rule: &Rule) -> bool {
        // A tag is chosen with more care than a word of prose, so an ambiguous foundation will do.
        let mut tagged = self.tags.mentions.iter();
        tagged.any(|tag| {
            is_related(tag, rule) || telling_foundations(rule).any(|id| *id == tag.rule.id)
        })
    }

    fn has_glob_for(&self, rule: &Rule) -> bool {
        self.glob_languages.iter().any(|language| {
            language.id == rule.id || telling_foundations(rule).any(|id| *id == language.id)
        })
    }

    /// Whether the body has much code that uses one of the rule's packages. Python does not count,
    /// since agents operate services by scripts in it. Nor do test tools, which drive any browser.
    pub fn codes_against(&self, rule: &Rule) -> bool {
        let blocks = self.block_languages.iter();
        let blocks = blocks.filter(|language| language.id != SCRIPTING_LANGUAGE);
        rule.category != Category::Testing
            && blocks.count() >= MIN_BLOCKS_OF_CODING
            && self.names_package(rule)
    }

    /// The modules that the code imports by a quoted name, as JavaScript does.
    pub fn quoted_imports(&self) -> impl Iterator<Item = &str> {
        self.body.text.lines().filter_map(|line| {
            let (_, rest) = line.split_once(" from ").or(line.split_once("require("))?;
            let (module, _) = rest.strip_prefix(['\'', '"'])?.split_once(['\'', '"'])?;
            Some(module)
        })
    }

    /// Whether the body installs or imports a package of this name.
    pub fn uses_package(&self, name: &str) -> bool {
        let mut pairs = self.body.words.windows(2);
        pairs.any(|pair| pair[1].text == name && introduces_package(&pair[0], &pair[1]))
    }

    fn has_code_block_for(&self, rule: &Rule) -> bool {
        let extensions = rule.extensions.iter().map(String::as_str);
        extensions
            .chain([rule.id.as_str()])
            .chain(telling_foundations(rule).map(TechId::as_str))
            .any(|label| self.body.text.contains(&format!("```{label}\n")))
    }

    fn names_as_language(&self, rule: &Rule) -> bool {
        rule.category == Category::Language && self.has_exact_name(rule)
    }

    /// Whether the description has its exact name, and the code is in a language that can use it.
    fn names_beside_its_language(&self, rule: &Rule) -> bool {
        let mut blocks = self.block_languages.iter();
        self.has_exact_name(rule) && blocks.any(|block| rule.languages().any(|id| *id == block.id))
    }

    /// Whether the description has the rule's exact name in the middle of a sentence.
    fn has_exact_name(&self, rule: &Rule) -> bool {
        self.description.mentions_of(rule).any(|mention| {
            let word = self.description.first_word(mention);
            word.text == rule.name
                && word.has_capital()
                && !word.opens_sentence()
                && word.gap != "-"
        })
    }

    fn names_file_or_package(&self, rule: &Rule) -> bool {
        let mut files = rule
            .files
            .iter()
            .map(|pattern| pattern.trim_matches('*'))
            .filter(|file| file.len() >= MIN_FILE_NAME_BYTES && !file.contains('*'));
        files.any(|name| self.shows_name(name)) || self.names_package(rule)
    }

    fn names_package(&self, rule: &Rule) -> bool {
        let package_lists = rule.packages.values().chain(rule.imports.values());
        package_lists
            .flatten()
            .any(|name| self.shows_name(name.trim_end_matches('*')))
    }

    /// A name with punctuation in it counts anywhere in the body. A plain word counts only where it
    /// is installed or imported.
    fn shows_name(&self, name: &str) -> bool {
        if name.chars().all(char::is_alphanumeric) {
            self.uses_package(name)
        } else {
            self.body.text.contains(name)
        }
    }

    fn runs_as_command(&self, rule: &Rule) -> bool {
        if rule.category == Category::Language {
            return false;
        }
        let command = format!("{} ", rule.id);
        let lines = self.body.text.lines();
        lines.filter(|line| line.starts_with(&command)).count() >= MIN_SIGNS_IN_BODY
    }
}

/// The technologies that `rule` is built on. Half of all skills show some Python or JavaScript, so
/// those are no sign of anything, and are left out.
fn telling_foundations(rule: &Rule) -> impl Iterator<Item = &TechId> {
    rule.implies
        .iter()
        .filter(|id| !WordList::Ubiquitous.contains(id))
}

fn related_mentions(passage: &Passage<'_>, rule: &Rule) -> usize {
    let mentions = passage.mentions.iter();
    mentions.filter(|mention| is_related(mention, rule)).count()
}

/// Whether `mention` names beyond doubt `rule`, what it is built on, or what is built on it.
fn is_related(mention: &Mention<'_>, rule: &Rule) -> bool {
    let named = mention.rule;
    !mention.is_ambiguous
        && (named.id == rule.id
            || telling_foundations(rule).any(|id| *id == named.id)
            || named.implies.contains(&rule.id))
}

/// Whether two words read as `install x`, as `import x` or `from x` at the start of a line, or as
/// `from "x"` or `require("x")`.
fn introduces_package(keyword: &Word<'_>, package: &Word<'_>) -> bool {
    let is_bare = package.gap == " ";
    let is_quoted = package.gap.ends_with(['\'', '"', '@']);
    let starts_line = keyword.gap.ends_with('\n');
    match keyword.text {
        "install" => is_bare,
        "import" => is_bare && starts_line,
        "from" => (is_bare && starts_line) || is_quoted,
        "require" => is_quoted,
        _ => false,
    }
}
