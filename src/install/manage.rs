//! Adds, updates and removes skills for an agent.
//!
//! An agent reads and fetches only from where the user allows it to. It cannot answer questions,
//! so what a person would be asked is refused, with the command that the user can run instead.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use url::Url;

use super::approval::{ensure_agent_may_install, ensure_agent_may_submit, leave_to_user};
use super::candidate::Candidate;
use super::carry_out::{Done, install, removable, remove};
use super::lookup::Copies;
use super::obtain::{author, obtain_from};
use super::offer::{Offer, offer};
use super::standing::Standing;
use super::target::Placement;
use super::{reviews, upkeep};
use crate::context::Context;
use crate::helper::{Kind, MAIN_FILE};
use crate::source::address::Address;
use crate::source::origin::Origin;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;

/// Where an agent takes a skill from.
#[derive(Clone, Copy)]
pub enum SkillSource<'a> {
    Url(&'a str),
    Path(&'a str),
    /// The agent has written it.
    Text {
        name: &'a str,
        description: &'a str,
        instructions: &'a str,
    },
}

/// What came of an agent's request to add or update a skill.
pub struct SkillChange {
    pub offer: Offer,
    pub outcome: ChangeKind,
}

/// What was done about the request.
pub enum ChangeKind {
    Installed,
    /// The same content is installed already.
    Unchanged,
    /// Another version is installed, and stays until a person accepts this one.
    FiledForReview,
    Updated {
        backup: Option<PathBuf>,
    },
}

/// A candidate, and the command with which the user could add it.
struct Obtained {
    candidate: Candidate,
    command: String,
}

/// Installs a new skill. One that exists is never replaced: its update is filed for review.
pub fn add_skill(
    context: &Context,
    source: SkillSource<'_>,
    placement: &Placement,
) -> Result<SkillChange> {
    let Obtained { candidate, command } = match source {
        SkillSource::Url(url) => obtain_url(context, url)?,
        SkillSource::Path(path) => obtain_path(context, path)?,
        SkillSource::Text {
            name,
            description,
            instructions,
        } => obtain_text(name, description, instructions)?,
    };
    ensure!(
        candidate.kind == Kind::Skill,
        Hinted::new("it is not a skill", leave_to_user(&command))
    );
    let offer = offer(context, candidate, placement)?;
    ensure_agent_may_submit(&offer, &command)?;
    let outcome = match offer.standing {
        Standing::Present => ChangeKind::Unchanged,
        Standing::Update => {
            reviews::file(context, &offer)?;
            ChangeKind::FiledForReview
        }
        Standing::New => {
            ensure_agent_may_install(&offer, &command)?;
            install(context, &offer)?;
            ChangeKind::Installed
        }
    };
    Ok(SkillChange { offer, outcome })
}

/// Replaces a skill that nobody has edited with its source's newest version.
pub fn update_skill(context: &Context, name: &str) -> Result<SkillChange> {
    let update = upkeep::updates(context, Some(&skill_id(name)), &upkeep::refuse_contact)?
        .pop()
        .context("it is not installed")?;
    let offer = update.offer?;
    let outcome = if offer.standing == Standing::Present {
        ChangeKind::Unchanged
    } else {
        ensure_agent_may_install(&offer, &format!("kitroute update {}", update.id))?;
        let Done { backup } = install(context, &offer)?;
        ChangeKind::Updated { backup }
    };
    Ok(SkillChange { offer, outcome })
}

/// Removes a skill that kitroute installed and that nobody has edited.
pub fn remove_skill(context: &Context, name: &str) -> Result<Done> {
    let install = removable(context, &skill_id(name), Copies::Any)?;
    remove(context, &install)
}

/// Whatever an agent writes, it names a skill, and never a helper of another type.
fn skill_id(name: &str) -> HelperId {
    Kind::Skill.id(&text::slug(name.trim().trim_start_matches("skill/")))
}

fn obtain_url(context: &Context, url: &str) -> Result<Obtained> {
    let fetcher = context.restricted_fetcher();
    fetcher.check_allowed(&Url::parse(url).context("`url` is not an address")?)?;
    let origin = fetcher.locate(url, &context.repo)?.narrowed(None, None)?;
    Ok(Obtained {
        candidate: obtain_from(context, origin, fetcher)?,
        command: add_command(&Address::new(url)),
    })
}

fn obtain_path(context: &Context, path: &str) -> Result<Obtained> {
    let path = context.readable(path)?;
    // A search below it could follow a link out of the allowed folders.
    ensure!(
        path.is_file() || path.join(MAIN_FILE).exists(),
        Hinted::new("there is no SKILL.md in it", "name the skill's own folder")
    );
    let origin = Origin::of_folder(&path);
    Ok(Obtained {
        command: add_command(&origin.source),
        candidate: obtain_from(context, origin, context.restricted_fetcher())?,
    })
}

fn obtain_text(name: &str, description: &str, instructions: &str) -> Result<Obtained> {
    let name = text::slug(name);
    Ok(Obtained {
        candidate: author(&name, Some(description), instructions)?,
        command: format!("kitroute new {name} --file FILE"),
    })
}

fn add_command(source: &Address) -> String {
    if source.has_private_part() {
        return "kitroute add ADDRESS".to_owned();
    }
    // Only a NUL cannot be quoted, and no command line could hold one.
    let quoted = shlex::try_quote(source.expose()).unwrap_or_default();
    format!("kitroute add {quoted}")
}
