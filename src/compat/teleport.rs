//! Reads context-teleport's store: a folder for each skill, which also holds the skill's usage,
//! ratings and proposals.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};
use serde_json::Value;

use super::migration::{MAX_ID_BYTES, Migration, event_id, parse_time};
use crate::context::Context;
use crate::feedback::proposals::{self, Proposal, Visibility, base_hash};
use crate::feedback::{clean_comment, clean_rationale};
use crate::helper::MAIN_FILE;
use crate::install::obtain::obtain_from;
use crate::install::offer::offer;
use crate::install::{Answers, Offer, Placement, Standing, diff};
use crate::records::events::{Event, EventKind, RATINGS};
use crate::source::origin::Origin;
use crate::support::config_file::parse_config;
use crate::support::disk::ReadablePath;
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::tree::{self, Node};
use crate::support::{disk, number, stored, text};

/// Within the repository.
const DEFAULT_STORE: &str = ".context-teleport";
/// Within a skill's folder.
const LOGS: [&str; 2] = [".usage.ndjson", ".feedback.ndjson"];
const PROPOSALS_FOLDER: &str = ".proposals";
const MAX_LOG_BYTES: u64 = 256 << 20;
const MAX_AGENT_CHARACTERS: usize = 60;
const UNKNOWN_AGENT: &str = "unknown";

/// One skill of the store.
struct StoredSkill {
    folder: PathBuf,
    /// Whether its scope is other than `public`. It is then installed for the user alone.
    is_personal: bool,
}

/// Plans an import from `store`, or else from the repository's. A skill that cannot be imported
/// becomes a warning.
pub fn plan(context: &Context, store: Option<&Path>) -> Result<Migration> {
    let store = match store {
        Some(given) => context.env.cwd().join(given),
        None => context.repo.join(DEFAULT_STORE),
    };
    let mut migration = Migration::default();
    for skill in list_skills(&context.repo, &store.join("skills"))? {
        if let Err(error) = plan_skill(context, &skill, &mut migration) {
            let message = format!("left out: {}", text::one_line(&error::inline(&error)));
            let warning = Finding::new(Code::NotAHelper, &skill.folder, message);
            migration.warnings.push(warning);
        }
    }
    Ok(migration)
}

/// The skills in `root`, in the order of their names.
fn list_skills(repo: &Path, root: &Path) -> Result<Vec<StoredSkill>> {
    let entries = fs::read_dir(root).map_err(|error| {
        Hinted::new(
            format!("{}: not read", root.display()),
            format!("name the {DEFAULT_STORE} folder: {error}"),
        )
    })?;
    // Only this file keeps a private skill from being published, so damage to it stops the import.
    let scopes_file = disk::checked(repo, root.join(".scope.json"))?;
    let scopes = parse_config(&scopes_file).map_err(|finding| anyhow!("{finding}"))?;
    let mut skills = Vec::new();
    for entry in entries {
        let entry = entry.with_context(|| format!("{}: not read", root.display()))?;
        let folder = entry.path();
        if !folder.join(MAIN_FILE).exists() {
            continue;
        }
        let key = format!("{}/{MAIN_FILE}", entry.file_name().to_string_lossy());
        let scope = scopes.get(&key).text();
        skills.push(StoredSkill {
            folder,
            is_personal: scope.is_some_and(|scope| scope != "public"),
        });
    }
    skills.sort_by(|a, b| a.folder.cmp(&b.folder));
    Ok(skills)
}

/// Adds a skill to the migration. Its events and proposals come even if it is not to be installed.
fn plan_skill(context: &Context, skill: &StoredSkill, migration: &mut Migration) -> Result<()> {
    let folder = &skill.folder;
    let offer = offer_of(context, skill)?;
    let visibility = if context.settings.config.feedback.share && !skill.is_personal {
        Visibility::Shared
    } else {
        Visibility::Private
    };
    for name in LOGS {
        let log = disk::checked(&context.repo, folder.join(name))?;
        read_log(&log, &offer.id, visibility, migration)?;
    }
    read_proposals(context, folder, &offer.id, visibility, migration)?;

    let objection = match offer.standing {
        Standing::Present => return Ok(()),
        Standing::Update => format!(
            "{} exists with another text, and stays",
            offer.path.display()
        ),
        Standing::New => {
            let hint = "`kitroute add` of this folder can install it";
            let Err(error) = offer.gate.refuse_if_asks(&Answers::default(), hint) else {
                migration.skills.push(offer);
                return Ok(());
            };
            error::inline(&error)
        }
    };
    let warning = Finding::new(Code::NotAHelper, folder, text::one_line(&objection));
    migration.warnings.push(warning);
    Ok(())
}

