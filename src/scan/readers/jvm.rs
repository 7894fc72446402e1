//! Maven, sbt and Clojure's tools.

use std::collections::HashMap;

use super::code::{Code, Comments, Token};
use super::{Outcome, xml};
use crate::scan::facts::{Fact, Facts};

pub fn maven(source: &str, out: &mut Facts) -> Outcome {
    let source = xml::lenient(source);
    let document = xml::parse(&source)?;
    let tables = document
        .root_element()
        .children()
        .filter(|node| xml::name(*node) == "properties");
    let properties: HashMap<&str, _> = tables
        .flat_map(|table| table.children())
        .map(|node| (xml::name(node), node))
        .collect();
    let resolve =
        |value| match str::strip_prefix(value, "${").and_then(|name| name.strip_suffix('}')) {
            Some(name) => properties.get(name)?.text(),
            None => Some(value),
        };
    for node in document.descendants() {
        let at = node.range().start;
        match xml::name(node) {
            "module" => out.member(node.text().unwrap_or("").trim(), "pom.xml"),
            "java.version" | "maven.compiler.release" | "maven.compiler.source" => {
                let release = node
                    .text()
                    .and_then(resolve)
                    .map(|release| release.trim_start_matches("1."));
                out.add(Fact::new("runtime", "java", at).version(release));
            }
            tag @ ("dependency" | "parent" | "plugin") => {
                let Some(artifact) = xml::child(node, "artifactId") else {
                    continue;
                };
                let group = xml::child(node, "groupId")
                    .and_then(resolve)
                    .unwrap_or("org.apache.maven.plugins");
                let name = format!("{group}:{}", without_scala_version(artifact));
                let scope = xml::child(node, "scope");
                let is_dev = tag == "plugin"
                    || scope == Some("test")
                    || xml::child(node, "optional") == Some("true");
                let fact = Fact::new("maven", &name, at)
                    .version(xml::child(node, "version").and_then(resolve))
                    .dev(is_dev);
                // A managed dependency only fixes a version, unless it imports a whole platform.
                let is_managed = node
                    .ancestors()
                    .any(|above| xml::name(above).ends_with("Management"));
                match (is_managed && scope != Some("import"), &fact.version) {
                    (true, _) => out.offer(format!("maven:{name}"), fact),
                    (false, None) => out.refer_or(format!("maven:{name}"), fact),
                    (false, Some(_)) => out.add(fact),
                }
            }
            _ => {}
        }
    }
    Ok(())
}

pub fn without_scala_version(artifact: &str) -> &str {
    let is_version = |suffix: &str| suffix.starts_with(['2', '3', '$']);
    artifact
        .split_once('_')
        .filter(|(_, suffix)| is_version(suffix))
        .map_or(artifact, |(name, _)| name)
}

/// `"group" %% "artifact" % "1.0"`, and Mill's `ivy"group::artifact:1.0"`.
pub fn sbt(source: &str, out: &mut Facts) -> Outcome {
    let code = Code::new(source, Comments::Slashes)?.continued_after(&['%']);
    for (at, line) in code.lines() {
        let is_dev = line
            .iter()
            .any(|token| matches!(token, Token::Word("Test") | Token::Text("test")));
        let mut terms: Vec<Token<'_>> = line.to_vec();
        terms.dedup_by(|a, b| *a == Token::Sign('%') && a == b);
        for start in 0..terms.len() {
            let (name, version) = match terms[start..] {
                [
                    Token::Text(group),
                    Token::Sign('%'),
                    Token::Text(artifact),
                    Token::Sign('%'),
                    version,
                    ..,
                ] => (
                    format!("{group}:{}", without_scala_version(artifact)),
                    version.text(),
                ),
                [Token::Word("ivy" | "mvn"), Token::Text(coordinates), ..] => {
                    let mut parts = coordinates.split(':').filter(|part| !part.is_empty());
                    (
                        parts.by_ref().take(2).collect::<Vec<_>>().join(":"),
                        parts.next(),
                    )
                }
                [
                    Token::Word("scalaVersion"),
                    Token::Sign(':'),
                    Token::Sign('='),
                    version,
                    ..,
                ] => {
                    out.add(Fact::new("runtime", "scala", at).version(version.text()));
                    continue;
                }
                _ => continue,
            };
            out.add(Fact::new("maven", name, at).version(version).dev(is_dev));
        }
    }
    Ok(())
}

/// `[group/artifact "1.0"]` in project.clj, `group/artifact {:mvn/version "1.0"}` in deps.edn.
pub fn clojure(source: &str, out: &mut Facts) -> Outcome {
    use Token::{Sign, Text, Word};
    for (at, tail) in Code::new(source, Comments::Semicolon)?.flowing().tails() {
        if let [Sign('['), Word(name), Text(version), ..]
        | [
            Word(name),
            Sign('{'),
            Sign(':'),
            Word("mvn/version"),
            Text(version),
            ..,
        ] = tail
        {
            let (group, artifact) = name.split_once('/').unwrap_or((name, name));
            out.add(Fact::new("maven", format!("{group}:{artifact}"), at).version(Some(version)));
        }
    }
    Ok(())
}
