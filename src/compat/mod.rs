//! Moves in from context-steward and context-teleport. Their files are only read, and a second run adds nothing.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::config::peers;
use crate::context::Context;
use crate::feedback::proposals::{self, Proposal, ProposalStatus, base_hash, proposal_file};
use crate::feedback::{self, outcome, tidy};
use crate::helper::{Kind, MAIN_FILE};
use crate::install::obtain::obtain_from;
use crate::install::offer::offer;
use crate::install::{self, Answers, Offer, Placement, Standing, diff};
use crate::records::events::{Event, Signal, What};
use crate::source::origin::{Origin, Via};
use crate::support::error::{self, Hinted};
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::{disk, stored, text, tree};

/// What an import would bring.
#[derive(Default, Serialize)]
pub struct Migration {
    /// The settings that go into the user's config: each a dotted key and a value to add.
    pub settings: Vec<(String, String)>,
    pub skills: Vec<Offer>,
    #[serde(skip)]
    pub events: Vec<Event>,
    #[serde(skip)]
    pub proposals: Vec<Proposal>,
    pub warnings: Vec<Finding>,
}

fn time_of(written: &str) -> Option<Timestamp> {
    let written = written.trim();
    written
        .parse()
        .or_else(|_| format!("{written}Z").parse())
        .ok()
}

fn event(
    tool: &str,
    id: &str,
    time: Timestamp,
    agent: &str,
    skills: Vec<HelperId>,
    what: What,
) -> Event {
    let (id, agent) = (
        format!("{tool}-{}", text::prefix(id, 64)),
        text::shorten(agent, 60).into_owned(),
    );
    Event {
        schema: 1,
        id,
        time,
        agent,
        stack: Vec::new(),
        context: String::new(),
        skills,
        shared: false,
        what,
    }
}

pub fn plan_steward(context: &Context, database: Option<&Path>) -> Result<Migration> {
    let file = context.repo.join(peers::STEWARD_FILE);
    let config = crate::support::config_file::read_config(&file)
        .map_err(|finding| anyhow::anyhow!("{finding}"))?;
    let mut migration = Migration {
        settings: peers::users_settings(
            &config,
            &context.env,
            &context.repo,
            &context.settings.config,
        ),
        ..Migration::default()
    };
    let named = database.map(|path| context.env.cwd().join(path)).or(config
        .get("dataDir")
        .text()
        .map(|path| context.env.resolve(&context.repo, path.as_ref())));
    let usual = || {
        context
            .env
            .home()
            .map(|home| home.join(".context-steward/outcomes.db"))
            .filter(|path| path.exists())
    };
    match named
        .filter(|path| database.is_some() || path.exists())
        .or_else(usual)
    {
        Some(path) => read_outcomes(&path, &mut migration).with_context(|| {
            format!("{}: not read as context-steward's outcomes", path.display())
        })?,
        None => ensure!(
            file.exists(),
            Hinted::new(
                format!(
                    "there is no {} here, and no outcomes.db in ~/.context-steward",
                    peers::STEWARD_FILE
                ),
                "name one with --db"
            )
        ),
    }
    Ok(migration)
}

pub fn plan_teleport(context: &Context, folder: Option<&Path>) -> Result<Migration> {
    let root = folder
        .map_or_else(
            || context.repo.join(".context-teleport"),
            |folder| context.env.cwd().join(folder),
        )
        .join("skills");
    let entries = std::fs::read_dir(&root).with_context(|| {
        format!(
            "{}: not read\nhint: name the .context-teleport folder",
            root.display()
        )
    })?;
    // Without this file's word a private skill would be published, so one that is damaged stops the import.
    let scopes = crate::support::config_file::read_config(&root.join(".scope.json"))
        .map_err(|finding| anyhow::anyhow!("{finding}"))?;
    let mut folders: Vec<PathBuf> = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.join(MAIN_FILE).exists())
        .collect();
    folders.sort();
    let mut migration = Migration::default();
    for folder in folders {
        let key = folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let is_personal = scopes
            .get(&format!("{key}/{MAIN_FILE}"))
            .text()
            .is_some_and(|scope| scope != "public");
        if let Err(error) = plan_teleported(context, &folder, is_personal, &mut migration) {
            migration.warnings.push(Finding::new(
                Code::NotAHelper,
                &folder,
                format!("left out: {}", text::one_line(&error::inline(&error))),
            ));
        }
    }
    Ok(migration)
}

