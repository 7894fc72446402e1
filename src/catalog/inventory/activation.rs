//! When a skill's author wants it to be used, as its frontmatter says.

use serde::{Deserialize, Serialize};

use crate::support::tree::Node;

/// Every card is cached, so these lists are bounded.
const MAX_ITEMS: usize = 64;
const MAX_ITEM_BYTES: usize = 200;

/// The keys by which a skill asks its host for permissions, hooks, a model or a context of its own.
const HOST_KEYS: [&str; 5] = ["allowed-tools", "hooks", "model", "context", "agent"];
/// What a host replaces in a skill's text: its arguments, and commands that are run on loading.
const HOST_MARKS: [&str; 4] = ["$ARGUMENTS", " !`", "\n!`", "```!"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Activation {
    /// Words and phrases that call for the skill.
    pub triggers: Vec<String>,
    /// Globs of the files that it is for. Empty if it is for any.
    pub paths: Vec<String>,
    /// Only a person may start it.
    pub is_manual: bool,
    /// It has `paths` in the form by which a host lists it only once such a file is touched.
    pub waits_for_files: bool,
    /// It works only when a host starts it, and not as served text.
    pub needs_host: bool,
    /// For a subagent, the names of the skills that it is given at its start.
    pub preloads: Vec<String>,
}

impl Activation {
    /// Each key may stand at the top of the frontmatter, or under `metadata`.
    pub(super) fn read(keys: &Node, body: &str) -> Self {
        let mut activation = Self::default();
        for map in [keys, keys.get("metadata")] {
            for key in ["triggers", "trigger"] {
                activation.triggers.extend(map.get(key).words());
            }
            for key in ["paths", "globs"] {
                for (_, written) in map.get(key).texts() {
                    activation.paths.extend(split_globs(written));
                }
            }
        }
        activation.preloads = keys.get("skills").words();
        for list in [
            &mut activation.triggers,
            &mut activation.paths,
            &mut activation.preloads,
        ] {
            list.retain(|item| item.len() <= MAX_ITEM_BYTES);
            list.truncate(MAX_ITEMS);
        }
        activation.is_manual = keys.get("disable-model-invocation").flag() == Some(true);
        activation.waits_for_files = keys.get("paths").texts().next().is_some();
        activation.needs_host = HOST_KEYS.iter().any(|key| keys.has(key))
            || HOST_MARKS.iter().any(|mark| body.contains(mark))
            || body.starts_with("!`");
        activation
    }
}

/// Splits `*.go, src/**/*.{ts,tsx}` at the commas that are not within braces.
fn split_globs(written: &str) -> Vec<String> {
    let mut depth = 0;
    let globs = written.split(|c| {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    });
    globs
        .map(str::trim)
        .filter(|glob| !glob.is_empty())
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::frontmatter;

    fn read(keys: &str) -> Activation {
        Activation::read(&frontmatter::parse(&format!("---\n{keys}\n---\n")).keys, "")
    }

    #[test]
    fn triggers_are_read_in_every_form_that_authors_write() {
        for keys in [
            "triggers: [auth, sign in]",
            "triggers: auth, sign in",
            "metadata:\n  triggers: auth, sign in",
            "triggers:\n  - auth\n  - sign in",
        ] {
            assert_eq!(read(keys).triggers, ["auth", "sign in"], "{keys}");
        }
    }

    #[test]
    fn a_comma_within_braces_does_not_end_a_glob() {
        for keys in [
            "paths: '*.go, **/*.{ts,tsx}'",
            "globs: ['*.go', '**/*.{ts,tsx}']",
        ] {
            assert_eq!(read(keys).paths, ["*.go", "**/*.{ts,tsx}"], "{keys}");
        }
    }
}
