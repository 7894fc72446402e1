//! The manifests of Ruby, PHP, Elixir, Dart, R, Julia and Haskell.

use super::Outcome;
use super::code::Token::{self, Sign, Text, Word};
use super::code::{self, Code, Comments};
use crate::scan::facts::{Fact, Facts};
use crate::support::tree;

/// A Gemfile or a gemspec.
pub fn gems(source: &str, out: &mut Facts) -> Outcome {
    let code = Code::new(source, Comments::Hash)?.continued_after(&[',']);
    let mut blocks: Vec<bool> = Vec::new();
    for (at, line) in code.lines() {
        let names = |group: &str| {
            line.iter()
                .any(|token| *token == Word(group) || *token == Text(group))
        };
        let is_dev = blocks.last() == Some(&true)
            || ((names("development") || names("test")) && !names("production"));
        let mut arguments = line
            .iter()
            .skip(1)
            .filter(|token| !matches!(token, Sign('(' | ',' | '[')))
            .map_while(Token::text);
        match line {
            [Word(call), ..] if *call == "gem" || call.ends_with("_dependency") => {
                let Some(name) = arguments.next() else {
                    continue;
                };
                let range = arguments.collect::<Vec<_>>().join(", ");
                out.add(
                    Fact::new("gem", name, at)
                        .version(Some(&range))
                        .dev(is_dev || call.contains("development")),
                );
            }
            [Word("ruby"), ..] => {
                out.add(Fact::new("runtime", "ruby", at).version(arguments.next()))
            }
            [Word("end"), ..] => drop(blocks.pop()),
            [Word("if" | "unless" | "case"), ..] | [.., Word("do") | Sign('|')] => {
                blocks.push(is_dev)
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn composer(source: &str, out: &mut Facts) -> Outcome {
    let manifest = tree::json(source)?;
    out.table("composer", manifest.get("require"), false);
    out.table("composer", manifest.get("require-dev"), true);
    out.runtime("php", manifest.path("require.php"));
    Ok(())
}

/// `{:phoenix, "~> 1.7"}` and `{:heroicons, github: "…"}`.
pub fn mix(source: &str, out: &mut Facts) -> Outcome {
    for (at, tail) in Code::new(source, Comments::Hash)?.flowing().tails() {
        match tail {
            [Sign('{'), Sign(':'), Word(name), Sign(','), source, ..] => {
                let options = code::enclosed(&tail[1..]);
                if !matches!(source, Text(_) | Sign('@'))
                    && !options.contains(&Word("git"))
                    && !options.contains(&Word("github"))
                {
                    continue;
                }
                let is_dev = options.contains(&Word("only")) && !options.contains(&Word("prod"));
                out.add(
                    Fact::new("hex", *name, at)
                        .version(source.text())
                        .dev(is_dev),
                );
            }
            [Word("elixir"), Sign(':'), Text(range), ..] => {
                out.add(Fact::new("runtime", "elixir", at).version(Some(range)))
            }
            [Word("apps_path"), Sign(':'), Text(folder), ..] => {
                out.member(&format!("{folder}/*"), "mix.exs")
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn pubspec(source: &str, out: &mut Facts) -> Outcome {
    let manifest = tree::yaml(source)?;
    out.table("pub", manifest.get("dependencies"), false);
    out.table("pub", manifest.get("dev_dependencies"), true);
    out.keys("pubspec.yaml:", &manifest);
    out.runtime("dart", manifest.path("environment.sdk"));
    out.members(manifest.get("workspace"), "pubspec.yaml");
    Ok(())
}

pub fn julia(source: &str, out: &mut Facts) -> Outcome {
    let project = tree::toml(source)?;
    out.facts.extend(
        project
            .get("deps")
            .entries()
            .map(|(name, node)| Fact::new("julia", name, node.at)),
    );
    Ok(())
}

pub fn r_description(source: &str, out: &mut Facts) -> Outcome {
    field_lists(
        "cran",
        source,
        &[
            ("depends", false),
            ("imports", false),
            ("linkingto", false),
            ("suggests", true),
        ],
        out,
    )
}

pub fn cabal(source: &str, out: &mut Facts) -> Outcome {
    field_lists("hackage", source, &[("build-depends", false)], out)
}

/// `Field: a (>= 1), b`, running on over the lines that are indented further. `fields` says which are for development.
fn field_lists(
    space: &'static str,
    source: &str,
    fields: &[(&str, bool)],
    out: &mut Facts,
) -> Outcome {
    code::refuse_conflict(source)?;
    let mut open: Option<(usize, bool)> = None;
    for (at, line) in code::uncommented(source, "--").filter(|(_, line)| !line.is_empty()) {
        let indent = line.len() - line.trim_start().len();
        let mut list = line;
        if open.is_none_or(|(opened_at, _)| indent <= opened_at) {
            let (field, rest) = line.split_once(':').unwrap_or((line, ""));
            open = fields
                .iter()
                .find(|(name, _)| field.trim().eq_ignore_ascii_case(name))
                .map(|&(_, dev)| (indent, dev));
            list = rest;
        }
        if let Some((_, is_dev)) = open {
            let names = list
                .split(',')
                .filter_map(|item| item.trim().split([' ', '(', '>', '<', '=', '^']).next());
            out.facts.extend(
                names
                    .filter(|name| !name.is_empty())
                    .map(|name| Fact::new(space, name, at).dev(is_dev)),
            );
        }
    }
    Ok(())
}
