//! Clones the publisher's repository, commits, pushes, and opens a pull request.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::plan::Contribution;
use crate::context::Context;
use crate::feedback::proposals::{self, Proposal, ProposalStatus};
use crate::records::events;
use crate::support::error::Hinted;
use crate::support::process::Program;
use crate::support::{disk, text};

/// The author of the commit, where git knows none.
const FALLBACK_IDENTITY: [&str; 4] = [
    "-c",
    "user.name=kitroute",
    "-c",
    "user.email=kitroute@localhost",
];

/// Carries out `plan`, and says what is left for the user to do or to look at.
pub fn send(context: &Context, plan: &Contribution) -> Result<String> {
    let git = context.fetcher().program("git");
    let clone = clone_on_branch(&git, &context.data_folder()?.join("upstream"), plan)?;
    commit(&git, &clone, plan)?;
    push(&git, &clone, plan)?;

    let (upstream, message) = match open_pull_request(context, &clone, plan) {
        Ok(address) => (address.clone(), format!("Opened {address}")),
        Err(error) => (plan.branch.clone(), advise_pull_request(plan, &error)),
    };
    let proposal = Proposal {
        upstream: Some(upstream),
        ..plan.proposal.clone()
    };
    proposals::resolve(
        context,
        proposal,
        ProposalStatus::Upstream,
        context.transaction()?,
    )?;
    // The branch is on the remote now, so a clone that stays costs only space.
    let _ = disk::trusted(clone).remove();
    Ok(message)
}

/// Makes a clone in a new folder within `parent`, with the new branch checked out.
fn clone_on_branch(git: &Program<'_>, parent: &Path, plan: &Contribution) -> Result<PathBuf> {
    let name = format!("{}-{}", text::slug(&plan.branch), &events::fresh_id()[..6]);
    let clone = parent.join(name);
    let target = clone.to_string_lossy();
    let source = plan.repository.expose();
    disk::trusted(parent).create_folder()?;
    git.run(
        parent,
        &["clone", "--quiet", "--no-checkout", "--", source, &target],
    )?;
    git.run(
        &clone,
        &["checkout", "--quiet", "-b", &plan.branch, &plan.base],
    )?;
    Ok(clone)
}

fn commit(git: &Program<'_>, clone: &Path, plan: &Contribution) -> Result<()> {
    let file = disk::in_repo(&disk::canonical(clone)?, &plan.file)
        .map_err(|refusal| refusal.with_hint("propose the change to the file that it links to"))?;
    file.write(plan.content.as_bytes(), disk::Access::Shared)?;

    let mut arguments = Vec::new();
    if git.run(clone, &["var", "GIT_AUTHOR_IDENT"]).is_err() {
        arguments.extend(FALLBACK_IDENTITY);
    }
    arguments.extend(["commit", "--quiet"]);
    arguments.extend(["-m", &plan.title, "-m", &plan.proposal.rationale]);
    arguments.extend(["--", &plan.file]);
    git.run(clone, &arguments)?;
    Ok(())
}

fn push(git: &Program<'_>, clone: &Path, plan: &Contribution) -> Result<()> {
    let arguments = ["push", "--quiet", "--set-upstream", "origin", &plan.branch];
    if let Err(error) = git.run(clone, &arguments) {
        bail!(Hinted::new(
            error.to_string(),
            format!(
                "the commit is in {}; if you may not push there, fork the repository and name \
                 your fork with --repo",
                clone.display()
            )
        ));
    }
    Ok(())
}

/// Gives the address of the pull request.
fn open_pull_request(context: &Context, clone: &Path, plan: &Contribution) -> Result<String> {
    let mut arguments = vec!["pr", "create", "--head", &plan.branch];
    arguments.extend(["--title", &plan.title, "--body", &plan.proposal.rationale]);
    context.fetcher().program("gh").run(clone, &arguments)
}

/// What to tell the user when the branch is pushed, but `gh` failed with `error`.
fn advise_pull_request(plan: &Contribution, error: &anyhow::Error) -> String {
    let cause = if plan.has_gh {
        error.to_string()
    } else {
        "`gh` is not installed".to_owned()
    };
    format!(
        "The branch {} is pushed to {}. Open a pull request from it yourself: {cause}.",
        plan.branch, plan.repository
    )
}
