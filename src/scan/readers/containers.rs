//! Dockerfiles, Compose files, Helm charts and `.env` files.

use std::collections::HashMap;

use super::{Outcome, code};
use crate::scan::facts::{ENV, Fact, Facts};
use crate::support::text;
use crate::support::tree::{self, Node};

pub fn is_compose_name(name: &str) -> bool {
    name.starts_with("docker-compose") || name.starts_with("compose.") || name.contains(".compose.")
}

pub fn is_dockerfile_name(name: &str) -> bool {
    let is_named = |part: &str| part.eq_ignore_ascii_case("dockerfile") || part == "Containerfile";
    let is_beside_one = name.ends_with("ignore") || name.ends_with(".md");
    name.len() >= 10
        && (name.starts_with("Dockerfile") || name.rsplit('.').next().is_some_and(is_named))
        && !is_beside_one
}

/// `host:5000/library/redis:7@sha256:…` is `library/redis` at version 7. A variable stands for its default.
pub fn image(reference: &str, at: usize) -> Option<Fact> {
    let reference = expand(reference, &HashMap::new());
    let reference = reference.split('@').next()?.trim();
    let (folders, last) = reference.rsplit_once('/').unwrap_or(("", reference));
    let (name, tag) = last.split_once(':').unwrap_or((last, ""));
    let is_registry =
        |part: &&str| part.is_empty() || part.contains(['.', ':', '$']) || *part == "localhost";
    let path: Vec<&str> = folders
        .split('/')
        .skip_while(is_registry)
        .chain([name])
        .collect();
    let is_name = !name.is_empty() && !name.contains(['$', '{', ' ']);
    is_name.then(|| Fact::new("image", path.join("/"), at).version(tag.split('-').next()))
}

/// Replaces `${NAME}`, `$NAME` and `${NAME:-default}`. An unknown variable leaves a `$`.
fn expand(text: &str, values: &HashMap<&str, &str>) -> String {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut parts = text.split('$');
    let mut expanded = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let (variable, rest) = match part.strip_prefix('{') {
            Some(braced) => braced.split_once('}').unwrap_or((braced, "")),
            None => part.split_at(part.find(|c| !is_name(c)).unwrap_or(part.len())),
        };
        let (name, modifier) =
            variable.split_at(variable.find(|c| !is_name(c)).unwrap_or(variable.len()));
        let default = modifier.trim_start_matches(':').strip_prefix('-');
        expanded += text::prefix(values.get(name).copied().or(default).unwrap_or("$"), 256);
        expanded += rest.trim_start_matches('}');
    }
    expanded
}

pub fn dockerfile(source: &str, out: &mut Facts) -> Outcome {
    code::refuse_conflict(source)?;
    let (mut arguments, mut stages) = (HashMap::new(), std::collections::HashSet::new());
    for (at, instruction) in instructions(source) {
        let mut words = instruction.split_whitespace().filter(|word| *word != "\\");
        let reference = match words.next().map(str::to_ascii_uppercase).as_deref() {
            Some("ARG") => {
                let default = words.next().and_then(|argument| argument.split_once('='));
                arguments
                    .extend(default.map(|(name, value)| (name, value.trim_matches(['"', '\'']))));
                continue;
            }
            Some("FROM") => words.find(|word| !word.starts_with("--")),
            Some("COPY") => words.find_map(|word| word.strip_prefix("--from=")),
            _ => continue,
        };
        let reference = reference.filter(|reference| !stages.contains(reference));
        out.facts
            .extend(reference.and_then(|reference| image(&expand(reference, &arguments), at)));
        if words
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case("as"))
        {
            stages.extend(words.next());
        }
    }
    Ok(())
}

/// Each instruction with the lines that continue it, and without its here-document.
fn instructions(source: &str) -> Vec<(usize, &str)> {
    let (mut instructions, mut start, mut heredoc) = (Vec::new(), None, None);
    for (at, line) in
        text::lines_with_offsets(source).filter(|(_, line)| !line.trim_start().starts_with('#'))
    {
        if let Some(end) = heredoc {
            heredoc = Some(end).filter(|&end| line.trim() != end);
            continue;
        }
        let from = *start.get_or_insert(at);
        if !line.trim_end().ends_with('\\') {
            let instruction = &source[from..at + line.len()];
            let marker = instruction
                .split_once("<<")
                .and_then(|(_, rest)| rest.split_whitespace().next());
            heredoc = marker
                .map(|marker| marker.trim_matches(['-', '"', '\'']))
                .filter(|marker| marker.starts_with(char::is_alphabetic));
            instructions.push((from, instruction));
            start = None;
        }
    }
    instructions
}

pub fn compose(source: &str, out: &mut Facts) -> Outcome {
    tree::yaml_documents(source)?
        .iter()
        .for_each(|document| services(document, out));
    Ok(())
}

pub fn services(compose: &Node, out: &mut Facts) {
    for service in compose.get("services").values() {
        // With `build`, the image is the name that the project gives its own.
        let reference = Some(service.get("image")).filter(|_| service.get("build").is_null());
        out.facts
            .extend(reference.and_then(|node| image(node.text()?, node.at)));
        variables(service.get("environment"), out);
    }
}

/// The names in a table of variables, or in a list of `NAME=value`.
pub fn variables(environment: &Node, out: &mut Facts) {
    let listed = environment
        .texts()
        .filter_map(|(at, pair)| Some((pair.split('=').next()?, at)));
    let names = environment
        .entries()
        .map(|(name, node)| (name, node.at))
        .chain(listed);
    out.facts
        .extend(names.filter_map(|(name, at)| variable(name, at)));
}

pub fn chart(source: &str, out: &mut Facts) -> Outcome {
    subcharts(&tree::yaml(source)?, out);
    Ok(())
}

pub fn subcharts(chart: &Node, out: &mut Facts) {
    let named = chart
        .get("dependencies")
        .items()
        .iter()
        .map(|dependency| dependency.get("name"));
    out.facts
        .extend(named.filter_map(|name| Some(Fact::new("helm", name.text()?, name.at))));
}

pub fn dotenv(source: &str, out: &mut Facts) -> Outcome {
    for (at, line) in text::lines_with_offsets(source) {
        let name = line
            .trim_start()
            .trim_start_matches("export ")
            .split_once('=')
            .map(|(name, _)| name.trim_end());
        out.facts.extend(name.and_then(|name| variable(name, at)));
    }
    Ok(())
}

/// Only a conventional name: a line of a multi-line secret may look like `name=` too.
fn variable(name: &str, at: usize) -> Option<Fact> {
    let is_name = name.len() <= 64
        && name
            .bytes()
            .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    is_name.then(|| Fact::new(ENV, name, at))
}
