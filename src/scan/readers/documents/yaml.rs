//! YAML files of unknown kind.
//!
//! Top-level keys are read off the lines, which works on templates too and spares most files a
//! parse. A file is parsed only if its keys suggest a format that has more to tell.

use super::{ansible, cloudformation, kubernetes};
use crate::scan::facts::{Fact, Facts, KEY};
use crate::scan::readers::ai;
use crate::scan::readers::containers::{compose, helm};
use crate::scan::readers::python::conda;
use crate::support::text;
use crate::support::tree::{self, Node, SyntaxError};

/// The top-level keys of the formats that [`read_document`] knows.
const KEYS_WORTH_PARSING: [&str; 6] = [
    "apiVersion",
    "services",
    "collections",
    "roles",
    "Resources",
    "dependencies",
];

/// The keys that mark an API description, if their value is a version.
const API_KEYS: [&str; 3] = ["openapi", "swagger", "asyncapi"];

/// Each unindented `key: value`, and then the documents if they may be of a known format.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let mut is_worth_parsing = source.contains("- hosts:");
    let mut is_api_description = false;
    for (at, line) in text::lines_with_offsets(source) {
        let Some((key, value)) = top_level_entry(line) else {
            continue;
        };
        // A top-level list of tables may be a playbook.
        is_worth_parsing |= key.starts_with("- ") || KEYS_WORTH_PARSING.contains(&key);
        if is_reported(key, value) {
            is_api_description |= API_KEYS.contains(&key);
            out.add(Fact::new(KEY, format!("yaml:{key}"), at));
        }
    }
    // The models in an API description are examples.
    if !is_api_description {
        ai::read_models(source, out)?;
    }
    if !is_worth_parsing {
        return Ok(());
    }
    // The format was only a guess, so a file that does not parse is no error. It may be a template.
    let Ok(documents) = tree::yaml_documents(source) else {
        kubernetes::read_template(source, out);
        return Ok(());
    };
    for document in &documents {
        read_document(document, out);
    }
    Ok(())
}

/// A file that is named like a conda environment. With no `dependencies`, it is of another kind.
pub fn read_environment(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    if !source.lines().any(|line| line.starts_with("dependencies:")) {
        return read(source, out);
    }
    conda::read_environment(&tree::yaml(source)?, out);
    Ok(())
}

/// The key and the value of an unindented `key: value` or `"key": value`.
fn top_level_entry(line: &str) -> Option<(&str, &str)> {
    if line.starts_with([' ', '#']) {
        return None;
    }
    let (key, value) = line.split_once(':')?;
    Some((key.trim_matches(['"', '\'']), value))
}

/// Whether a top-level key is reported as a fact.
fn is_reported(key: &str, value: &str) -> bool {
    if API_KEYS.contains(&key) {
        // `swagger: "2.0"` starts an API description, but `swagger:` with keys below it is some
        // application's setting.
        return value
            .trim_start_matches([' ', '"', '\''])
            .starts_with(char::is_numeric);
    }
    !key.contains(' ') && key != ansible::PLAYBOOK_KEY
}

/// Reads a document as each format whose shape it has.
fn read_document(document: &Node, out: &mut Facts) {
    kubernetes::read(document, out);
    if compose::has_images(document) {
        compose::read_services(document, out);
    }
    ansible::read_playbook(document, out);
    ansible::read_requirements(document, out);
    // Helm and conda both call their list `dependencies`.
    if helm::has_subcharts(document) {
        helm::read_subcharts(document, out);
    } else if conda::is_environment(document) {
        conda::read_environment(document, out);
    }
    cloudformation::read(document, out);
}
