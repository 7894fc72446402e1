//! Works out where a proposal would go, and what it would change there.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill;
use crate::catalog::{self, inventory};
use crate::context::Context;
use crate::feedback::proposals::{
    self, Proposal, ProposalStatus, base_hash, gate_of, holds_secret, read_skill,
};
use crate::helper::{MAIN_FILE, learned};
use crate::install::upkeep::{Provenance, provenance};
use crate::install::{Gate, collection, diff};
use crate::records::installs::Installer;
use crate::source::address::Address;
use crate::source::origin::{Origin, Via};
use crate::source::snapshot::Snapshot;
use crate::source::vet::HIDDEN;
use crate::support::error::Hinted;
use crate::support::{disk, text};

/// This much of the proposal's id goes into the name of the branch.
const BRANCH_ID_BYTES: usize = 8;

/// One commit on a new branch of the publisher's repository.
#[derive(Serialize)]
pub struct Contribution {
    /// The proposal's id.
    pub id: String,
    pub repository: Address,
    /// The skill's main file within that repository.
    pub file: String,
    pub branch: String,
    pub title: String,
    pub diff: String,
    /// Whether `gh` is there to open the pull request.
    pub has_gh: bool,
    /// The commit that the branch starts from.
    pub base: String,
    /// The new text of `file`.
    #[serde(skip)]
    pub(super) content: String,
    #[serde(skip)]
    pub(super) proposal: Proposal,
}

/// Plans to send the proposal with this id. `repository` is needed only where the skill's source is
/// not on record.
pub fn plan(context: &Context, id: &str, repository: Option<&str>) -> Result<Contribution> {
    let proposal = proposals::find(context, id)?;
    let library = catalog::library(context);
    ensure_sendable(&proposal)?;
    let skill = find_skill(&library, &proposal.skill_name)?;
    let mut record = provenance(context, skill)?;
    // A skill that `new` wrote is on record, but came from nowhere.
    record.take_if(|record| record.origin.source.is_empty());
    let address = match repository {
        Some(address) => address,
        None => recorded_address(context, skill, record.as_ref())?,
    };
    let origin = git_origin(context, address)?;

    // Learned entries are about this user's work, so they are not sent.
    let mut content = learned::without_entries(&proposal.proposed_content).into_owned();
    let gate = gate_of(&content, &BTreeSet::new());
    gate.refuse_if_blocked()?;

    let (snapshot, folder) = context.fetcher().open(&origin)?;
    let file = find_main_file(&snapshot, &folder, skill, record.as_ref(), &origin.source)?;
    let published = snapshot.text(&file)?;
    if base_hash(&published) != proposal.base_hash {
        content = rebase(context, &proposal, skill, &content, &published)?;
    }
    ensure!(
        base_hash(&content) != base_hash(&published),
        "{} has this text already",
        origin.source
    );
    let diff = diff::diff(&file, &published, &content);
    ensure_no_new_secret(&gate, &diff)?;

    Ok(Contribution {
        id: proposal.id.clone(),
        repository: origin.source,
        file,
        branch: branch_name(&proposal),
        title: format!("Improve the {} skill", text::slug(&skill.name)),
        diff,
        has_gh: context.env.find_program("gh").is_some(),
        base: snapshot.commit.clone().unwrap_or_default(),
        content,
        proposal,
    })
}

fn ensure_sendable(proposal: &Proposal) -> Result<()> {
    match proposal.status {
        ProposalStatus::Pending | ProposalStatus::Accepted => Ok(()),
        ProposalStatus::Rejected | ProposalStatus::Upstream => bail!(
            "proposal {} is marked `{}`",
            proposal.id,
            text::label(&proposal.status)
        ),
    }
}