/// The offer to install the skill, without context-teleport's own files.
fn offer_of(context: &Context, skill: &StoredSkill) -> Result<Offer> {
    let folder = &skill.folder;
    disk::checked(&context.repo, folder)?;
    let origin = Origin::of_folder(folder);
    let candidate = obtain_from(context, origin, context.fetcher())?.adopted(is_record);
    let placement = Placement {
        user: skill.is_personal,
        ..Placement::default()
    };
    offer(context, candidate, &placement)
}

/// Whether a file in a skill's folder is a record of context-teleport's, and no part of the skill.
fn is_record(file: &str) -> bool {
    let first_folder = file.split_once('/').map(|(folder, _)| folder);
    LOGS.contains(&file) || first_folder == Some(PROPOSALS_FOLDER)
}

fn read_log(
    log: &ReadablePath,
    skill: &HelperId,
    visibility: Visibility,
    migration: &mut Migration,
) -> Result<()> {
    if !log.exists() {
        return Ok(());
    }
    let content = text::decode(log.read_bytes(MAX_LOG_BYTES)?);
    for (number, line) in (1..).zip(content.lines()) {
        if let Some(mut event) = parse_event(line, skill) {
            event.shared = visibility == Visibility::Shared;
            migration.events.push(event);
        } else if !line.trim().is_empty() {
            let warning = Finding::new(Code::Syntax, log, "skipped: it is not an event");
            migration.warnings.push(warning.at(number));
        }
    }
    Ok(())
}

/// A line with a `rating` is a rating, and any other is a use.
fn parse_event(line: &str, skill: &HelperId) -> Option<Event> {
    let json: Value = serde_json::from_str(line).ok()?;
    let what = match json.get("rating") {
        Some(rating) => EventKind::Rating {
            rating: parse_rating(rating)?,
            comment: clean_comment(json["comment"].as_str()),
        },
        None => EventKind::Used,
    };
    let agent = json["agent"].as_str().unwrap_or(UNKNOWN_AGENT);
    Some(Event::new(
        event_id("teleport", json["id"].as_str()?),
        parse_time(json["timestamp"].as_str()?)?,
        text::shorten(agent, MAX_AGENT_CHARACTERS).into_owned(),
        vec![skill.clone()],
        what,
    ))
}

fn parse_rating(json: &Value) -> Option<u8> {
    let rating = number::from_json(json).filter(|rating| rating.fract() == 0.0)? as u8;
    RATINGS.contains(&rating).then_some(rating)
}

fn read_proposals(
    context: &Context,
    folder: &Path,
    skill: &HelperId,
    visibility: Visibility,
    migration: &mut Migration,
) -> Result<()> {
    let current_text = disk::checked(&context.repo, folder.join(MAIN_FILE))?.read_text()?;
    for file in stored::files(&folder.join(PROPOSALS_FOLDER)) {
        let file = disk::checked(&context.repo, file)?;
        if let Some(mut proposal) = read_proposal(&file, skill, &current_text) {
            proposal.file = proposals::file_for(context, &proposal.id, visibility)?;
            migration.proposals.push(proposal);
        } else {
            let warning = Finding::new(Code::Syntax, &file, "skipped: it is not a proposal");
            migration.warnings.push(warning);
        }
    }
    Ok(())
}

/// The proposal in `file`, which has no place among kitroute's records yet.
fn read_proposal(file: &ReadablePath, skill: &HelperId, current_text: &str) -> Option<Proposal> {
    let json = tree::json(&file.read_text().ok()?).ok()?;
    let content = field(&json, "proposed_content")?;
    let summary = field(&json, "diff_summary").unwrap_or("");
    // context-teleport did not store the text that a proposal was made from. A diff of the same
    // size against today's text is the only sign that the skill has not changed since.
    let base_hash = if diff::summary(current_text, content) == summary {
        base_hash(current_text)
    } else {
        String::new()
    };
    Some(Proposal {
        id: text::slug(text::prefix(field(&json, "id")?, MAX_ID_BYTES)),
        skill_name: skill.handle().to_owned(),
        agent: field(&json, "agent").unwrap_or(UNKNOWN_AGENT).to_owned(),
        rationale: clean_rationale(field(&json, "rationale")),
        proposed_content: content.to_owned(),
        base_hash,
        diff_summary: summary.to_owned(),
        status: serde_json::from_value(field(&json, "status")?.into()).ok()?,
        created_at: parse_time(field(&json, "created_at")?)?,
        resolved_at: field(&json, "resolved_at").and_then(parse_time),
        resolved_by: field(&json, "resolved_by").map(str::to_owned),
        upstream: None,
        file: PathBuf::new(),
    })
}

/// The text under `key`. An empty one counts as missing.
fn field<'a>(json: &'a Node, key: &str) -> Option<&'a str> {
    json.get(key).text().filter(|value| !value.is_empty())
}