fn plan_teleported(
    context: &Context,
    folder: &Path,
    is_personal: bool,
    migration: &mut Migration,
) -> Result<()> {
    ensure!(
        !(folder.starts_with(&context.repo) && disk::escapes(&context.repo, folder)),
        "it links out of the repository"
    );
    let origin = Origin {
        via: Via::Folder,
        source: folder.to_string_lossy().into_owned(),
        ..Origin::default()
    };
    let candidate = obtain_from(context, origin, context.fetcher())?.adopted(|file| {
        [".usage.ndjson", ".feedback.ndjson"].contains(&file) || file.starts_with(".proposals/")
    });
    let offer = offer(
        context,
        candidate,
        &Placement {
            user: is_personal,
            ..Placement::default()
        },
    )?;
    let is_teams = !is_personal && context.settings.config.feedback.share;

    for log in [".usage.ndjson", ".feedback.ndjson"]
        .map(|name| folder.join(name))
        .into_iter()
        .filter(|log| log.exists())
    {
        let lines = text::decode(disk::read_bytes(&log, 256 << 20)?);
        for (number, line) in (1..)
            .zip(lines.lines())
            .filter(|(_, line)| !line.trim().is_empty())
        {
            match teleported_event(line, &offer.id) {
                Some(event) => migration.events.push(Event {
                    shared: is_teams,
                    ..event
                }),
                None => migration.warnings.push(
                    Finding::new(Code::Syntax, &log, "skipped: it is not an event").at(number),
                ),
            }
        }
    }
    let current = disk::read_text(&folder.join(MAIN_FILE))?;
    for file in stored::files(&folder.join(".proposals")) {
        match disk::read_text(&file)
            .ok()
            .and_then(|json| teleported_proposal(&json, &offer.id, &current))
        {
            Some(proposal) => migration.proposals.push(Proposal {
                file: proposal_file(context, &proposal.id, is_teams)?,
                ..proposal
            }),
            None => migration.warnings.push(Finding::new(
                Code::Syntax,
                &file,
                "skipped: it is not a proposal",
            )),
        }
    }
    let objection = match offer.standing {
        Standing::Present => return Ok(()),
        Standing::Update => Some(format!(
            "{} exists with another text, and stays",
            offer.path.display()
        )),
        Standing::New => offer
            .gate
            .refuse_if_asks(
                &Answers::default(),
                "`kitroute add` of this folder can install it",
            )
            .err()
            .map(|error| error.to_string()),
    };
    match objection {
        Some(objection) => migration.warnings.push(Finding::new(
            Code::NotAHelper,
            folder,
            text::one_line(&objection.replace("\nhint:", ";")),
        )),
        None => migration.skills.push(offer),
    }
    Ok(())
}

/// Gives how many events and proposals were new.
pub fn migrate(context: &Context, migration: &Migration) -> Result<(usize, usize)> {
    feedback::ensure_recorded(context)?;
    if let Some(folder) = context
        .env
        .config_dir()
        .filter(|_| !migration.settings.is_empty())
    {
        peers::add_to(&folder.join("config.toml"), &migration.settings)?;
    }
    migration
        .skills
        .iter()
        .try_for_each(|offer| install::install(context, offer).map(drop))?;
    let fresh: Vec<&Proposal> = migration
        .proposals
        .iter()
        .filter(|proposal| {
            !proposals::proposal(context, &proposal.id).is_ok_and(|known| known.id == proposal.id)
        })
        .collect();
    fresh
        .iter()
        .try_for_each(|proposal| stored::write(&proposal.file, proposal))?;
    Ok((
        context.event_log().append_new(migration.events.clone())?,
        fresh.len(),
    ))
}

