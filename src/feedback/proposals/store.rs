//! Proposals on disk: a JSON file each, among the user's records or in the repository.

use std::path::PathBuf;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::catalog::listing::Listing;
use crate::context::Context;
use crate::feedback::user_text::strip_type;
use crate::support::disk::{self, CheckedPath};
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};
use crate::support::transaction::Transaction;
use crate::support::{stored, text};

/// Within the folder of the user's records.
const PRIVATE_FOLDER: &str = "proposals";
/// Within the repository.
const SHARED_FOLDER: &str = ".kitroute/proposals";

#[derive(Clone, Serialize, Deserialize)]
pub struct Proposal {
    pub id: String,
    /// The skill's id without its type.
    pub skill_name: String,
    pub agent: String,
    pub rationale: String,
    pub proposed_content: String,
    /// The `base_hash` of the text that it was made from. Empty where that is not known.
    pub base_hash: String,
    pub diff_summary: String,
    pub status: ProposalStatus,
    pub created_at: Timestamp,
    pub resolved_at: Option<Timestamp>,
    pub resolved_by: Option<String>,
    /// The pull request, or the branch that awaits one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream: Option<String>,
    /// Where the proposal is stored.
    #[serde(skip)]
    pub file: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProposalStatus {
    Pending,
    Accepted,
    Rejected,
    /// It has been sent to the repository that the skill came from.
    Upstream,
}

impl ProposalStatus {
    pub const ALL: [Self; 4] = [
        Self::Pending,
        Self::Accepted,
        Self::Rejected,
        Self::Upstream,
    ];
}

/// Who can see a proposal.
#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    /// It is among the user's records.
    Private,
    /// It is in the repository, for the team.
    Shared,
}

/// Which proposals to list. The default lets all through.
#[derive(Clone, Copy, Default)]
pub struct Filter<'a> {
    pub skill_name: Option<&'a str>,
    pub status: Option<ProposalStatus>,
}

impl Filter<'_> {
    fn matches(self, proposal: &Proposal) -> bool {
        self.status.is_none_or(|status| status == proposal.status)
            && self
                .skill_name
                .is_none_or(|name| strip_type(name).eq_ignore_ascii_case(&proposal.skill_name))
    }
}

impl Proposal {
    pub fn stage(&self, context: &Context, transaction: &mut Transaction) -> Result<()> {
        transaction.store(&self.checked_file(context)?, self)
    }

    fn checked_file(&self, context: &Context) -> Result<CheckedPath> {
        if self.is_shared(context) {
            return Ok(disk::in_repo(&context.repo, &self.file)?);
        }
        Ok(disk::trusted(&self.file))
    }

    /// Whether it is stored in the repository.
    pub(super) fn is_shared(&self, context: &Context) -> bool {
        self.file.starts_with(context.repo.join(SHARED_FOLDER))
    }
}

/// Where a new proposal with this id is to be stored.
pub fn file_for(context: &Context, id: &str, visibility: Visibility) -> Result<PathBuf> {
    let name = format!("{}.json", text::slug(id));
    if visibility == Visibility::Private {
        return Ok(context.data_folder()?.join(PRIVATE_FOLDER).join(name));
    }
    let file = disk::in_repo(&context.repo, format!("{SHARED_FOLDER}/{name}"))?;
    Ok(file.to_path_buf())
}

/// The user's proposals and the repository's, newest first.
pub fn list(context: &Context, filter: Filter<'_>) -> Listing<Proposal> {
    let mut results = Vec::new();
    let mut warnings = Vec::new();
    for file in all_files(context) {
        match stored::read::<Proposal>(&file) {
            Ok(Some(proposal)) if filter.matches(&proposal) => {
                let file = file.to_path_buf();
                results.push(Proposal { file, ..proposal });
            }
            Ok(_) => {}
            Err(error) => {
                let cause = if error.is::<Hinted>() {
                    error::inline(&error)
                } else {
                    error.to_string()
                };
                let message = format!("left out: {cause}");
                warnings.push(Finding::new(Code::Syntax, &file, message));
            }
        }
    }
    results.sort_by(|a, b| b.created_at.cmp(&a.created_at).then(a.id.cmp(&b.id)));
    Listing { results, warnings }
}

fn all_files(context: &Context) -> Vec<CheckedPath> {
    let mut files = Vec::new();
    if let Some(folder) = context.env.data_dir() {
        let private = stored::files(&folder.join(PRIVATE_FOLDER));
        files.extend(private.into_iter().map(disk::trusted));
    }
    for file in stored::files(&context.repo.join(SHARED_FOLDER)) {
        match disk::in_repo(&context.repo, file) {
            Ok(file) => files.push(file),
            Err(refusal) => context.report([refusal.finding()]),
        }
    }
    files
}

/// The proposal with this id, or else the only one whose id starts with it.
pub fn find(context: &Context, id: &str) -> Result<Proposal> {
    let listing = list(context, Filter::default());
    context.report(listing.warnings);
    let mut candidates = listing.results;
    if candidates.iter().any(|proposal| proposal.id == id) {
        candidates.retain(|proposal| proposal.id == id);
    } else {
        candidates.retain(|proposal| !id.is_empty() && proposal.id.starts_with(id));
    }
    match candidates.len() {
        1 => Ok(candidates.remove(0)),
        0 => bail!(Hinted::new(
            format!("no proposal has the id `{id}`"),
            "`kitroute proposal list` shows them"
        )),
        _ => bail!(Hinted::new(
            format!("several proposals start with `{id}`"),
            "give more of the id"
        )),
    }
}

/// Commits `transaction`, and with it that the user has given `proposal` this status.
pub fn resolve(
    context: &Context,
    proposal: Proposal,
    status: ProposalStatus,
    mut transaction: Transaction,
) -> Result<Proposal> {
    let resolved = Proposal {
        status,
        resolved_by: Some(user_name(context)),
        resolved_at: Some(context.env.now()),
        ..proposal
    };
    resolved.stage(context, &mut transaction)?;
    transaction.commit()?;
    Ok(resolved)
}

/// The name that git has for the user, or else their login.
fn user_name(context: &Context) -> String {
    let git = context.fetcher().program("git");
    if let Ok(name) = git.run(&context.repo, &["config", "user.name"]) {
        return name;
    }
    let login = context.env.var("USER").or(context.env.var("USERNAME"));
    login.unwrap_or("cli").to_owned()
}
