//! Fills in the variables that a server's entry refers to, in one host's syntax.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use regex::{Captures, Regex};
use serde::Deserialize;

use crate::support::disk;
use crate::support::env::Env;

/// A reference in any syntax. A test fails if it does not compile.
static REFERENCE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let forms = [
        r"\$\{(?<braced>[^{}:]+)(?::-(?<default>[^{}]*))?\}",
        r"\$(?<bare>[A-Za-z_]\w*)",
        r"(?<dollar>\$)?\{(?<tag>env|file|input):(?<tagged>[^{}]+)\}",
    ];
    Regex::new(&forms.join("|")).ok()
});

/// The `server_start.references` of a host in `catalog/hosts.toml`, which explains each.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    None,
    Braces,
    Shell,
    Editor,
    Tagged,
}

/// Fills in the references of one entry.
pub struct Filler<'a> {
    pub syntax: Syntax,
    pub env: &'a Env,
    pub repo: &'a Path,
    /// The config that has the entry.
    pub file: &'a Path,
    /// Each value that has been filled in so far.
    pub values: Vec<String>,
}

impl Filler<'_> {
    /// What the host would not fill in stays as it is written.
    pub fn fill(&mut self, written: &str) -> Result<String> {
        let mut filled = String::new();
        let mut done = 0;
        for reference in references(written) {
            if let Some(whole) = reference.get(0)
                && let Some(value) = self.value(&reference)?
            {
                filled += &written[done..whole.start()];
                filled += &value;
                done = whole.end();
                self.values.push(value);
            }
        }
        Ok(filled + &written[done..])
    }

    fn value(&self, reference: &Captures<'_>) -> Result<Option<String>> {
        let part = |name| reference.name(name).map(|found| found.as_str());
        if let (Some(tag), Some(name)) = (part("tag"), part("tagged")) {
            return self.tagged_value(tag, name, part("dollar").is_some());
        }
        Ok(match (self.syntax, part("braced"), part("bare")) {
            (Syntax::Braces | Syntax::Shell, Some(name), _) | (Syntax::Shell, _, Some(name)) => {
                self.env.var(name).or(part("default")).map(str::to_owned)
            }
            (Syntax::Editor, Some(name), _) => self.editor_value(name),
            _ => None,
        })
    }

    fn tagged_value(&self, tag: &str, name: &str, has_dollar: bool) -> Result<Option<String>> {
        Ok(match (self.syntax, tag, has_dollar) {
            (Syntax::Editor, "env", true) | (Syntax::Tagged, "env", false) => {
                Some(self.env.var(name).unwrap_or("").to_owned())
            }
            (Syntax::Editor, "input", true) => {
                bail!("it needs the input `{name}`, which only the host can ask you for")
            }
            (Syntax::Tagged, "file", false) => {
                let folder = self.file.parent().unwrap_or(self.repo);
                let path = self.env.resolve(folder, Path::new(name));
                let text = disk::followed(&path)
                    .read_text()
                    .with_context(|| format!("it needs {}", path.display()))?;
                Some(text.trim().to_owned())
            }
            _ => None,
        })
    }

    fn editor_value(&self, name: &str) -> Option<String> {
        let path = match name {
            "workspaceFolder" => self.repo.to_owned(),
            "workspaceFolderBasename" => self.repo.file_name()?.into(),
            "userHome" => self.env.home()?,
            "pathSeparator" | "/" => std::path::MAIN_SEPARATOR_STR.into(),
            _ => return None,
        };
        Some(path.to_string_lossy().into_owned())
    }
}

/// The variables and files that `written` refers to. A bare `$NAME` is left out, since it may as
/// well be part of a password.
pub fn referenced_names(written: &str) -> Vec<&str> {
    references(written)
        .filter_map(|reference| reference.name("braced").or(reference.name("tagged")))
        .map(|name| name.as_str())
        .collect()
}

fn references(written: &str) -> impl Iterator<Item = Captures<'_>> {
    REFERENCE
        .iter()
        .flat_map(move |pattern| pattern.captures_iter(written))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_syntax_fills_in_its_own_references_only() {
        let env = Env::new("/".into(), [("A".into(), "v".into())]);
        let written = "${A} $A {env:A} ${B:-d} ${B} ${workspaceFolder}";
        for (syntax, expected) in [
            (Syntax::None, written),
            (Syntax::Braces, "v $A {env:A} d ${B} ${workspaceFolder}"),
            (Syntax::Shell, "v v {env:A} d ${B} ${workspaceFolder}"),
            (Syntax::Tagged, "${A} $A v ${B:-d} ${B} ${workspaceFolder}"),
            (Syntax::Editor, "${A} $A {env:A} ${B:-d} ${B} /shop"),
        ] {
            let mut filler = Filler {
                syntax,
                env: &env,
                repo: Path::new("/shop"),
                file: Path::new("/shop/config.json"),
                values: Vec::new(),
            };
            assert_eq!(filler.fill(written).unwrap(), expected);
        }
    }
}
