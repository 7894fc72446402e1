//! conda's environment files, which may have any name.

use super::dependency::read_list;
use crate::scan::facts::{Facts, Usage};
use crate::support::tree::Node;

/// Whether a YAML document has `channels`, or `dependencies` that include Python or pip.
pub fn is_environment(document: &Node) -> bool {
    document.has("channels")
        || document
            .get("dependencies")
            .items()
            .iter()
            .any(is_python_or_pip)
}

/// `python=3.12`, `pip` or `{pip: […]}`.
fn is_python_or_pip(dependency: &Node) -> bool {
    match dependency.text() {
        Some(name) => name.starts_with("python") || name == "pip",
        None => dependency.has("pip"),
    }
}

/// `dependencies: [python=3.12, numpy, {pip: [flask]}]`.
pub fn read_environment(environment: &Node, out: &mut Facts) {
    let dependencies = environment.get("dependencies");
    read_list(dependencies, Usage::Product, out);
    for dependency in dependencies.items() {
        read_list(dependency.get("pip"), Usage::Product, out);
    }
}