/// The address that the skill was installed from. Another installer's record of a skill in the
/// repository does not count: it may have come by git, and must not choose where a push goes.
fn recorded_address<'a>(
    context: &Context,
    skill: &Helper,
    record: Option<&'a Provenance>,
) -> Result<&'a str> {
    if let Some(record) = record
        && (record.installer == Installer::Kitroute || !record.path.starts_with(&context.repo))
    {
        return Ok(&record.origin.source);
    }
    bail!(Hinted::new(
        format!("the source of {} is not on record", skill.id),
        "name it with --repo"
    ))
}

/// `address` as a git repository, which must not be the one that the user works in.
fn git_origin(context: &Context, address: &str) -> Result<Origin> {
    let origin = Origin {
        via: Via::Git,
        ..Origin::parse(address, &context.env, context.env.cwd())?
    };
    let is_this_repository =
        disk::canonical(origin.source.expose()).is_ok_and(|path| path.starts_with(&context.repo));
    ensure!(
        !is_this_repository,
        Hinted::new(
            "that is this repository, in which kitroute never commits",
            "accept the proposal, and commit it yourself"
        )
    );
    Ok(origin)
}

/// The skill's main file in the publisher's repository: where the record says, or else under
/// `within`, at the root or in a folder with the skill's name.
fn find_main_file(
    snapshot: &Snapshot<'_>,
    within: &str,
    skill: &Helper,
    record: Option<&Provenance>,
    address: &Address,
) -> Result<String> {
    let name = match &skill.installation {
        Some(installation) => inventory::name_on_disk(&installation.path),
        None => String::new(),
    };
    let mut folders = Vec::new();
    if let Some(record) = record {
        folders.push(record.origin.source_path.as_str());
    }
    for (_, folder) in collection::helpers(snapshot, within) {
        let last_part = folder.rsplit_once('/').map_or(folder, |(_, last)| last);
        if folder.is_empty() || last_part == name || last_part == skill.name {
            folders.push(folder);
        }
    }
    for folder in folders {
        let path = format!("{folder}/{MAIN_FILE}");
        let file = path.trim_start_matches('/');
        if snapshot.has(file) {
            return Ok(file.to_owned());
        }
    }
    bail!(Hinted::new(
        format!("{address} has no skill named {name}"),
        "name the repository that it came from"
    ))
}

/// Makes the proposal's changes to the `published` text, by a three-way merge. Its base is the
/// installed text, which must still be the one that the proposal was made from.
fn rebase(
    context: &Context,
    proposal: &Proposal,
    skill: &Helper,
    proposed: &str,
    published: &str,
) -> Result<String> {
    let (_, installed) = read_skill(skill)?;
    let base = learned::without_entries(&installed);
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    for (name, text) in [("ours", proposed), ("base", &*base), ("theirs", published)] {
        disk::trusted(folder.join(name)).write(text.as_bytes(), disk::Access::Cache)?;
    }
    let git = context.fetcher().program("git");
    // git fails on a conflict.
    match git.run(
        folder,
        &["merge-file", "-p", "--", "ours", "base", "theirs"],
    ) {
        Ok(merged) if base_hash(&installed) == proposal.base_hash => Ok(merged + "\n"),
        _ => bail!(Hinted::new(
            "the publisher's text has changed since, and the proposal would take that back",
            "update the skill, and make the proposal again"
        )),
    }
}

/// A secret that the publisher's text has already does not stop the proposal. A diff shows
/// `(secret)` in the place of each one.
fn ensure_no_new_secret(gate: &Gate, diff: &str) -> Result<()> {
    let mut added = diff.lines().filter(|line| line.starts_with('+'));
    if holds_secret(gate) && added.any(|line| line.contains(HIDDEN)) {
        bail!(Hinted::new(
            "the proposal holds what looks like a secret, so it is not sent",
            "make it again without"
        ));
    }
    Ok(())
}

fn branch_name(proposal: &Proposal) -> String {
    let skill = text::slug(&proposal.skill_name);
    let id = text::slug(text::prefix(&proposal.id, BRANCH_ID_BYTES));
    format!("kitroute/{skill}-{id}")
}
