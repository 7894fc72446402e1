//! The needs that a title states. A title is a helper's name, or the first heading of its body.

use super::evidence::Evidence;
use super::passage::{Passage, is_in};
use super::product::unknown_product_doubt;
use crate::support::ids::TechId;
use crate::support::word_lists::WordList;
use crate::technology::needs::{Basis, Breadth, Group, Needs, Requirement};
use crate::technology::{Category, Inference, Mention, Rule, Word};

/// A body shorter than this has had no room to confirm anything.
const BRIEF_BODY_BYTES: usize = 800;

/// A helper needs every technology in its name. None if the name has none.
pub fn needs_in_name(name: &Passage<'_>, evidence: &Evidence<'_>) -> Option<Needs> {
    Some(Title::read(name, Basis::Name, evidence)?.needs())
}

/// A heading is looser than a name, so any one technology in it will do. None if it has none that
/// binds.
pub fn needs_in_heading(heading: &Passage<'_>, evidence: &Evidence<'_>) -> Option<Needs> {
    let mut needs = Title::read(heading, Basis::Heading, evidence)?.needs();
    let any_of: Vec<Requirement> = needs
        .groups
        .into_iter()
        .filter(|group| group.is_binding)
        .flat_map(|group| group.any_of)
        .collect();
    if any_of.is_empty() {
        return None;
    }
    if needs.doubt.is_none() && any_of.len() > 1 {
        needs.doubt = Some("its heading names several technologies".to_owned());
    }
    needs.groups = vec![Group {
        any_of,
        is_binding: true,
    }];
    Some(needs)
}

/// A title that names at least one technology.
struct Title<'a> {
    passage: &'a Passage<'a>,
    basis: Basis,
    evidence: &'a Evidence<'a>,
    /// The mentions of the technologies that the helper is about.
    subjects: Vec<&'a Mention<'a>>,
    /// The words that name no technology.
    other_words: Vec<Word<'a>>,
}

impl<'a> Title<'a> {
    fn read(passage: &'a Passage<'a>, basis: Basis, evidence: &'a Evidence<'a>) -> Option<Self> {
        let mut subjects: Vec<&Mention<'_>> = passage
            .mentions
            .iter()
            .filter(|mention| is_meant(mention, passage, basis, evidence))
            .collect();
        let other_words = passage.words_outside(&subjects);
        if subjects.len() > 1 {
            subjects.retain(|mention| !is_publisher(mention, &evidence.description));
        }
        if subjects.is_empty() {
            return None;
        }
        Some(Self {
            passage,
            basis,
            evidence,
            subjects,
            other_words,
        })
    }

    fn needs(&self) -> Needs {
        let mut groups = self.groups();
        let breadth = self.breadth();
        let doubt = if self.is_conversion() {
            groups = vec![either_side(groups, self.subjects.len())];
            Some("it is for moving from one thing to another".to_owned())
        } else {
            self.doubt(&groups, breadth)
        };
        Needs {
            groups,
            basis: self.basis,
            breadth,
            doubt,
        }
    }

    /// A group for each technology. Those that the description offers as a choice share one.
    fn groups(&self) -> Vec<Group> {
        let description = &self.evidence.description;
        let mut groups: Vec<Group> = Vec::new();
        for mention in &self.subjects {
            let id = &mention.rule.id;
            let needed = Requirement {
                technology: id.clone(),
                range: self
                    .required_major(mention)
                    .map(|major| format!("={major}")),
            };
            let shared = groups.iter_mut().find(|group| {
                let mut members = group.any_of.iter();
                members.any(|member| are_alternatives(&member.technology, id, description))
            });
            match shared {
                Some(group) if group.any_of.iter().any(|member| member.technology == *id) => {}
                Some(group) => group.any_of.push(needed),
                None => groups.push(Group {
                    any_of: vec![needed],
                    is_binding: self.is_certain(mention) && self.binds(mention.rule),
                }),
            }
        }
        groups
    }

    /// The major version that a repository must have. A number that stands apart from the name
    /// counts only if the description repeats it, and the goal of an upgrade does not count.
    fn required_major(&self, mention: &Mention<'_>) -> Option<u32> {
        let major = self.passage.major_version(mention)?;
        if self.has_word_from(WordList::Upgrading) {
            return None;
        }
        let description = &self.evidence.description;
        let is_attached = self
            .passage
            .last_word(mention)
            .text
            .ends_with(char::is_numeric);
        let is_repeated = description
            .mentions_of(mention.rule)
            .any(|repeat| description.major_version(repeat) == Some(major));
        (is_attached || is_repeated).then_some(major)
    }

    /// A long text that never confirms an ambiguous name may well be about a namesake.
    fn is_certain(&self, mention: &Mention<'_>) -> bool {
        !mention.is_ambiguous
            || self.evidence.body.text.len() < BRIEF_BODY_BYTES
            || self.evidence.confirms(mention.rule)
    }

    /// Whether a repository without `rule` has no use for a helper with this title.
    fn binds(&self, rule: &Rule) -> bool {
        match rule.inference {
            Inference::Needed => !self.has_word_from(WordList::Dissecting),
            Inference::Never => false,
            Inference::Service => {
                !self.has_word_from(WordList::Operating)
                    && (self.has_word_from(WordList::Coding)
                        || self.subjects.len() > 1
                        || self.evidence.codes_against(rule))
            }
        }
    }

