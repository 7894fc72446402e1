//! A page's frontmatter; `wiki/SCHEMA.md` explains each key. A value is understood or refused, never ignored.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::support::finding::Code;
use crate::support::text;
use crate::support::tree::{Node, Value};
use crate::technology::needs::Requirement;
use crate::technology::{Category, Technologies};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Available,
    Installed,
    Deprecated,
    Broken,
}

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

/// What a value should have been, to follow "`key` must be".
type Parsed<T> = Result<T, String>;

/// Declares the keys once, for the struct, the reader and the merge.
macro_rules! fields {
    ($($key:ident: $type:ty = $read:expr,)*) => {
        /// None where the page is silent.
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        pub struct Fields {
            $(pub $key: Option<$type>,)*
        }

        impl Fields {
            pub const KEYS: &[&str] = &[$(stringify!($key),)*];

            pub fn overlay(&mut self, top: Self) {
                $(self.$key = top.$key.or(self.$key.take());)*
            }

            /// None for an unknown key.
            fn set(&mut self, key: &str, node: &Node, technologies: &Technologies) -> Option<Parsed<()>> {
                match key {
                    $(stringify!($key) => Some($read(node, technologies).map(|value| self.$key = Some(value))),)*
                    _ => None,
                }
            }
        }
    };
}

fields! {
    title: String = string,
    name: String = string,
    description: String = string,
    status: Status = choice,
    tags: Vec<String> = words,
    category: String = category,
    requires: Vec<Requirement> = requirements,
    also_requires: Vec<Requirement> = requirements,
    scope: Scope = choice,
    stack_only: bool = flag,
    conflicts: Vec<String> = words,
    always_load: bool = flag,
    never_load: bool = flag,
    quality_score: f64 = share,
    usage_score: f64 = share,
    last_used: String = string,
    source: Origin = choice,
    source_url: String = string,
    path: String = string,
    commit: String = string,
    sha256: String = string,
    git_tree: String = string,
    license: String = string,
    publisher: Publisher = choice,
    flags: Vec<String> = words,
    findings: Vec<String> = words,
    launch: Box<Launch> = launch,
    form: String = string,
    install: String = string,
    providers: Vec<String> = words,
    local_models: bool = flag,
    mcp: bool = flag,
    skills: bool = flag,
}

/// Keys that the page reader handles, or that are the author's own.
const OTHER_KEYS: [&str; 6] = ["schema", "type", "created", "updated", "notes", "aliases"];

impl Fields {
    /// Reads one key, and says what is wrong with it if anything is.
    pub fn read(
        &mut self,
        key: &str,
        node: &Node,
        technologies: &Technologies,
    ) -> Option<(Code, String)> {
        let is_blank = node.is_null() || node.text().is_some_and(|text| text.trim().is_empty());
        // A blank override reads as one that is switched on.
        let is_switch = matches!(key, "never_load" | "always_load");
        if OTHER_KEYS.contains(&key)
            || key.starts_with("x-")
            || (is_blank && !is_switch && Self::KEYS.contains(&key))
        {
            return None;
        }
        match self.set(key, node, technologies) {
            None => {
                let known = Self::KEYS.iter().chain(&OTHER_KEYS).copied();
                let fix = text::did_you_mean(key, known, "start it with `x-` if it is your own");
                Some((
                    Code::UnknownKey,
                    format!("unknown key `{}` is ignored; {fix}", text::shorten(key, 60)),
                ))
            }
            Some(Err(expected)) => Some((
                Code::BadValue,
                format!("`{key}` is ignored: it must be {expected}"),
            )),
            Some(Ok(())) => {
                let required = if key == "requires" {
                    &self.requires
                } else if key == "also_requires" {
                    &self.also_requires
                } else {
                    &None
                };
                let unknown = required
                    .iter()
                    .flatten()
                    .find(|needed| technologies.get(&needed.technology).is_none())?;
                Some((
                    Code::UnknownTechnology,
                    technologies.unknown(&unknown.technology),
                ))
            }
        }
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
            Kind::Harness => false,
        }
    }

    /// The keys that are set, as a page would have them.
    pub fn to_keys(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut keys = serde_json::json!(self);
        for (key, needed) in [
            ("requires", &self.requires),
            ("also_requires", &self.also_requires),
        ] {
            keys[key] = serde_json::json!(needed.as_ref().map(|needed| {
                needed
                    .iter()
                    .map(Requirement::to_string)
                    .collect::<Vec<_>>()
            }));
        }
        keys["launch"] = self.launch.as_ref().map(|launch| launch.to_keys()).into();
        keys.as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    /// Forgets where the helper comes from and what it runs, and names the keys that differed from `known`.
    pub fn drop_source(&mut self, known: &Self) -> Vec<&'static str> {
        let mut changed = Vec::new();
        macro_rules! drop_keys {
            ($($key:ident),*) => {$(
                if self.$key.take().is_some_and(|own| Some(own) != known.$key) {
                    changed.push(stringify!($key));
                }
            )*};
        }
        drop_keys!(source_url, path, commit, sha256, git_tree, launch, install);
        changed
    }
}

