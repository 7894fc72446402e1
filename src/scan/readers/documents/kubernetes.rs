//! Kubernetes manifests.

use crate::scan::facts::{Fact, Facts};
use crate::scan::readers::containers::image;
use crate::support::text;
use crate::support::tree::Node;

/// `{apiVersion: apps/v1, kind: Deployment}`, and then each `image: redis:7` at any depth.
pub fn read(document: &Node, out: &mut Facts) {
    let api_version = document.get("apiVersion");
    if let Some(version) = api_version.text()
        && let Some(kind) = document.get("kind").text()
    {
        add_resource(version, kind, api_version.at, out);
        for reference in document.find_all("image") {
            image::read(reference, out);
        }
    }
}

/// The first `apiVersion:` and `kind:` lines of a template, whose `{{ … }}` is not valid YAML.
pub fn read_template(source: &str, out: &mut Facts) {
    if let Some((at, version)) = first_value(source, "apiVersion:")
        && let Some((_, kind)) = first_value(source, "kind:")
    {
        add_resource(version, kind, at, out);
    }
}

/// The offset and the rest of the first line that starts with `prefix`.
fn first_value<'a>(source: &'a str, prefix: &str) -> Option<(usize, &'a str)> {
    text::lines_with_offsets(source)
        .find_map(|(at, line)| Some((at, line.strip_prefix(prefix)?.trim())))
}

/// Adds the API group and the kind: `apps` and `apps/Deployment`. A bare `v1` is the core group.
fn add_resource(api_version: &str, kind: &str, at: usize, out: &mut Facts) {
    let group = match api_version.split_once('/') {
        Some((group, _)) => group,
        None if api_version == "v1" => "core",
        None => return,
    };
    out.add(Fact::new("kubernetes", group, at));
    out.add(Fact::new("kubernetes", format!("{group}/{kind}"), at));
}
