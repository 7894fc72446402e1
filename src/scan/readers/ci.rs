//! CI workflows and pre-commit. What they install for their own use is no part of the project, so
//! only actions, hooks, variables' names and the services that tests run against are reported.

use super::{Outcome, containers};
use crate::scan::facts::{Fact, Facts};
use crate::support::tree::{self, Node};

pub fn workflow(source: &str, out: &mut Facts) -> Outcome {
    let workflow = tree::yaml(source)?;
    containers::variables(workflow.get("env"), out);
    for job in workflow.get("jobs").values() {
        for uses in job.get("steps").items().iter().map(|step| step.get("uses")) {
            let Some((action, _)) = uses.text().and_then(|uses| uses.split_once('@')) else {
                continue;
            };
            let repository = action.split('/').take(2).collect::<Vec<_>>().join("/");
            out.add(Fact::new("action", repository, uses.at).dev(true));
        }
        containers::variables(job.get("env"), out);
        out.facts.extend(
            job.get("services")
                .values()
                .filter_map(|service| test_service(service, "image")),
        );
    }
    Ok(())
}

pub fn gitlab(source: &str, out: &mut Facts) -> Outcome {
    for pipeline in tree::yaml_documents(source)? {
        let services = pipeline
            .find_all("services")
            .into_iter()
            .flat_map(Node::items);
        out.facts
            .extend(services.filter_map(|service| test_service(service, "name")));
    }
    Ok(())
}

fn test_service(service: &Node, key: &str) -> Option<Fact> {
    Some(containers::image(service.text_or(key)?, service.get(key).at.max(service.at))?.dev(true))
}

pub fn pre_commit(source: &str, out: &mut Facts) -> Outcome {
    let config = tree::yaml(source)?;
    for id in config
        .get("repos")
        .items()
        .iter()
        .flat_map(|repo| repo.get("hooks").items())
        .map(|hook| hook.get("id"))
    {
        out.facts.extend(
            id.text()
                .map(|name| Fact::new("hook", name, id.at).dev(true)),
        );
    }
    Ok(())
}