fn string(node: &Node, _: &Technologies) -> Parsed<String> {
    node.text()
        .map(text::one_line)
        .ok_or_else(|| "text; put it in quotes".to_owned())
}

fn flag(node: &Node, _: &Technologies) -> Parsed<bool> {
    node.flag().ok_or_else(|| "true or false".to_owned())
}

fn share(node: &Node, _: &Technologies) -> Parsed<f64> {
    let number = node.text().and_then(|text| text.trim().parse().ok());
    number
        .filter(|number| (0.0..=1.0).contains(number))
        .ok_or_else(|| "a number from 0 to 1, such as 0.8".to_owned())
}

fn words(node: &Node, _: &Technologies) -> Parsed<Vec<String>> {
    let is_list = matches!(node.value, Value::List(_))
        || node.text().is_some_and(|text| !text.starts_with('['));
    let is_flat = is_list && node.items().iter().all(|item| item.text().is_some());
    is_flat
        .then(|| node.words())
        .ok_or_else(|| "a list, such as [a, b]".to_owned())
}

fn choice<T: DeserializeOwned>(node: &Node, _: &Technologies) -> Parsed<T> {
    let word = node.text().unwrap_or("").trim().to_lowercase();
    serde_json::from_value(word.into()).map_err(|error| {
        error
            .to_string()
            .split("expected ")
            .last()
            .unwrap_or("")
            .to_owned()
    })
}

fn category(node: &Node, technologies: &Technologies) -> Parsed<String> {
    let written = string(node, technologies)?.to_lowercase();
    let main = written.split('/').next().unwrap_or("");
    match choice::<Category>(
        &Node {
            at: 0,
            value: Value::Text(main.to_owned()),
        },
        technologies,
    ) {
        Err(expected) if main != "workflow" => Err(format!(
            "{expected}, `workflow`, with or without a `/subcategory`"
        )),
        _ => Ok(written),
    }
}

fn requirements(node: &Node, technologies: &Technologies) -> Parsed<Vec<Requirement>> {
    // YAML splits `[svelte>=4,<5]` at the comma.
    let mut items: Vec<String> = Vec::new();
    for word in words(node, technologies)? {
        match items.last_mut() {
            Some(last) if word.starts_with(['<', '>', '=', '!']) => {
                *last = format!("{last},{word}")
            }
            _ => items.push(word),
        }
    }
    items
        .iter()
        .map(|item| {
            Requirement::parse(item, technologies)
                .map_err(|cause| format!("a list of technologies, but {cause}"))
        })
        .collect()
}

fn launch(node: &Node, _: &Technologies) -> Parsed<Box<Launch>> {
    let mut json = node.to_json();
    // An argument such as a port is a number to YAML.
    if let Some(args) = json.get_mut("args") {
        *args = node.get("args").texts().map(|(_, arg)| arg).collect();
    }
    let launch = serde_json::from_value::<Launch>(json)
        .ok()
        .filter(|launch| launch.identity().is_some());
    let expected = "`command` with `args`, or `url` with `transport` and `headers`; `env` and `placeholders` are lists of names";
    launch.map(Box::new).ok_or_else(|| expected.to_owned())
}
