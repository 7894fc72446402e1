//! YAML and JSON files that only their contents identify: Kubernetes manifests, Ansible playbooks,
//! API descriptions, cloud templates, conda environments, and Compose files under other names.

use super::{Outcome, containers, python};
use crate::scan::facts::{Fact, Facts, KEY};
use crate::support::text;
use crate::support::tree::{self, Node};

/// Whether a JSON file is worth opening.
pub fn is_suggestive(name: &str) -> bool {
    let name = name.to_lowercase();
    [
        "api",
        "spec",
        "swagger",
        "template",
        "cloudformation",
        "cfn",
        "azuredeploy",
    ]
    .iter()
    .any(|word| name.contains(word))
}

pub fn json(source: &str, out: &mut Facts) -> Outcome {
    // The keys that tell come first, and an API description can be megabytes.
    let head = text::prefix(source, 4096);
    if ["openapi", "swagger", "asyncapi", "AWSTemplate", "Resources"]
        .iter()
        .any(|key| head.contains(key))
    {
        let described = tree::json(source)?;
        out.keys("yaml:", &described);
        cloud_template(&described, out);
    }
    Ok(())
}

pub fn yaml(source: &str, out: &mut Facts) -> Outcome {
    // Top-level keys are read off the lines, which works on templates too and spares most files a parse.
    let mut is_worth_parsing = source.contains("- hosts:");
    for (at, line) in
        text::lines_with_offsets(source).filter(|(_, line)| !line.starts_with([' ', '#']))
    {
        let Some((key, value)) = line.split_once(':') else {
            continue;
        };
        let key = key.trim_matches(['"', '\'']);
        is_worth_parsing |= key.starts_with("- ")
            || [
                "apiVersion",
                "services",
                "collections",
                "roles",
                "Resources",
                "dependencies",
            ]
            .contains(&key);
        // `swagger:` with keys below it is some application's setting.
        let needs_version = ["openapi", "swagger", "asyncapi"].contains(&key);
        let has_version = value
            .trim_start_matches([' ', '"', '\''])
            .starts_with(char::is_numeric);
        if !key.contains(' ') && key != "playbook" && (has_version || !needs_version) {
            out.add(Fact::new(KEY, format!("yaml:{key}"), at));
        }
    }
    if !is_worth_parsing {
        return Ok(());
    }
    match tree::yaml_documents(source) {
        Ok(documents) => documents
            .iter()
            .for_each(|document| identify(document, out)),
        Err(_) => templated_manifest(source, out),
    }
    Ok(())
}

fn identify(document: &Node, out: &mut Facts) {
    let api = document.get("apiVersion");
    if let (Some(version), Some(kind)) = (api.text(), document.get("kind").text()) {
        kubernetes(version, kind, api.at, out);
        let images = document.find_all("image").into_iter();
        out.facts
            .extend(images.filter_map(|node| containers::image(node.text()?, node.at)));
    }
    if document
        .get("services")
        .values()
        .any(|service| !service.get("image").is_null())
    {
        containers::services(document, out);
    }
    let is_play = |play: &&Node| {
        let has = |key: &str| !play.get(key).is_null();
        has("import_playbook")
            || (has("hosts") && ["tasks", "roles", "pre_tasks"].into_iter().any(has))
    };
    out.facts.extend(
        document
            .items()
            .iter()
            .find(is_play)
            .map(|play| Fact::new(KEY, "yaml:playbook", play.at)),
    );
    for required in ["collections", "roles"]
        .iter()
        .flat_map(|key| document.get(key).items())
    {
        let name = required.text_or("name").filter(|name| name.contains('.'));
        out.facts
            .extend(name.map(|name| Fact::new("ansible", name, required.at)));
    }
    let dependencies = document.get("dependencies").items();
    if dependencies
        .iter()
        .any(|dependency| !dependency.get("repository").is_null())
    {
        containers::subcharts(document, out);
    } else if !document.get("channels").is_null()
        || dependencies.iter().any(|item| {
            item.text()
                .is_some_and(|name| name.starts_with("python") || name == "pip")
                || !item.get("pip").is_null()
        })
    {
        python::conda(document, out);
    }
    cloud_template(document, out);
}

/// CloudFormation's version key is optional, so a template is also known by its resources.
fn cloud_template(document: &Node, out: &mut Facts) {
    let mut types = document
        .get("Resources")
        .values()
        .map(|resource| resource.get("Type"));
    if let Some(first) =
        types.find(|node| node.text().is_some_and(|name| name.starts_with("AWS::")))
    {
        out.add(Fact::new(KEY, "yaml:AWSTemplateFormatVersion", first.at));
    }
}

fn templated_manifest(source: &str, out: &mut Facts) {
    let value = |key: &str| {
        text::lines_with_offsets(source)
            .find_map(|(at, line)| Some((at, line.strip_prefix(key)?.trim())))
    };
    if let (Some((at, version)), Some((_, kind))) = (value("apiVersion:"), value("kind:")) {
        kubernetes(version, kind, at, out);
    }
}

fn kubernetes(api_version: &str, kind: &str, at: usize, out: &mut Facts) {
    let group = match api_version.split_once('/') {
        Some((group, _)) => group,
        None if api_version == "v1" => "core",
        None => return,
    };
    out.facts.extend(
        [group.to_owned(), format!("{group}/{kind}")].map(|name| Fact::new("kubernetes", name, at)),
    );
}
