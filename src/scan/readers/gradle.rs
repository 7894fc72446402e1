//! Gradle's scripts, convention plugins and version catalogs.

use super::Outcome;
use super::code::Token::{self, Sign, Text, Word};
use super::code::{self, Code, Comments};
use super::jvm::without_scala_version;
use crate::scan::facts::{Fact, Facts, Reference};
use crate::support::tree::{self, Node};

/// Blocks and calls that name artifacts without depending on them.
const NOT_DEPENDING: &[&str] = &[
    "constraints",
    "resolutionStrategy",
    "dependencyManagement",
    "dependencySubstitution",
    "exclude",
    "force",
    "substitute",
];

pub fn script(source: &str, out: &mut Facts) -> Outcome {
    let code = Code::new(source, Comments::Slashes)?.continued_after(&[',', '(']);
    // For each open block, whether it or one around it is of that kind.
    let mut blocks: Vec<bool> = Vec::new();
    for (at, line) in code.lines() {
        let mut start = 0;
        for (index, token) in line.iter().enumerate().chain([(line.len(), &Sign(';'))]) {
            let Sign(sign @ ('{' | '}' | ';')) = token else {
                continue;
            };
            let tokens = &line[std::mem::replace(&mut start, index + 1)..index];
            let verb = if let Some(Word(word)) = tokens.first() {
                word.rsplit('.').next().unwrap_or(word)
            } else {
                ""
            };
            let is_passed_over = NOT_DEPENDING.contains(&verb) || blocks.last() == Some(&true);
            if !is_passed_over || verb == "mavenBom" {
                statement(tokens, verb, at, out);
            }
            match sign {
                '{' => blocks.push(is_passed_over),
                '}' => drop(blocks.pop()),
                _ => {}
            }
        }
    }
    Ok(())
}

fn statement(tokens: &[Token<'_>], verb: &str, at: usize, out: &mut Facts) {
    let bare: Vec<Token<'_>> = tokens
        .iter()
        .copied()
        .filter(|token| !matches!(token, Sign('(' | ')' | '.')))
        .collect();
    let is_dev =
        verb.to_lowercase().contains("test") || matches!(verb, "classpath" | "compileOnly");
    let version = bare
        .windows(2)
        .find(|pair| pair[0] == Word("version"))
        .and_then(|pair| pair[1].text());
    let plugin = |id: &str| Fact::new("gradle", id, at).version(version);

    let declared = match bare[..] {
        [Word("id"), Text(id), ..] => Some(plugin(id)),
        [Word("kotlin"), Text(id), ..] => Some(plugin(&format!("org.jetbrains.kotlin.{id}"))),
        [_, Text(id)] if verb == "apply" => Some(plugin(id)),
        [Word("apply"), ..] => code::argument(&bare, "plugin").map(plugin),
        _ => None,
    };
    // With `apply false` a root project only fixes the version, for whichever project applies it.
    let is_unapplied = bare.ends_with(&[Word("apply"), Word("false")]);
    match declared {
        Some(fact) if is_unapplied => return out.offer(format!("gradle:{}", fact.name), fact),
        Some(fact) if fact.version.is_none() => {
            return out.refer_or(format!("gradle:{}", fact.name), fact);
        }
        Some(fact) => return out.add(fact),
        None if is_unapplied => return,
        None => {}
    }
    if verb == "include" {
        let projects = bare.iter().filter_map(Token::text);
        return projects.for_each(|project| {
            out.member(&project.trim_start_matches(':').replace(':', "/"), "")
        });
    }
    if let (Some(group), Some(name)) = (
        code::argument(&bare, "group"),
        code::argument(&bare, "name"),
    ) {
        out.add(
            Fact::new("maven", format!("{group}:{name}"), at)
                .version(code::argument(&bare, "version"))
                .dev(is_dev),
        );
    }
    for start in 0..bare.len() {
        let alias = match bare[start..] {
            [Word(call), Text(alias), ..] if call.ends_with("findLibrary") => alias.to_owned(),
            [Word(call), Text(alias), ..] if call.ends_with("findPlugin") => {
                format!("plugins.{alias}")
            }
            [Word(call), Text(alias), ..] if call.ends_with("findBundle") => {
                format!("bundles.{alias}")
            }
            [Word(accessor), ..] => match accessor.split_once('.') {
                Some((catalog, alias)) if catalog.to_lowercase().ends_with("libs") => {
                    alias.trim_end_matches(".get").to_owned()
                }
                _ => continue,
            },
            [Text(text), ..] => {
                out.facts
                    .extend(coordinates(text, at).map(|fact| fact.dev(is_dev)));
                continue;
            }
            _ => continue,
        };
        out.references
            .push(Reference::new(catalog_key(&alias), at, is_dev));
    }
}

/// `group:artifact`, with or without a version.
fn coordinates(text: &str, at: usize) -> Option<Fact> {
    let mut parts = text.split(':');
    let (group, artifact) = (parts.next()?, without_scala_version(parts.next()?));
    let is_name = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    (is_name(group) && is_name(artifact))
        .then(|| Fact::new("maven", format!("{group}:{artifact}"), at).version(parts.next()))
}

/// Gradle takes `-`, `_` and `.` in an alias for the same thing.
fn catalog_key(alias: &str) -> String {
    format!("libs:{}", alias.replace(['-', '_'], "."))
}

pub fn catalog(source: &str, out: &mut Facts) -> Outcome {
    let catalog = tree::toml(source)?;
    let version = |entry: &Node| {
        let named = entry
            .path("version.ref")
            .text()
            .map(|name| catalog.get("versions").get(name));
        named
            .unwrap_or(entry.get("version"))
            .text_or("require")
            .map(str::to_owned)
    };
    let library = |entry: &Node| {
        let parts = entry
            .get("group")
            .text()
            .zip(entry.get("name").text())
            .map(|(group, name)| format!("{group}:{name}"));
        let fact = coordinates(entry.text_or("module").or(parts.as_deref())?, entry.at)?;
        Some(if fact.version.is_some() {
            fact
        } else {
            fact.version(version(entry).as_deref())
        })
    };
    let libraries = catalog
        .get("libraries")
        .entries()
        .filter_map(|(alias, entry)| Some((catalog_key(alias), library(entry)?)));
    let libraries: std::collections::BTreeMap<String, Fact> = libraries.collect();
    for (bundle, aliases) in catalog.get("bundles").entries() {
        for fact in aliases
            .texts()
            .filter_map(|(_, alias)| libraries.get(&catalog_key(alias)))
        {
            out.offer(catalog_key(&format!("bundles.{bundle}")), fact.clone());
        }
    }
    out.offers.extend(libraries);
    for (alias, entry) in catalog.get("plugins").entries() {
        let Some(written) = entry.text_or("id") else {
            continue;
        };
        let (id, own) = written
            .split_once(':')
            .map_or((written, version(entry)), |(id, own)| {
                (id, Some(own.to_owned()))
            });
        out.offer(
            catalog_key(&format!("plugins.{alias}")),
            Fact::new("gradle", id, entry.at).version(own.as_deref()),
        );
    }
    Ok(())
}