fn read_outcomes(database: &Path, migration: &mut Migration) -> Result<()> {
    // SQLite writes beside a database even to read it, so it is given a copy.
    let copy = tempfile::tempdir()?;
    for ending in ["", "-wal"] {
        let file = PathBuf::from(format!("{}{ending}", database.display()));
        if ending.is_empty() || file.exists() {
            std::fs::write(
                copy.path().join(format!("db{ending}")),
                disk::read_bytes(&file, 1 << 30)?,
            )?;
        }
    }
    let connection = rusqlite::Connection::open(copy.path().join("db"))?;
    let mut query = connection
        .prepare("SELECT CAST(id AS TEXT), skill_slugs, tool, intent, notes, created_at, score FROM outcomes")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let [id, slugs, tool, intent, notes, time] =
            std::array::from_fn(|column| row.get::<_, String>(column).ok());
        let skills: Vec<HelperId> = slugs
            .iter()
            .flat_map(|slugs| slugs.split(','))
            .map(text::slug)
            .filter(|slug| !slug.is_empty())
            .map(|slug| Kind::Skill.id(&slug))
            .collect();
        match (
            id,
            row.get::<_, f64>(6)
                .ok()
                .filter(|score| (0.0..=1.0).contains(score)),
            time.as_deref().and_then(time_of),
        ) {
            (Some(id), Some(score), Some(time)) => {
                let what = outcome(
                    Signal::of_score(score),
                    Some(score),
                    [&notes, &intent, &tool].map(Option::as_deref),
                );
                migration
                    .events
                    .push(event("steward", &id, time, "context-steward", skills, what));
            }
            (id, ..) => migration.warnings.push(Finding::new(
                Code::BadValue,
                database,
                format!(
                    "skipped outcome {}: it lacks a score or a time",
                    id.unwrap_or_default()
                ),
            )),
        }
    }
    Ok(())
}

fn teleported_event(line: &str, skill: &str) -> Option<Event> {
    let json: Value = serde_json::from_str(line).ok()?;
    let what = match json.get("rating") {
        Some(rating) => What::Rating {
            rating: rating.as_u64().filter(|rating| (1..=5).contains(rating))? as u8,
            comment: tidy(json["comment"].as_str(), 500),
        },
        None => What::Used,
    };
    Some(event(
        "teleport",
        json["id"].as_str()?,
        time_of(json["timestamp"].as_str()?)?,
        json["agent"].as_str().unwrap_or("unknown"),
        vec![HelperId::new(skill)],
        what,
    ))
}

fn teleported_proposal(json: &str, skill: &str, current: &str) -> Option<Proposal> {
    let json = tree::json(json).ok()?;
    let field = |key: &str| json.get(key).text().filter(|value| !value.is_empty());
    let (content, summary) = (
        field("proposed_content")?,
        field("diff_summary").unwrap_or(""),
    );
    Some(Proposal {
        id: text::slug(text::prefix(field("id")?, 64)),
        skill_name: crate::feedback::handle(skill).to_owned(),
        agent: field("agent").unwrap_or("unknown").to_owned(),
        rationale: tidy(field("rationale"), 2000).unwrap_or_default(),
        proposed_content: content.to_owned(),
        // Its base was not stored. A diff of the same size against today's text is the only sign that it is still that.
        base_hash: if diff::summary(current, content) == summary {
            base_hash(current)
        } else {
            String::new()
        },
        diff_summary: summary.to_owned(),
        status: serde_json::from_value::<ProposalStatus>(field("status")?.into()).ok()?,
        created_at: time_of(field("created_at")?)?,
        resolved_at: field("resolved_at").and_then(time_of),
        resolved_by: field("resolved_by").map(str::to_owned),
        upstream: None,
        file: PathBuf::new(),
    })
}