    fn has_word_from(&self, list: WordList) -> bool {
        self.other_words.iter().any(|word| is_in(list, word))
    }

    /// "react-19-best-practices" is about React as a whole, and "react-forms" about a part of it.
    fn breadth(&self) -> Breadth {
        let is_general = self.other_words.iter().all(|word| {
            is_in(WordList::General, word)
                || word.text.trim_start_matches('v').parse::<u32>().is_ok()
        });
        if is_general && self.subjects.iter().all(|mention| !mention.is_term) {
            Breadth::Stack
        } else {
            Breadth::Narrow
        }
    }

    /// Whether a word such as "to" or "vs" stands within the title, next to a technology.
    fn is_conversion(&self) -> bool {
        let words = &self.passage.words;
        (1..words.len().saturating_sub(1)).any(|index| {
            is_in(WordList::Converting, &words[index])
                && self
                    .subjects
                    .iter()
                    .any(|mention| mention.words.start == index + 1 || mention.words.end == index)
        })
    }

    /// Why meeting `groups` is not enough to load the helper, if it is not.
    fn doubt(&self, groups: &[Group], breadth: Breadth) -> Option<String> {
        if self.basis == Basis::Name
            && let Some(doubt) = unknown_product_doubt(&self.other_words, self.evidence)
        {
            return Some(doubt);
        }
        // A technology that never binds is still the topic if it comes first: "sql-tuning" is about
        // SQL, while "notion-mcp" is only reached through MCP.
        let opens_with_topic = !self.has_word_from(WordList::Attacking)
            && self.subjects.iter().any(|mention| {
                mention.words.start == 0 && mention.rule.inference == Inference::Never
            });
        let binds_nothing = groups.iter().all(|group| !group.is_binding);
        if breadth == Breadth::Narrow && binds_nothing && !opens_with_topic {
            return Some("it may be of use in any repository".to_owned());
        }
        None
    }
}

/// The one group of a helper for a conversion. Either side may be the one that a repository has,
/// and it binds only if both sides are known, since an unknown side cannot be ruled out.
fn either_side(groups: Vec<Group>, known_sides: usize) -> Group {
    Group {
        is_binding: known_sides > 1 && groups.iter().all(|group| group.is_binding),
        any_of: groups.into_iter().flat_map(|group| group.any_of).collect(),
    }
}

/// Whether a mention in a title means its technology. One in a heading has to be in the description
/// too.
fn is_meant(
    mention: &Mention<'_>,
    title: &Passage<'_>,
    basis: Basis,
    evidence: &Evidence<'_>,
) -> bool {
    let description = &evidence.description;
    let is_name = basis == Basis::Name;
    let is_stated = is_name || description.mentions_of(mention.rule).next().is_some();
    if !is_stated || title.is_ingredient(mention) {
        return false;
    }
    !mention.is_ambiguous
        || evidence.confirms(mention.rule)
        || (is_name && is_capitalised_in(description, mention, title))
        || (is_name && has_related_neighbour(mention, title))
}

/// Whether the description writes an ambiguous word of `name` with a capital. If the name has other
/// telling words too, a capital that a sentence or a title would explain does not count.
fn is_capitalised_in(description: &Passage<'_>, mention: &Mention<'_>, name: &Passage<'_>) -> bool {
    let other_words = name.words_outside(&[mention]);
    let is_whole_name = other_words
        .iter()
        .all(|word| is_in(WordList::General, word));
    description.mentions_of(mention.rule).any(|repeat| {
        let word = description.first_word(repeat);
        let is_in_title = description
            .word_before(repeat)
            .is_some_and(|before| before.has_capital() && !before.opens_sentence());
        let is_explained = word.opens_sentence() || is_in_title || word.gap == "-";
        word.has_capital() && (is_whole_name || !is_explained)
    })
}

/// Whether `name` also has, beyond doubt, a technology that is built on the same as `mention`'s.
fn has_related_neighbour(mention: &Mention<'_>, name: &Passage<'_>) -> bool {
    name.mentions
        .iter()
        .filter(|other| !other.is_ambiguous)
        .flat_map(|other| &other.rule.implies)
        .any(|id| mention.rule.implies.contains(id))
}

/// Whether `mention` is a vendor that put its name before what it publishes, as in
/// "vercel-react-best-practices". The description then credits the vendor, or does not name it.
fn is_publisher(mention: &Mention<'_>, description: &Passage<'_>) -> bool {
    let is_vendor = matches!(
        mention.rule.category,
        Category::Infrastructure | Category::Data | Category::Ai
    );
    mention.words.start == 0
        && is_vendor
        && !description.text.is_empty()
        && description
            .mentions_of(mention.rule)
            .all(|repeat| description.follows(repeat, &["from", "by"]))
}

/// Whether the two are the same, or the description offers them as a choice: "Jest or Vitest".
fn are_alternatives(first: &TechId, second: &TechId, description: &Passage<'_>) -> bool {
    first == second
        || description.mentions.windows(2).any(|pair| {
            let ids = [&pair[0].rule.id, &pair[1].rule.id];
            ids.contains(&first)
                && ids.contains(&second)
                && pair[1].words.start == pair[0].words.end + 1
                && description.follows(&pair[1], &["or"])
        })
}
