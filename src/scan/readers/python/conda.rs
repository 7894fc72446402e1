//! conda's environment files, which may have any name.

use super::dependency::read_list;
use crate::scan::facts::{Fact, Facts, Usage};
use crate::support::tree::Node;

/// All the keys that an environment may have.
const KEYS: [&str; 5] = ["name", "channels", "dependencies", "prefix", "variables"];

/// How conda's names for R's packages start.
const R_PREFIXES: [&str; 2] = ["r-", "bioconductor-"];

/// Whether a YAML file is named as environments usually are: `environment-gpu.yml`, `conda.yaml`.
pub fn is_file_name(name: &str) -> bool {
    let is_environment =
        name.starts_with("environment") || matches!(name, "conda.yml" | "conda.yaml");
    is_environment && !name.contains("lock")
}

/// Whether a YAML document of any name has `channels`, a `name` and no key but conda's, or
/// `dependencies` that include Python or pip.
pub fn is_environment(document: &Node) -> bool {
    document.has("channels")
        || (document.has("name") && document.entries().all(|(key, _)| KEYS.contains(&key)))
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
    let start = out.facts.len();
    read_list(dependencies, Usage::Product, out);
    add_r_packages(start, out);
    for dependency in dependencies.items() {
        read_list(dependency.get("pip"), Usage::Product, out);
    }
}

/// Adds CRAN's `ggplot2` for `r-ggplot2`, and likewise for each of the facts from the index `start` on.
pub fn add_r_packages(start: usize, out: &mut Facts) {
    for index in start..out.facts.len() {
        let fact = &out.facts[index];
        if let Some(name) = R_PREFIXES
            .iter()
            .find_map(|prefix| fact.name.strip_prefix(prefix))
        {
            out.add(Fact {
                space: "cran",
                name: name.to_owned(),
                ..fact.clone()
            });
            out.revise(1);
        }
    }
}
