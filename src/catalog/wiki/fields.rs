//! A page's frontmatter; `wiki/SCHEMA.md` explains each key. A value is understood or refused,
//! never ignored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::values::{
    Parsed, category, choice, count, flag, fraction, fractions_by_name, launch, list,
    project_kinds, requirements, string,
};
use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::source::address::Address;
use crate::source::secrets;
use crate::support::finding::Code;
use crate::support::text;
use crate::support::tree::Node;
use crate::technology::Technologies;
use crate::technology::needs::Requirement;

/// Keys that the page reader handles, or that are the author's own.
const OTHER_KEYS: [&str; 6] = ["schema", "type", "created", "updated", "notes", "aliases"];

/// A finding quotes at most this many characters of an unknown key.
const SHOWN_KEY_CHARACTERS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Available,
    Installed,
    Deprecated,
    Broken,
}

/// Whether a helper is for all work with its technologies, or for one kind of task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Stack,
    Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Shipped,
    Local,
    Github,
    Curated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Publisher {
    Maker,
    Vendor,
    Community,
    Bulk,
}

/// Declares each key once, for the struct, the reader and the merge. After `=` comes the expression
/// that reads the key's value from the two arguments that are named first.
macro_rules! fields {
    (|$node:ident, $technologies:ident| $($key:ident: $type:ty = $read:expr,)*) => {
        /// A key is None where the page does not set it.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        pub struct Fields {
            $(pub $key: Option<$type>,)*
        }

        impl Fields {
            pub const KEYS: &[&str] = &[$(stringify!($key),)*];

            /// Takes every key that `top` sets.
            pub(super) fn overlay(&mut self, top: Self) {
                $(if top.$key.is_some() {
                    self.$key = top.$key;
                })*
            }

            /// Reads one of `KEYS`.
            fn set(
                &mut self,
                key: &str,
                $node: &Node,
                $technologies: &Technologies,
            ) -> Parsed<()> {
                match key {
                    $(stringify!($key) => self.$key = Some($read?),)*
                    _ => {}
                }
                Ok(())
            }
        }
    };
}

fields! {
    |node, technologies|
    title: String = string(node),
    name: String = string(node),
    former_names: Vec<String> = list(node),
    yields_name: bool = flag(node),
    description: String = string(node),
    status: Status = choice(node),
    tags: Vec<String> = list(node),
    category: String = category(node),
    requires: Vec<Requirement> = requirements(node, technologies),
    also_requires: Vec<Requirement> = requirements(node, technologies),
    kinds: Vec<String> = project_kinds(node),
    scope: Scope = choice(node),
    stack_only: bool = flag(node),
    conflicts: Vec<String> = list(node),
    always_load: bool = flag(node),
    never_load: bool = flag(node),
    quality_score: f64 = fraction(node),
    usage_score: f64 = fraction(node),
    adopters: f64 = count(node),
    adoption_sample: f64 = count(node),
    installed_with: BTreeMap<String, f64> = fractions_by_name(node),
    similar_to: BTreeMap<String, f64> = fractions_by_name(node),
    last_used: String = string(node),
    source: Origin = choice(node),
    source_url: String = string(node),
    path: String = string(node),
    commit: String = string(node),
    sha256: String = string(node),
    git_tree: String = string(node),
    license: String = string(node),
    publisher: Publisher = choice(node),
    flags: Vec<String> = list(node),
    findings: Vec<String> = list(node),
    launch: Box<Launch> = launch(node),
    form: String = string(node),
    install: String = string(node),
    providers: Vec<String> = list(node),
    local_models: bool = flag(node),
    mcp: bool = flag(node),
    skills: bool = flag(node),
}

impl Fields {
    /// Whether `key` is one of the two that overrule every score.
    pub(super) fn is_switch(key: &str) -> bool {
        matches!(key, "never_load" | "always_load")
    }

