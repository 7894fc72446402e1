//! The plain data about each host, from `catalog/hosts.toml`, which explains every key.
//!
//! The file is parsed once, on first use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer};

use super::listing;
use super::server_rules::{PromptRules, StartRules};
use crate::helper::Kind;

pub const SOURCE: &str = include_str!("../../catalog/hosts.toml");

/// By the host's name. A test fails if the file does not parse.
static TABLES: LazyLock<BTreeMap<String, Table>> =
    LazyLock::new(|| toml::from_str(SOURCE).unwrap_or_default());

/// One host's table. Every key is required, so that a new host gets no behaviour by default.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub(super) title: String,
    pub(super) client_names: Vec<String>,
    folders: BTreeMap<String, Folder>,
    pub(super) sign: String,

    pub skills: Vec<String>,
    pub commands: Vec<String>,
    pub agents: Vec<String>,
    pub servers: Vec<String>,
    pub servers_key: String,
    pub(super) opening_tool: String,
    pub(super) server_start: StartRules,
    pub server_prompt: PromptRules,
    pub(super) prefers_existing_config: bool,
    pub more: MorePlaces,
    pub plugins: PluginFormat,
    manual_marks: Vec<ManualMark>,
    automatic_lines: Vec<String>,

    pub(super) same_name: Precedence,
    pub(super) same_agent_name: Precedence,
    pub(super) skill_folder_variables: Vec<String>,
    pub(super) plugin_folder_variables: Vec<String>,
    pub(super) named_by_path: Vec<Kind>,
    pub(super) finds_nested_skills: bool,
    pub(super) loads_published_agents: bool,
    pub(super) runs_skill_features: bool,
    pub(super) ignores_served_text: bool,
    pub listing: listing::Format,

    #[serde(deserialize_with = "none_if_empty")]
    pub(super) switch_file: Option<String>,
    pub(super) skill_settings: Vec<String>,
    pub(super) other_settings: Vec<String>,
    pub(super) install_marks: Vec<String>,

    pub(super) notifications: Vec<String>,
    pub(super) asides: Vec<String>,

    pub(super) transcripts: Vec<String>,
    pub(super) instructions: Vec<String>,
    pub(super) caveats: Caveats,
}

/// The places that a host reads besides its usual ones.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MorePlaces {
    pub skills: Vec<String>,
    pub agents: Vec<String>,
    pub(super) skill_keys: Vec<String>,
    pub(super) agent_keys: Vec<String>,
    pub package_skills: Vec<String>,
    pub(super) switches: Vec<String>,
}

/// How a host reads a plugin's folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginFormat {
    pub manifests: Vec<String>,
    pub parts: Vec<String>,
    pub replacing_keys: Vec<String>,
    pub prefixes_names: bool,
    pub loads_among_skills: bool,
}

/// A folder of the user's that an environment variable can move.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Folder {
    pub variable: String,
    /// Where it is, within the home folder, if the variable is not set.
    pub under_home: String,
    /// The variable stands for the home folder, and not for this one.
    #[serde(default)]
    pub moves_home: bool,
}

/// A setting beside a skill's main file, by which its author keeps a model from starting it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManualMark {
    /// A YAML file, within the skill's folder.
    pub file: String,
    /// The key that is false, at any depth.
    pub key: String,
}

/// What the user must know for a command's changes to take effect.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caveats {
    pub init: String,
    pub apply: String,
    #[serde(deserialize_with = "none_if_empty")]
    pub lazy: Option<String>,
}

/// Which of two helpers with one name a host loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precedence {
    User,
    Project,
    Both,
    #[default]
    Unknown,
}

/// The table of the host with this name. A test fails if a host has none.
pub fn of(name: &str) -> &'static Table {
    static BLANK: LazyLock<Table> = LazyLock::new(Table::default);
    TABLES.get(name).unwrap_or_else(|| &BLANK)
}

/// The folder that `{name}` stands for, whichever host defines it.
pub fn folder(name: &str) -> Option<&'static Folder> {
    TABLES.values().find_map(|table| table.folders.get(name))
}

/// The variables that move any host's folders.
pub fn folder_variables() -> BTreeSet<&'static str> {
    TABLES
        .values()
        .flat_map(|table| table.folders.values())
        .map(|folder| folder.variable.as_str())
        .collect()
}

/// How the lines start that any host adds, unasked, to a config that it loads.
pub fn automatic_lines() -> Vec<&'static str> {
    TABLES
        .values()
        .flat_map(|table| &table.automatic_lines)
        .map(String::as_str)
        .collect()
}

/// The marks of every host. Each says what the author wants, whichever host is calling.
pub fn manual_marks() -> impl Iterator<Item = &'static ManualMark> {
    TABLES.values().flat_map(|table| &table.manual_marks)
}

/// TOML has no null, and leaving the key out must be an error, so `""` stands for none.
fn none_if_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    Ok(if text.is_empty() { None } else { Some(text) })
}
