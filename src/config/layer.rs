//! One source of settings, checked against the defaults so that an error can name its line.

use std::path::{Component, Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail};
use serde_json::json;

use super::role::Role;
use super::{Forced, overlay};
use crate::support::env::Env;
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};
use crate::support::ids::TechId;
use crate::support::stored::check_schema;
use crate::support::tree::{self, Node, Value};
use crate::support::{disk, text};
use crate::technology::needs::Requirement;
use crate::technology::{Rule, Technologies};

const FOLDER_KEYS: [&str; 4] = ["skills_dirs", "agents_dirs", "wiki_dirs", "read_dirs"];
/// What a cloned repository must not decide for the user.
const USERS_KEYS: [&str; 5] = [
    "embeddings.model",
    "feedback.edit_skills",
    "manage.allowed_urls",
    "network.max_bytes",
    "network.timeout_seconds",
];

const CHOICES: [(&str, [&str; 3]); 2] = [
    ("feedback.edit_skills", ["untracked", "tracked", "never"]),
    ("window.mode", ["suggest", "auto", "off"]),
];

pub struct Layer {
    pub tree: Node,
    /// The file's path, or the variable's name.
    origin: PathBuf,
    /// The file's text.
    source: Option<String>,
    /// What relative paths start from.
    base: PathBuf,
    /// A cloned repository's config is someone else's word.
    is_trusted: bool,
}

impl Layer {
    pub fn read(path: &Path, base: &Path) -> Result<Option<Self>> {
        let source = match disk::read_text(path) {
            Ok(source) => source,
            Err(error) if disk::is_absent(&error) => return Ok(None),
            Err(error) => bail!(Hinted::new(
                Finding::unreadable(path, &error).to_string(),
                "make it a readable file, or remove it"
            )),
        };
        let tree = tree::toml(&source)
            .map_err(|error| anyhow!("{}", error.finding(path, "correct that line")))?;
        check_schema(
            tree.get("schema")
                .text()
                .and_then(|version| version.parse().ok()),
            path,
        )?;
        Ok(Some(Self {
            tree,
            origin: path.to_owned(),
            source: Some(source),
            base: base.to_owned(),
            is_trusted: true,
        }))
    }

    /// A layer for each setting in another tool's config. A fault there is a finding, since the file is not ours.
    pub fn of_peer(
        name: &str,
        repo: &Path,
        defaults: &Node,
        findings: &mut Vec<Finding>,
    ) -> Vec<Self> {
        let path = repo.join(name);
        let Some(source) = disk::read_text(&path)
            .ok()
            .filter(|_| !disk::escapes(repo, &path))
        else {
            return Vec::new();
        };
        let parsed = if name.ends_with(".toml") {
            tree::toml(&source)
        } else {
            tree::json(&source)
        };
        let tree = parsed
            .map_err(|error| findings.push(error.finding(&path, "its settings are not used")))
            .unwrap_or_default();
        let layer = |(key, node): (String, Node)| {
            let layer = Self {
                tree: nest(&key, node),
                origin: path.clone(),
                source: Some(source.clone()),
                base: repo.to_owned(),
                is_trusted: false,
            };
            let fault = layer
                .check(defaults)
                .err()
                .and_then(|error| error.downcast::<Finding>().ok());
            fault.map_or(Some(layer), |fault| {
                findings.push(fault);
                None
            })
        };
        super::peers::settings(name, &tree, defaults)
            .into_iter()
            .filter_map(layer)
            .collect()
    }

    pub fn untrusted(self) -> Self {
        Self {
            is_trusted: false,
            ..self
        }
    }

    /// A layer for each variable that is set: `KITROUTE_LOAD_MAX` for `load.max`.
    pub fn from_variables(env: &Env, defaults: &Node) -> Vec<Self> {
        let layer = |(key, default): (String, &Node)| {
            let name = format!("KITROUTE_{}", key.replace('.', "_").to_uppercase());
            let typed = env.var(&name)?.trim().to_owned();
            let node = |value| Node { at: 0, value };
            let value = match default.value {
                Value::Number(_) => Value::Number(typed),
                Value::List(_) => Value::List(
                    typed
                        .split(',')
                        .map(|item| node(Value::Text(item.trim().into())))
                        .collect(),
                ),
                _ => Value::Text(typed),
            };
            let tree = nest(&key, node(value));
            Some(Self {
                tree,
                origin: name.into(),
                source: None,
                base: env.cwd().to_owned(),
                is_trusted: true,
            })
        };
        settings_of(defaults)
            .into_iter()
            .filter(|(_, default)| !default.is_map())
            .filter_map(layer)
            .collect()
    }

    fn finding(&self, code: Code, at: usize, message: impl Into<String>) -> Finding {
        Finding::new(code, &self.origin, message)
            .at(self.source.as_ref().map(|source| text::line_at(source, at)))
    }

    fn error(&self, at: usize, message: impl Into<String>) -> Error {
        Error::msg(self.finding(Code::BadValue, at, message))
    }

