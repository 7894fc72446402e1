//! Sends a proposal to the repository that its skill came from. All of it happens in a clone of our own.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;

use super::proposals::{Proposal, ProposalStatus, base_hash, proposal, resolve_proposal, text_of};
use crate::catalog::lookup::find_skill;
use crate::catalog::{self, inventory};
use crate::context::Context;
use crate::helper::{MAIN_FILE, learned};
use crate::install::upkeep::provenance;
use crate::install::{Gate, collection, diff};
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::support::error::Hinted;
use crate::support::{disk, text};

#[derive(Serialize)]
pub struct Contribution {
    pub id: String,
    pub repository: String,
    pub file: String,
    pub branch: String,
    pub title: String,
    pub diff: String,
    /// Whether `gh` is there to open the pull request.
    pub has_gh: bool,
    /// The commit that the branch starts from.
    pub base: String,
    #[serde(skip)]
    content: String,
    #[serde(skip)]
    proposal: Proposal,
}

/// `repository` is needed only where the skill's source is not on record.
pub fn plan_upstream(
    context: &Context,
    id: &str,
    repository: Option<&str>,
) -> Result<Contribution> {
    let (proposal, library) = (proposal(context, id)?, catalog::library(context));
    ensure!(
        matches!(
            proposal.status,
            ProposalStatus::Pending | ProposalStatus::Accepted
        ),
        "proposal {} is marked `{}`",
        proposal.id,
        text::label(&proposal.status)
    );
    let skill = find_skill(&library, &proposal.skill_name)?;
    let known = provenance(context, skill)?;
    // A lock file in the repository must not choose where a push goes.
    let is_trusted = known.as_ref().is_some_and(|known| {
        known.installer == "kitroute" || !known.path.starts_with(&context.repo)
    });
    let known = known
        .map(|known| known.origin)
        .filter(|known| !known.source.is_empty());
    let address = repository.or(known
        .as_ref()
        .filter(|_| is_trusted)
        .map(|known| known.source.as_str()));
    let address = address.with_context(|| {
        format!(
            "the source of {} is not on record\nhint: name it with --repo",
            skill.id
        )
    })?;
    let origin = Origin {
        via: Via::Git,
        ..Origin::parse(address, &context.env, context.env.cwd())?
    };
    let is_own = Path::new(&origin.source)
        .canonicalize()
        .is_ok_and(|path| path.starts_with(&context.repo));
    ensure!(
        !is_own,
        Hinted::new(
            "that is this repository, in which kitroute never commits",
            "accept the proposal, and commit it yourself"
        )
    );
    // Learned entries are about this user's work.
    let content = learned::without(&proposal.proposed_content).into_owned();
    let gate = Gate::new(
        &Package::of_text(MAIN_FILE, content.clone()),
        None,
        &Default::default(),
    );
    gate.refuse_if_blocked()?;

    let (snapshot, within) = context.fetcher().open(&origin)?;
    let main = |folder: &str| {
        format!("{folder}/{MAIN_FILE}")
            .trim_start_matches('/')
            .to_owned()
    };
    let name = skill
        .installation
        .as_ref()
        .map(|installation| inventory::name_on_disk(&installation.path))
        .unwrap_or_default();
    let folders: Vec<&str> = collection::helpers(&snapshot, &within)
        .into_iter()
        .map(|(_, folder)| folder)
        .collect();
    let named = folders.iter().filter(|folder| {
        folder.is_empty()
            || [&name, &skill.name]
                .iter()
                .any(|name| folder.rsplit('/').next() == Some(name))
    });
    let mut files = known
        .iter()
        .map(|known| main(&known.source_path))
        .chain(named.map(|folder| main(folder)));
    let file = files.find(|file| snapshot.has(file)).with_context(|| {
        format!("{address} has no skill named {name}\nhint: name the repository that it came from")
    })?;
    let theirs = snapshot.text(&file)?;
    let content = if base_hash(&theirs) == proposal.base_hash {
        content
    } else {
        rebase(context, &proposal, &text_of(skill)?.1, &content, &theirs)?
    };
    ensure!(
        base_hash(&content) != base_hash(&theirs),
        "{address} has this text already"
    );
    let diff = diff::diff(&file, &theirs, &content);
    let adds_secret = gate
        .findings
        .iter()
        .any(|concern| concern.rule == "embedded-secret")
        && diff
            .lines()
            .any(|line| line.starts_with('+') && line.contains("(secret)"));
    ensure!(
        !adds_secret,
        Hinted::new(
            "the proposal holds what looks like a secret, so it is not sent",
            "make it again without"
        )
    );
    Ok(Contribution {
        id: proposal.id.clone(),
        repository: origin.source,
        branch: format!(
            "kitroute/{}-{}",
            text::slug(&proposal.skill_name),
            text::slug(text::prefix(&proposal.id, 8))
        ),
        title: format!("Improve the {} skill", text::slug(&skill.name)),
        has_gh: context.env.find_program("gh").is_some(),
        base: snapshot.commit.clone().unwrap_or_default(),
        file,
        diff,
        content,
        proposal,
    })
}

