//! Imports at the top of source files, for what manifests leave open: Python's undeclared and standard
//! modules, Apple's frameworks, C headers and Solidity libraries.

use super::Outcome;
use super::code::{self, Code, Comments, Token};
use crate::scan::facts::{Fact, Facts};
use crate::support::text;

/// An import inside `try` or a function is optional.
pub fn python(source: &str, out: &mut Facts) -> Outcome {
    let mut in_docstring = false;
    for (at, line) in code::uncommented(source, "#") {
        let mut words = line
            .split([' ', '\t', ',', '('])
            .filter(|word| !word.is_empty());
        let modules: Vec<String> = match words.next() {
            _ if in_docstring => Vec::new(),
            Some("import") => line
                .trim()
                .trim_start_matches("import")
                .split(',')
                .filter_map(|item| item.split_whitespace().next())
                .map(Into::into)
                .collect(),
            // The first name too, for namespace packages: `from google import genai`.
            Some("from") => match (words.next(), words.next(), words.next()) {
                (Some(module), Some("import"), Some(name))
                    if name.starts_with(char::is_lowercase) =>
                {
                    vec![format!("{module}.{name}")]
                }
                (Some(module), Some("import"), _) => vec![module.to_owned()],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        let is_optional = line.starts_with([' ', '\t']);
        out.facts.extend(
            modules
                .into_iter()
                .map(|module| Fact::new("import:python", module, at).dev(is_optional)),
        );
        in_docstring ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
    }
    Ok(())
}

pub fn swift(source: &str, out: &mut Facts) -> Outcome {
    for (at, line) in Code::new(source, Comments::Slashes)?.lines() {
        if let [.., Token::Word("import"), Token::Word(module)] = line {
            out.add(Fact::new(
                "import:swift",
                module.split('.').next().unwrap_or(module),
                at,
            ));
        }
    }
    Ok(())
}

pub fn c(source: &str, out: &mut Facts) -> Outcome {
    for (at, line) in text::lines_with_offsets(source) {
        let included = line
            .strip_prefix("#include")
            .or(line.strip_prefix("#import"));
        let header = included.and_then(|rest| rest.split(['<', '>', '"']).nth(1));
        out.facts
            .extend(header.map(|header| Fact::new("import:c", header, at)));
    }
    Ok(())
}

pub fn solidity(source: &str, out: &mut Facts) -> Outcome {
    for (at, tail) in Code::new(source, Comments::Slashes)?.tails() {
        if let [Token::Word("import" | "from"), Token::Text(path), ..] = tail {
            out.add(Fact::new("import:solidity", *path, at));
        }
    }
    Ok(())
}
