//! The word lists of `catalog/words.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

static LISTS: LazyLock<BTreeMap<String, FxHashSet<String>>> = LazyLock::new(|| {
    let lists: BTreeMap<String, String> =
        toml::from_str(include_str!("../../catalog/words.toml")).unwrap_or_default();
    lists
        .into_iter()
        .map(|(name, list)| (name, list.split_whitespace().map(str::to_owned).collect()))
        .collect()
});

/// `word` is in lowercase.
pub fn has(list: &str, word: &str) -> bool {
    LISTS.get(list).is_some_and(|list| list.contains(word))
}