    /// Refuses a key that the defaults lack.
    pub fn check(&self, defaults: &Node) -> Result<()> {
        let mut pending = vec![(String::new(), &self.tree, defaults)];
        while let Some((table, ours, known)) = pending.pop() {
            for (name, node) in ours.entries() {
                let (key, default) = (format!("{table}{name}"), known.get(name));
                if default.is_null() {
                    let fix = nearest_key(&table, name, defaults);
                    return Err(self.error(node.at, format!("unknown key `{key}`\nhint: {fix}")));
                }
                if let Err(expected) = conform(node, default) {
                    return Err(self.error(node.at, format!("`{key}` must be {expected}")));
                }
                if let Some((_, choices)) = CHOICES.iter().find(|(own, choices)| {
                    *own == key && !choices.contains(&node.text().unwrap_or(""))
                }) {
                    return Err(self.error(
                        node.at,
                        format!("`{key}` must be {}", text::series(choices, "or")),
                    ));
                }
                if default.entries().next().is_some() {
                    pending.push((format!("{key}."), node, default));
                }
            }
        }
        Ok(())
    }

    /// Adds the layer's rules, or extends shipped ones, and returns a text that differs when they do.
    pub fn add_rules(&self, technologies: &mut Technologies) -> Result<String> {
        let rules = self.tree.get("technologies");
        for (id, node) in rules.entries() {
            let fresh = || Rule {
                id: TechId::new(id),
                name: id.to_owned(),
                ..Rule::default()
            };
            let mut rule =
                serde_json::to_value(technologies.get(id).cloned().unwrap_or_else(fresh))?;
            let known: Vec<String> = rule
                .as_object()
                .into_iter()
                .flat_map(|keys| keys.keys().cloned())
                .collect();
            for (key, value) in node.entries() {
                let keys = known.iter().map(String::as_str).filter(|&key| key != "id");
                if !keys.clone().any(|known| known == key) {
                    let fix =
                        text::did_you_mean(key, keys, "docs/rules.md lists the keys of a rule");
                    return Err(self.error(
                        value.at,
                        format!("unknown key `technologies.{id}.{key}`\nhint: {fix}"),
                    ));
                }
                overlay(&mut rule[key], value.to_json());
                serde_json::from_value::<Rule>(rule.clone()).map_err(|error| {
                    self.error(value.at, format!("`technologies.{id}.{key}`: {error}"))
                })?;
            }
            if !node.is_map() {
                return Err(self.error(node.at, format!("`technologies.{id}` must be a table")));
            }
            technologies.put(serde_json::from_value(rule)?);
        }
        for (id, node) in rules.entries() {
            if let Some(fault) = technologies
                .get(id)
                .and_then(|rule| technologies.faults(rule).into_iter().next())
            {
                return Err(self.error(node.at, format!("`technologies.{id}`: {fault}")));
            }
        }
        Ok(if rules.is_null() {
            String::new()
        } else {
            rules.to_json().to_string()
        })
    }

    pub fn forced(&self, technologies: &Technologies) -> Result<Vec<Forced>> {
        let forced = self.tree.path("scan.force").texts().map(|(at, claim)| {
            let line = self
                .source
                .as_ref()
                .filter(|_| !self.is_trusted)
                .map(|source| text::line_at(source, at));
            Ok(Forced {
                claim: self.technology(at, claim, technologies)?,
                line,
            })
        });
        forced.collect()
    }

    fn technology(
        &self,
        at: usize,
        written: &str,
        technologies: &Technologies,
    ) -> Result<Requirement> {
        let claim =
            Requirement::parse(written, technologies).map_err(|cause| self.error(at, cause))?;
        match technologies.get(&claim.technology) {
            Some(_) => Ok(claim),
            None => Err(self.error(at, technologies.unknown(&claim.technology))),
        }
    }

    /// The layer's settings in the types of the defaults, with paths made absolute and aliases resolved.
    pub fn values(
        &self,
        env: &Env,
        technologies: &Technologies,
        findings: &mut Vec<Finding>,
    ) -> Result<serde_json::Value> {
        let defaults = tree::toml(super::DEFAULTS).unwrap_or_default();
        let mut values = json!({});
        for (key, default) in settings_of(&defaults) {
            let node = self.tree.path(&key);
            let value = match key.as_str() {
                _ if node.is_null() => continue,
                "apply.automatic"
                    if node.flag() == Some(true) && (!self.is_trusted || self.source.is_none()) =>
                {
                    findings.push(self.finding(
                        Code::ProtectedKey,
                        node.at,
                        "`apply.automatic` is ignored here; set it in your own config",
                    ));
                    continue;
                }
                key if USERS_KEYS.contains(&key) && !self.is_trusted => {
                    findings.push(self.finding(
                        Code::ProtectedKey,
                        node.at,
                        format!("`{key}` is ignored here; set it in your own config"),
                    ));
                    continue;
                }
                "scan.deny" => {
                    let ids =
                        node.texts().map(|(at, name)| {
                            match self.technology(at, name, technologies)? {
                                Requirement {
                                    technology,
                                    range: None,
                                } => Ok(technology),
                                _ => Err(self
                                    .error(at, "`scan.deny` takes technologies without a version")),
                            }
                        });
                    ids.map(|id| id.map(String::from)).collect::<Result<_>>()?
                }
                "scan.roles" => node
                    .entries()
                    .map(|(folder, role)| self.role(folder, role))
                    .collect::<Result<_>>()?,
                key if FOLDER_KEYS.contains(&key) => json!(self.folders(env, node, findings)),
                _ => conform(node, default).unwrap_or_default(),
            };
            *key.split('.')
                .fold(&mut values, |table, name| &mut table[name]) = value;
        }
        Ok(values)
    }

