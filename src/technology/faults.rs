//! Checks a rule for parts that could never have an effect, such as a misspelt ecosystem.

use std::collections::BTreeMap;

use super::ecosystems::{self, ECOSYSTEMS, IMPORT_LANGUAGES, RUNTIME};
use super::registry::Technologies;
use super::rule::Rule;
use crate::support::text;
use crate::support::wildcard::Wildcard;

impl Technologies {
    /// The message for an id that no rule has.
    pub fn unknown(&self, id: &str) -> String {
        let ids = self.all().iter().map(|rule| rule.id.as_str());
        let otherwise = "add a rule for it under `[technologies]` in the config";
        let fix = text::did_you_mean(id, ids, otherwise);
        format!("unknown technology `{id}`; {fix}")
    }

    /// A message for each part of `rule` that could never have an effect.
    pub fn faults(&self, rule: &Rule) -> Vec<String> {
        let mut faults = Vec::new();
        if rule.id.is_empty() || text::slug(&rule.id) != rule.id {
            faults.push("the id must be lowercase letters, digits and hyphens".to_owned());
        }
        for id in rule.related() {
            if self.get(id).is_none() {
                faults.push(self.unknown(id));
            }
        }
        faults.extend(unknown_keys("packages", &rule.packages, ECOSYSTEMS));
        faults.extend(unknown_keys("imports", &rule.imports, IMPORT_LANGUAGES));
        let name_lists = rule.packages.values().chain(rule.imports.values());
        for name in name_lists.flatten().chain(&rule.env) {
            if has_misplaced_star(name) {
                faults.push(format!("`{name}`: a `*` may only end a longer name"));
            }
        }
        for key in &rule.keys {
            if !key.contains(':') {
                faults.push(format!("`{key}` in `keys` must read `file:key`"));
            }
        }
        for package in &rule.versioned {
            if !can_give_version(rule, package) {
                faults.push(format!(
                    "`{package}` in `versioned` must read `ecosystem:name` and be in `packages`"
                ));
            }
        }
        faults
    }
}

/// A message for each key of `table` that is not among `known`.
fn unknown_keys(
    table_name: &str,
    table: &BTreeMap<String, Vec<String>>,
    known: &[&str],
) -> Vec<String> {
    let mut faults = Vec::new();
    for key in table.keys() {
        if !known.contains(&key.as_str()) {
            let otherwise = format!("use {}", text::series(known, "or"));
            let fix = text::did_you_mean(key, known.iter().copied(), &otherwise);
            faults.push(format!("unknown key `{table_name}.{key}`; {fix}"));
        }
    }
    faults
}

fn has_misplaced_star(name: &str) -> bool {
    name == "*" || name.strip_suffix('*').unwrap_or(name).contains('*')
}

/// Whether a scan would ever see `package`, an entry of the rule's `versioned`. A runtime is seen
/// without being in `packages`, since a rule may take a version from one that does not prove it.
fn can_give_version(rule: &Rule, package: &str) -> bool {
    let (ecosystem, name) = package.split_once(':').unwrap_or(("", ""));
    if ecosystem == RUNTIME {
        return true;
    }
    let Some(patterns) = rule.packages.get(ecosystem) else {
        return false;
    };
    let conventions = ecosystems::conventions(ecosystem);
    let name = conventions.normalise(name);
    patterns
        .iter()
        .any(|pattern| Wildcard::new(conventions.normalise(pattern)).matches(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shipped_rule_is_sound() {
        let technologies = Technologies::shipped();
        assert!(technologies.all().len() >= 500);
        let mut faults = Vec::new();
        for rule in technologies.all() {
            for fault in technologies.faults(rule) {
                faults.push(format!("{}: {fault}", rule.id));
            }
            if rule.name.is_empty() {
                faults.push(format!("{}: no name", rule.id));
            }
        }
        assert_eq!(faults, [""; 0]);
    }
}
