//! Gradle's scripts and convention plugins, in Groovy or Kotlin.

use super::coordinates;
use super::gradle_catalog::{bundle_key, library_key, plugin_key};
use super::gradle_constants::{self, Constants};
use crate::scan::facts::{Fact, Facts, Member, Reference, Usage};
use crate::scan::readers::syntax::Token::{self, Punct, Str, Word};
use crate::scan::readers::syntax::{Dialect, Tokens, after_last, named_argument};
use crate::support::tree::SyntaxError;

/// Blocks and calls that name artifacts without depending on them.
const SKIPPED_CALLS: &[&str] = &[
    "constraints",
    "resolutionStrategy",
    "dependencyManagement",
    "dependencySubstitution",
    "exclude",
    "force",
    "substitute",
];

/// Whether the source files in `folder` are convention plugins, which are a part of the build.
pub fn is_build_logic(folder: &str) -> bool {
    folder
        .split('/')
        .any(|part| matches!(part, "buildSrc" | "build-logic"))
}

/// Cuts a script such as `dependencies { api("a:b:1.0"); api(libs.c) }` into statements at line
/// ends, braces and semicolons, and reads each of them.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::CLike)?.join_lines_after(&[',', '(', '=']);
    // For each open block, whether it or a block around it is one of the skipped calls.
    let mut open_blocks: Vec<bool> = Vec::new();
    let mut constants = Constants::default();
    for (at, line) in tokens.lines() {
        for piece in line.split_inclusive(ends_statement) {
            let statement = match piece {
                [statement @ .., end] if ends_statement(end) => statement,
                _ => piece,
            };
            let call = call_name(statement);
            let is_skipped = SKIPPED_CALLS.contains(&call) || open_blocks.last() == Some(&true);
            // `mavenBom` imports a whole platform, although it stands in `dependencyManagement`.
            if (!is_skipped || call == "mavenBom") && !constants.define(statement, at, out) {
                read_statement(statement, call, at, out);
                gradle_constants::note_mentions(statement, at, usage(call), out);
            }
            if piece.ends_with(&[Punct('{')]) {
                open_blocks.push(is_skipped);
                constants.open_block(statement);
            } else if piece.ends_with(&[Punct('}')]) {
                open_blocks.pop();
                constants.close_block();
            }
        }
    }
    Ok(())
}

fn ends_statement(token: &Token<'_>) -> bool {
    matches!(token, Punct('{' | '}' | ';'))
}

/// `apply` of `pluginManager.apply("java")`. Empty if the statement does not start with a name.
fn call_name<'a>(statement: &[Token<'a>]) -> &'a str {
    match statement.first() {
        Some(Word(name)) => after_last(name, '.'),
        _ => "",
    }
}

/// One statement: a plugin, `include(":app", ":core:data")`, or a call that names dependencies.
fn read_statement(statement: &[Token<'_>], call: &str, at: usize, out: &mut Facts) {
    // Without this punctuation, Kotlin's `id("a").version("1")` reads as `id "a" version "1"`.
    let terms: Vec<Token<'_>> = statement
        .iter()
        .copied()
        .filter(|token| !matches!(token, Punct('(' | ')' | '.')))
        .collect();
    let plugin = plugin(&terms, call, at);
    if terms.ends_with(&[Word("apply"), Word("false")]) {
        // With `apply false` a root project only fixes the version, for whichever project applies
        // the plugin.
        if let Some(plugin) = plugin {
            out.add_offer(unapplied_plugin_key(&plugin), plugin);
        }
    } else if let Some(plugin) = plugin {
        if plugin.version.is_some() {
            out.add(plugin);
        } else {
            out.add_reference(Reference::with_fallback(
                unapplied_plugin_key(&plugin),
                plugin,
            ));
        }
    } else if call == "include" {
        for project in terms.iter().filter_map(Token::string) {
            let folder = project.trim_start_matches(':').replace(':', "/");
            out.add_member(&folder, Member::NO_MANIFEST);
        }
    } else {
        read_dependencies(&terms, at, usage(call), out);
    }
}

/// `id "java" version "1.0"`, `kotlin "jvm"`, `apply "java"` or `apply plugin: "java"`.
fn plugin(terms: &[Token<'_>], call: &str, at: usize) -> Option<Fact> {
    let id = match *terms {
        [Word("id"), Str(id), ..] => id.to_owned(),
        [Word("kotlin"), Str(module), ..] => format!("org.jetbrains.kotlin.{module}"),
        [_, Str(id)] if call == "apply" => id.to_owned(),
        [Word("apply"), ..] => named_argument(terms, "plugin")?.to_owned(),
        _ => return None,
    };
    let version = terms
        .windows(2)
        .find(|pair| pair[0] == Word("version"))
        .and_then(|pair| pair[1].string());
    Some(Fact::new("gradle", id, at).with_version(version))
}

/// The key under which a root project offers the version of a plugin that it does not apply.
fn unapplied_plugin_key(plugin: &Fact) -> String {
    format!("gradle:{}", plugin.name)
}

/// What a configuration such as `implementation` or `androidTestImplementation` is for.
fn usage(configuration: &str) -> Usage {
    let is_for_tests = configuration.to_lowercase().contains("test");
    Usage::dev_if(is_for_tests || matches!(configuration, "classpath" | "compileOnly"))
}

/// `api group: "a", name: "b", version: "1.0"`, `api "a:b:1.0"` or `api libs.b`.
fn read_dependencies(terms: &[Token<'_>], at: usize, usage: Usage, out: &mut Facts) {
    if let Some(group) = named_argument(terms, "group")
        && let Some(name) = named_argument(terms, "name")
    {
        let version = named_argument(terms, "version");
        out.add(
            coordinates::artifact(group, name, at)
                .with_version(version)
                .with_usage(usage),
        );
    }
    for (index, term) in terms.iter().enumerate() {
        if let Str(text) = term
            && let Some(fact) = coordinates::parse(text, at)
        {
            out.add(fact.with_usage(usage));
        } else if let Some(key) = catalog_key(&terms[index..]) {
            out.add_reference(Reference::new(key, at, usage));
        }
    }
}

/// The key of the version catalog's entry that the start of `terms` names: `libs.okhttp`,
/// `testLibs.junit.get`, or in a convention plugin `libs.findLibrary "okhttp"`.
fn catalog_key(terms: &[Token<'_>]) -> Option<String> {
    match *terms {
        [Word(call), Str(alias), ..] if call.ends_with("findLibrary") => Some(library_key(alias)),
        [Word(call), Str(alias), ..] if call.ends_with("findPlugin") => Some(plugin_key(alias)),
        [Word(call), Str(alias), ..] if call.ends_with("findBundle") => Some(bundle_key(alias)),
        [Word(accessor), ..] => {
            let (catalog, alias) = accessor.split_once('.')?;
            if !catalog.to_lowercase().ends_with("libs") {
                return None;
            }
            Some(library_key(alias.trim_end_matches(".get")))
        }
        _ => None,
    }
}