/// The proposal's changes, made to the publisher's present text.
fn rebase(
    context: &Context,
    proposal: &Proposal,
    installed: &str,
    content: &str,
    theirs: &str,
) -> Result<String> {
    let folder = tempfile::tempdir()?;
    for (name, text) in [
        ("ours", content),
        ("base", &learned::without(installed)),
        ("theirs", theirs),
    ] {
        std::fs::write(folder.path().join(name), text)?;
    }
    match context.fetcher().program("git").run(
        folder.path(),
        &["merge-file", "-p", "--", "ours", "base", "theirs"],
    ) {
        Ok(merged) if base_hash(installed) == proposal.base_hash => Ok(merged + "\n"),
        _ => bail!(Hinted::new(
            "the publisher's text has changed since, and the proposal would take that back",
            "update the skill, and make the proposal again"
        )),
    }
}

/// Gives what is left for the user to do or to look at.
pub fn send_upstream(context: &Context, plan: &Contribution) -> Result<String> {
    let (git, folder) = (
        context.fetcher().program("git"),
        context.data_folder()?.join("upstream"),
    );
    let clone = folder.join(format!(
        "{}-{}",
        text::slug(&plan.branch),
        &crate::records::events::fresh_id()[..6]
    ));
    std::fs::create_dir_all(&folder)?;
    git.run(
        &folder,
        &[
            "clone",
            "--quiet",
            "--no-checkout",
            "--",
            &plan.repository,
            &clone.to_string_lossy(),
        ],
    )?;
    git.run(
        &clone,
        &["checkout", "--quiet", "-b", &plan.branch, &plan.base],
    )?;
    let file = clone.join(&plan.file);
    ensure!(
        !disk::leads_out(
            &clone.canonicalize()?,
            &clone.canonicalize()?.join(&plan.file)
        ),
        "{}: it links out of its repository",
        plan.file
    );
    disk::publish(&file, plan.content.as_bytes())?;
    let has_identity = git.run(&clone, &["var", "GIT_AUTHOR_IDENT"]).is_ok();
    let identity: &[&str] = if has_identity {
        &[]
    } else {
        &[
            "-c",
            "user.name=kitroute",
            "-c",
            "user.email=kitroute@localhost",
        ]
    };
    git.run(
        &clone,
        &[
            identity,
            &[
                "commit",
                "--quiet",
                "-m",
                &plan.title,
                "-m",
                &plan.proposal.rationale,
                "--",
                &plan.file,
            ],
        ]
        .concat(),
    )?;
    git.run(&clone, &["push", "--quiet", "--set-upstream", "origin", &plan.branch]).map_err(|error| {
        anyhow::anyhow!(Hinted::new(format!("{error}"), format!("the commit is in {}; if you may not push there, fork the repository and name your fork with --repo", clone.display())))
    })?;

    let request = [
        "pr",
        "create",
        "--head",
        &plan.branch,
        "--title",
        &plan.title,
        "--body",
        &plan.proposal.rationale,
    ];
    let (place, advice) = match context.fetcher().program("gh").run(&clone, &request) {
        Ok(address) => (address.clone(), format!("Opened {address}")),
        Err(error) => {
            let cause = if plan.has_gh {
                error.to_string()
            } else {
                "`gh` is not installed".to_owned()
            };
            (
                plan.branch.clone(),
                format!(
                    "The branch {} is pushed to {}. Open a pull request from it yourself: {cause}.",
                    plan.branch, plan.repository
                ),
            )
        }
    };
    resolve_proposal(
        context,
        Proposal {
            upstream: Some(place),
            ..plan.proposal.clone()
        },
        ProposalStatus::Upstream,
    )?;
    // The branch is on the remote now, so a clone that stays costs only space.
    let _ = std::fs::remove_dir_all(&clone);
    Ok(advice)
}
