//! How an MCP server is started or reached.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Launch {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub url: Option<String>,
    pub transport: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// Names of variables, never values.
    pub env: Vec<String>,
    pub placeholders: Vec<String>,
}

impl Launch {
    /// The command line or the address, to show to a person.
    pub fn describe(&self) -> String {
        let words = self
            .url
            .iter()
            .chain(&self.command)
            .chain(&self.args)
            .map(|word| {
                if word.is_empty() || word.contains(char::is_whitespace) {
                    format!("{word:?}")
                } else {
                    word.clone()
                }
            });
        words
            .chain(
                self.headers
                    .iter()
                    .map(|(name, value)| format!("({name}: {value})")),
            )
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// As the `launch` of a page.
    pub fn to_keys(&self) -> serde_json::Value {
        let mut keys = serde_json::json!(self);
        let empties = [
            serde_json::Value::Null,
            serde_json::json!([]),
            serde_json::json!({}),
        ];
        keys.as_object_mut()
            .into_iter()
            .for_each(|keys| keys.retain(|_, value| !empties.contains(value)));
        keys
    }

    /// Sends a header from a variable: the one that `written` names, or one named for the header. A value is dropped.
    pub fn pass_header(&mut self, header: &str, written: &str) {
        let named = written
            .split_once('{')
            .and_then(|(_, rest)| rest.split(['}', ':']).find(|name| *name != "env"));
        let variable = crate::support::text::slug(named.unwrap_or(header))
            .replace('-', "_")
            .to_uppercase();
        let scheme = if written.starts_with("Bearer ") {
            "Bearer "
        } else {
            ""
        };
        self.headers
            .insert(header.to_owned(), format!("{scheme}${{{variable}}}"));
        self.env.push(variable);
    }

    /// What two configurations of one server have in common: its address, package, image or program.
    pub fn identity(&self) -> Option<String> {
        if let Some(url) = &self.url {
            return Some(
                url.split(['?', '#'])
                    .next()?
                    .trim_end_matches('/')
                    .to_owned(),
            );
        }
        let command = self.command.as_deref()?.rsplit(['/', '\\']).next()?;
        let takes_value = [
            "-e",
            "--env",
            "-v",
            "--volume",
            "--mount",
            "--name",
            "--network",
            "--env-file",
            "--from",
        ];
        let mut operands = self.args.iter().enumerate().filter(|(index, arg)| {
            let previous = index
                .checked_sub(1)
                .map_or("", |previous| &self.args[previous]);
            let is_verb = ["run", "dlx", "x", "exec", "tool", "/c", "npx"].contains(&arg.as_str());
            !arg.starts_with('-') && !takes_value.contains(&previous) && !is_verb
        });
        let mut operand = || operands.next().map(|(_, operand)| operand.as_str());
        let unversioned = |package: &str| {
            let end = package
                .char_indices()
                .skip(1)
                .find(|(_, c)| "@=".contains(*c))
                .map_or(package.len(), |(at, _)| at);
            package[..end].to_owned()
        };
        Some(
            match command.trim_end_matches(".exe").trim_end_matches(".cmd") {
                "docker" | "podman" => {
                    let parts: Vec<&str> = operand()?.rsplit('/').take(2).collect();
                    format!(
                        "{}/{}",
                        parts.get(1).unwrap_or(&""),
                        parts.first()?.split([':', '@']).next()?
                    )
                }
                "npx" | "bunx" | "pnpm" | "pnpx" | "yarn" | "uvx" | "uv" | "pipx" | "dnx"
                | "cmd" => match unversioned(operand()?) {
                    bridge if bridge == "mcp-remote" => Self {
                        url: operand().map(Into::into),
                        ..Self::default()
                    }
                    .identity()?,
                    package => package,
                },
                program => format!("{program} {}", operand().unwrap_or("")),
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_keeps_its_identity_across_versions_and_runners() {
        let identity = |line: &str| {
            let mut words = line.split(' ').map(str::to_owned);
            Launch {
                command: words.next(),
                args: words.collect(),
                ..Launch::default()
            }
            .identity()
            .unwrap()
        };
        assert_eq!(
            identity("npx -y @scope/server@latest --port 1"),
            identity("cmd /c npx @scope/server")
        );
        assert_eq!(
            identity("docker run -i -e TOKEN host.invalid/org/server:1"),
            identity("podman run org/server")
        );
        assert_eq!(
            identity("npx mcp-remote https://host.invalid/mcp/"),
            "https://host.invalid/mcp"
        );
        assert_ne!(identity("uvx one"), identity("uvx other"));
    }
}
