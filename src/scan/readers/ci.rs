//! CI workflows and pre-commit.
//!
//! What they install for their own use is no part of the project. So only actions, hooks, the names
//! of variables and the services that tests run against are reported.

use super::containers::image;
use super::dotenv;
use crate::scan::facts::{Fact, Facts, Usage};
use crate::support::tree::{self, Node, SyntaxError};

/// A GitHub workflow: `jobs: {test: {steps: [{uses: actions/checkout@v4}], env: …, services: …}}`.
pub fn read_github(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let workflow = tree::yaml(source)?;
    dotenv::read_variables(workflow.get("env"), out);
    for job in workflow.get("jobs").values() {
        for step in job.get("steps").items() {
            read_action(step.get("uses"), out);
        }
        dotenv::read_variables(job.get("env"), out);
        for service in job.get("services").values() {
            read_service(service, "image", out);
        }
    }
    Ok(())
}

/// `github/codeql-action/init@v3`, which is named after its repository: `github/codeql-action`.
fn read_action(uses: &Node, out: &mut Facts) {
    let Some((path, _)) = uses.text().and_then(|uses| uses.split_once('@')) else {
        return;
    };
    let repository = path.split('/').take(2).collect::<Vec<_>>().join("/");
    out.add(Fact::new("action", repository, uses.at).with_usage(Usage::Dev));
}

/// A GitLab pipeline: `services: ["postgres:16", {name: "redis:7"}]`, at any depth.
pub fn read_gitlab(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for pipeline in tree::yaml_documents(source)? {
        for services in pipeline.find_all("services") {
            for service in services.items() {
                read_service(service, "name", out);
            }
        }
    }
    Ok(())
}

/// `postgres:16`, or a table that has the image under `image_key`.
fn read_service(service: &Node, image_key: &str, out: &mut Facts) {
    // A missing key has the offset 0, which leaves the offset of the service itself.
    let at = service.get(image_key).at.max(service.at);
    if let Some(reference) = service.text_or(image_key)
        && let Some(fact) = image::parse(reference, at)
    {
        out.add(fact.with_usage(Usage::Dev));
    }
}

/// .pre-commit-config.yaml: `repos: [{hooks: [{id: ruff}]}]`.
pub fn read_pre_commit(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let config = tree::yaml(source)?;
    for repo in config.get("repos").items() {
        for hook in repo.get("hooks").items() {
            let id = hook.get("id");
            if let Some(name) = id.text() {
                out.add(Fact::new("hook", name, id.at).with_usage(Usage::Dev));
            }
        }
    }
    Ok(())
}
