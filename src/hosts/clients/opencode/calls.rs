//! When OpenCode lets its model call kitroute. It allows every tool unless a rule says otherwise.

use super::{CONFIG, Opencode, user_config};
use crate::hosts::adapter::Project;
use crate::hosts::adapter::calls::{self, Calls, Config, Obstacle, OwnEntry, Permission};
use crate::hosts::adapter::servers::{SERVER_NAME, ServerSetup};
use crate::support::edit::Edit;
use crate::support::tree::Node;
use crate::support::wildcard::Wildcard;

/// A setting that decides whether a tool runs.
struct Rule<'a> {
    config: &'a Config,
    key: &'static str,
    pattern: &'a str,
    /// `allow`, `ask` or `deny`.
    action: &'a str,
}

impl Calls for Opencode {
    /// Only a user who has OpenCode ask before every tool needs a rule.
    fn allow(&self, project: &Project<'_>, setup: &ServerSetup<'_>) -> Permission {
        let mut permission = Permission::default();
        let Some(file) = project.locate(setup.scope.pick(CONFIG, user_config(project))) else {
            return permission;
        };
        // A file that cannot be read has no rule to go by, and `doctor` reports it.
        let configs = Config::read_all(project, &project.table.skill_settings).unwrap_or_default();
        for tool in &setup.allowed_tools {
            let name = format!("{SERVER_NAME}_{tool}");
            // The rule that an earlier run wrote must not make itself seem needless.
            let mut rules = rules_for(&configs, &name);
            rules.retain(|rule| rule.pattern != name || rule.action != "allow");
            if let Some(Rule {
                pattern: "*",
                action: "ask",
                ..
            }) = rules.last()
            {
                let edit = Edit::set(&file, &["permission", &name], "allow");
                permission.edits.push((tool.clone(), edit));
            }
        }
        permission
    }

    fn check(&self, project: &Project<'_>) -> Result<(), Obstacle> {
        let entry = OwnEntry::first(project)?;
        entry.ensure_serves_skills()?;
        let configs = Config::read_all(project, &project.table.skill_settings)?;
        calls::ensure_enabled(project, configs.iter().rev(), &entry.name)?;
        for tool in calls::needed_tools(project) {
            let name = format!("{}_{tool}", entry.name);
            let Some(rule) = rules_for(&configs, &name).pop() else {
                continue;
            };
            let effect = match rule.action {
                "ask" => format!("asks before {name}"),
                "deny" => format!("denies {name}"),
                _ => continue,
            };
            return Err(Obstacle::setting(&rule.config.file, rule.key, &effect));
        }
        Ok(())
    }
}

/// The rules that cover the tool with this full name. The last one decides.
fn rules_for<'a>(configs: &'a [Config], name: &str) -> Vec<Rule<'a>> {
    let mut rules = Vec::new();
    // `tools` is the older form, and any `permission` overrules it.
    for key in ["tools", "permission"] {
        for config in configs {
            let table = config.keys.get(key);
            let mut patterns: Vec<_> = table.entries().collect();
            // A lone action stands for a rule about every tool.
            if table.text().is_some() {
                patterns.push(("*", table));
            }
            for (pattern, value) in patterns {
                if let Some(action) = action(value)
                    && Wildcard::new(pattern).matches(name)
                {
                    rules.push(Rule {
                        config,
                        key,
                        pattern,
                        action,
                    });
                }
            }
        }
    }
    rules
}

fn action(value: &Node) -> Option<&str> {
    match value.flag() {
        Some(true) => Some("allow"),
        Some(false) => Some("deny"),
        None => value.text_or("*"),
    }
}
