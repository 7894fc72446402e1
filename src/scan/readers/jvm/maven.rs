//! pom.xml.

use std::collections::HashMap;

use roxmltree::Node;

use super::coordinates::{self, without_scala_version};
use crate::scan::facts::{Fact, Facts, Module, RUNTIME, Reference, Template, Usage};
use crate::scan::readers::syntax::xml;
use crate::support::tree::SyntaxError;

/// The group that Maven assumes for a plugin that names none.
const DEFAULT_GROUP: &str = "org.apache.maven.plugins";

/// `<module>api</module>`, `<java.version>21</java.version>`, and each artifact that is named.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let source = xml::sanitize(source);
    let document = xml::parse(&source)?;
    let properties = Properties::new(document.root_element());
    out.module = Some(module(document.root_element(), &properties));
    for node in document.descendants() {
        match xml::tag(node) {
            "module" => out.add_member(node.text().unwrap_or("").trim(), "pom.xml"),
            "java.version" | "maven.compiler.release" | "maven.compiler.source" => {
                read_java_release(node, &properties, out);
            }
            "dependency" | "parent" | "plugin" => read_artifact(node, &properties, out),
            _ => {}
        }
    }
    Ok(())
}

fn read_java_release(node: Node<'_, '_>, properties: &Properties<'_>, out: &mut Facts) {
    let fact = Fact::new(RUNTIME, "java", node.range().start);
    // Java 8 is also written `1.8`.
    let release = properties.resolve(node.text());
    let release = release.map(|release| release.trim_start_matches("1."));
    out.add(fact.clone().with_version(release));
    if release.is_none() {
        let template = Template {
            fact,
            version: node.text().map(str::to_owned),
            is_offer: false,
        };
        add_template(template, out);
    }
}

/// An element that holds `<groupId>junit</groupId><artifactId>junit</artifactId><version>…`.
fn read_artifact(node: Node<'_, '_>, properties: &Properties<'_>, out: &mut Facts) {
    let Some(artifact) = xml::child_text(node, "artifactId") else {
        return;
    };
    let group = properties
        .resolve(xml::child_text(node, "groupId"))
        .unwrap_or(DEFAULT_GROUP);
    let scope = xml::child_text(node, "scope");
    let is_dev = xml::tag(node) == "plugin"
        || scope == Some("test")
        || xml::child_text(node, "optional") == Some("true");
    let fact = coordinates::artifact(group, without_scala_version(artifact), node.range().start)
        .with_version(properties.resolve(xml::child_text(node, "version")))
        .with_usage(Usage::dev_if(is_dev));

    // An entry of `<dependencyManagement>` or `<pluginManagement>` only fixes a version, unless it
    // imports a whole platform.
    let is_managed = node
        .ancestors()
        .any(|above| xml::tag(above).ends_with("Management"));
    let is_offer = is_managed && scope != Some("import");
    let version = xml::child_text(node, "version");
    let written_group = xml::child_text(node, "groupId").unwrap_or(DEFAULT_GROUP);
    let name = format!("{written_group}:{}", without_scala_version(artifact));
    if name.contains("${") || (fact.version.is_none() && version.is_some()) {
        let template = Template {
            fact: Fact {
                name,
                ..fact.clone()
            },
            version: version.map(str::to_owned),
            is_offer,
        };
        add_template(template, out);
    }
    if is_offer {
        out.add_offer(catalog_key(&fact), fact);
    } else if fact.version.is_none() {
        out.add_reference(Reference::with_fallback(catalog_key(&fact), fact));
    } else {
        out.add(fact);
    }
}

/// Leaves a fact to be completed once the properties of the project's parents are known.
fn add_template(template: Template, out: &mut Facts) {
    if let Some(module) = &mut out.module {
        module.templates.push(template);
    }
}

/// The project's name, its parent's, and the properties that it hands down.
fn module(project: Node<'_, '_>, properties: &Properties<'_>) -> Module {
    let parent = project.children().find(|node| xml::tag(*node) == "parent");
    let parent = parent.and_then(|parent| xml::child_text(parent, "artifactId"));
    let mut values = HashMap::new();
    for (name, value) in &properties.0 {
        values.insert((*name).to_owned(), value.unwrap_or("").trim().to_owned());
    }
    Module {
        name: xml::child_text(project, "artifactId")
            .unwrap_or("")
            .to_owned(),
        parent: parent.map(str::to_owned),
        properties: values,
        templates: Vec::new(),
    }
}

fn catalog_key(artifact: &Fact) -> String {
    format!("maven:{}", artifact.name)
}

/// The texts of `<properties><spring.version>6.1.0</spring.version></properties>`, by name.
struct Properties<'a>(HashMap<&'a str, Option<&'a str>>);

impl<'a> Properties<'a> {
    fn new(project: Node<'a, '_>) -> Self {
        let properties = project
            .children()
            .filter(|node| xml::tag(*node) == "properties")
            .flat_map(|table| table.children())
            .map(|property| (xml::tag(property), property.text()));
        Self(properties.collect())
    }

    /// The value that `${spring.version}` stands for, if this file sets it. Other text is kept.
    fn resolve<'v>(&'v self, value: Option<&'v str>) -> Option<&'v str> {
        let value = value?;
        match value
            .strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'))
        {
            Some(name) => *self.0.get(name)?,
            None => Some(value),
        }
    }
}