    fn role(&self, folder: &str, role: &Node) -> Result<(String, serde_json::Value)> {
        let folder = folder
            .replace('\\', "/")
            .trim_start_matches("./")
            .trim_matches('/')
            .to_owned();
        let names = Role::NAMED.map(|role| text::label(&role));
        match role
            .text()
            .filter(|role| names.iter().any(|name| name == role))
        {
            Some(role) => Ok((folder, role.into())),
            None => Err(self.error(
                role.at,
                format!(
                    "the role of `{folder}` must be {}",
                    text::series(names, "or")
                ),
            )),
        }
    }

    fn folders(&self, env: &Env, node: &Node, findings: &mut Vec<Finding>) -> Vec<String> {
        let mut folders = Vec::new();
        for (at, written) in node.texts() {
            let folder = env.resolve(&self.base, Path::new(written));
            let climbs = folder.components().any(|part| part == Component::ParentDir);
            if !self.is_trusted
                && (climbs || !folder.starts_with(&self.base) || disk::escapes(&self.base, &folder))
            {
                let message = format!(
                    "`{written}` is outside the repository and is ignored; name it in your own config"
                );
                findings.push(self.finding(Code::OutsideRepository, at, message));
            } else {
                folders.push(folder.to_string_lossy().into_owned());
            }
        }
        folders
    }
}

/// A tree that holds only `node`, at a dotted key.
fn nest(key: &str, node: Node) -> Node {
    key.rsplit('.').fold(node, |inner, name| Node {
        at: inner.at,
        value: Value::Map(vec![(name.into(), inner)]),
    })
}

/// Each setting's dotted key and default. An empty table is one setting, whose keys are the user's.
fn settings_of(table: &Node) -> Vec<(String, &Node)> {
    let nested = table
        .entries()
        .flat_map(|(name, node)| match node.entries().next() {
            Some(_) => settings_of(node)
                .into_iter()
                .map(|(key, default)| (format!("{name}.{key}"), default))
                .collect(),
            None => vec![(name.to_owned(), node)],
        });
    nested.collect()
}

/// A key is as often in the wrong table as misspelt.
fn nearest_key(table: &str, name: &str, defaults: &Node) -> String {
    if matches!(name, "never_load" | "always_load") {
        return format!(
            "`{name}` goes on the helper's page, such as .kitroute/wiki/entities/skills/NAME.md"
        );
    }
    let keys: Vec<String> = settings_of(defaults)
        .into_iter()
        .map(|(key, _)| key)
        .collect();
    let siblings = if table.is_empty() {
        defaults
    } else {
        defaults.path(table.trim_end_matches('.'))
    };
    let moved = keys
        .iter()
        .find(|key| key.rsplit('.').next() == Some(name))
        .cloned();
    let misspelt = text::nearest(name, siblings.entries().map(|(key, _)| key))
        .map(|key| format!("{table}{key}"));
    let known = || {
        format!(
            "the keys here are {}",
            text::series(siblings.entries().map(|(key, _)| key), "and")
        )
    };
    moved
        .or(misspelt)
        .map_or_else(known, |key| format!("did you mean `{key}`?"))
}

/// `node` in the type of `default`, or what it should have been. Every fractional setting is a share.
fn conform(node: &Node, default: &Node) -> Result<serde_json::Value, &'static str> {
    match &default.value {
        Value::Bool(_) => node.flag().map(Into::into).ok_or("true or false"),
        Value::Number(number) if number.contains('.') => {
            let share = node.text().and_then(|text| text.parse::<f64>().ok());
            share
                .filter(|share| (0.0..=1.0).contains(share))
                .map(Into::into)
                .ok_or("a number from 0 to 1")
        }
        Value::Number(_) => node
            .text()
            .and_then(|text| text.parse::<u32>().ok())
            .map(Into::into)
            .ok_or("a whole number, 0 or more, and under 4294967296"),
        Value::List(_) => {
            let is_list = matches!(node.value, Value::List(_) | Value::Text(_));
            let items = node
                .items()
                .iter()
                .map(|item| item.text().map(serde_json::Value::from));
            items
                .collect::<Option<_>>()
                .filter(|_| is_list)
                .ok_or("a list of strings")
        }
        Value::Map(_) if node.is_map() => Ok(node.to_json()),
        Value::Map(_) => Err("a table"),
        Value::Text(_) | Value::Null => node.text().map(Into::into).ok_or("a string"),
    }
}
