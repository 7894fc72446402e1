//! The word lists of `catalog/words.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const TABLE: &str = include_str!("../../catalog/words.toml");

static LISTS: LazyLock<BTreeMap<String, FxHashSet<String>>> = LazyLock::new(|| {
    // A test fails if the table does not parse.
    let lists: BTreeMap<String, String> = toml::from_str(TABLE).unwrap_or_default();
    lists
        .into_iter()
        .map(|(name, list)| (name, list.split_whitespace().map(str::to_owned).collect()))
        .collect()
});

/// Parses the lists now, for a thread that would otherwise be idle.
pub fn preload() {
    LazyLock::force(&LISTS);
}

/// A list in `catalog/words.toml`, where a comment says what each is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum WordList {
    General,
    Common,
    Converting,
    Upgrading,
    Counted,
    Coding,
    Operating,
    Dissecting,
    Illustrating,
    Ubiquitous,
    Means,
    Owning,
    Library,
    Attacking,
    OwnFolder,
    SomeSkillFolder,
    Excluding,
    Stop,
    Chatty,
    Filler,
    Asking,
    Occasion,
}

impl WordList {
    /// Whether the list holds `word`, which must be in lowercase.
    pub fn contains(self, word: &str) -> bool {
        LISTS
            .get(self.key())
            .is_some_and(|list| list.contains(word))
    }

    fn key(self) -> &'static str {
        match self {
            Self::General => "general",
            Self::Common => "common",
            Self::Converting => "converting",
            Self::Upgrading => "upgrading",
            Self::Counted => "counted",
            Self::Coding => "coding",
            Self::Operating => "operating",
            Self::Dissecting => "dissecting",
            Self::Illustrating => "illustrating",
            Self::Ubiquitous => "ubiquitous",
            Self::Means => "means",
            Self::Owning => "owning",
            Self::Library => "library",
            Self::Attacking => "attacking",
            Self::OwnFolder => "own_folder",
            Self::SomeSkillFolder => "some_skill_folder",
            Self::Excluding => "excluding",
            Self::Stop => "stop",
            Self::Chatty => "chatty",
            Self::Filler => "filler",
            Self::Asking => "asking",
            Self::Occasion => "occasion",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_in_the_table_has_a_variant_that_finds_its_words() {
        let table: BTreeMap<String, String> = toml::from_str(TABLE).unwrap();
        assert_eq!(table.len(), WordList::Occasion as usize + 1);
        for (key, words) in table {
            let list: WordList = toml::Value::String(key).try_into().unwrap();
            for word in words.split_whitespace() {
                assert!(list.contains(word), "{list:?} lacks {word}");
                assert_eq!(word, word.to_lowercase());
            }
        }
    }
}