    /// Reads one key, and says what is wrong with it if anything is.
    pub(super) fn read(
        &mut self,
        key: &str,
        node: &Node,
        technologies: &Technologies,
    ) -> Option<(Code, String)> {
        if OTHER_KEYS.contains(&key) || key.starts_with("x-") {
            return None;
        }
        if !Self::KEYS.contains(&key) {
            return Some((Code::UnknownKey, unknown_key_message(key)));
        }
        // A blank key is as good as none. A blank switch is a fault: to a reader it looks to be on.
        let is_blank = node.is_null() || node.text().is_some_and(|text| text.trim().is_empty());
        if is_blank && !Self::is_switch(key) {
            return None;
        }
        if let Err(expected) = self.set(key, node, technologies) {
            return Some((
                Code::BadValue,
                format!("`{key}` is ignored: it must be {expected}"),
            ));
        }
        let required = match key {
            "requires" => self.requires.as_ref()?,
            "also_requires" => self.also_requires.as_ref()?,
            _ => return None,
        };
        let unknown = required
            .iter()
            .find(|needed| technologies.get(&needed.technology).is_none())?;
        Some((
            Code::UnknownTechnology,
            technologies.unknown(&unknown.technology),
        ))
    }

    /// Whether it says `never_load: true`.
    pub fn is_blocked(&self) -> bool {
        self.never_load == Some(true)
    }

    /// Whether it says `always_load: true`.
    pub fn is_pinned(&self) -> bool {
        self.always_load == Some(true)
    }

    /// Whether there is anything to install.
    pub fn has_source(&self) -> bool {
        self.source_url.is_some()
            || self.path.is_some()
            || self.launch.is_some()
            || self.install.is_some()
    }

    /// Whether `add` can install it as a helper of this kind.
    pub fn is_installable(&self, kind: Kind) -> bool {
        match kind {
            Kind::Skill | Kind::Agent => self.source_url.is_some() || self.path.is_some(),
            Kind::Mcp => self.launch.is_some(),
            Kind::Plugin | Kind::Harness => false,
        }
    }

    /// The keys that are set, as a page would have them, but without secrets.
    pub fn to_keys(&self) -> Map<String, Value> {
        // A struct of text, numbers and lists always becomes an object.
        let Ok(Value::Object(mut keys)) = serde_json::to_value(self) else {
            return Map::new();
        };
        if let Some(required) = &self.requires {
            keys.insert("requires".to_owned(), as_written(required));
        }
        if let Some(required) = &self.also_requires {
            keys.insert("also_requires".to_owned(), as_written(required));
        }
        if let Some(launch) = &self.launch {
            keys.insert("launch".to_owned(), secrets::hide_in(launch).to_keys());
        }
        if let Some(url) = &self.source_url {
            keys.insert(
                "source_url".to_owned(),
                Address::new(url).to_string().into(),
            );
        }
        keys.retain(|_, value| !value.is_null());
        keys
    }

    /// Forgets where the helper comes from and what it runs, and names the keys that differed from
    /// `known`.
    pub(super) fn drop_source(&mut self, known: &Self) -> Vec<&'static str> {
        let mut changed = Vec::new();
        macro_rules! drop_keys {
            ($($key:ident),*) => {$(
                if self.$key.is_some() && self.$key != known.$key {
                    changed.push(stringify!($key));
                }
                self.$key = None;
            )*};
        }
        drop_keys!(source_url, path, commit, sha256, git_tree, launch, install);
        changed
    }
}

fn unknown_key_message(key: &str) -> String {
    let known = Fields::KEYS.iter().chain(&OTHER_KEYS).copied();
    let fix = text::did_you_mean(key, known, "start it with `x-` if it is your own");
    let shown = text::shorten(key, SHOWN_KEY_CHARACTERS);
    format!("unknown key `{shown}` is ignored; {fix}")
}

fn as_written(required: &[Requirement]) -> Value {
    required.iter().map(Requirement::to_string).collect()
}
