//! Reads context-steward's config and its SQLite database of outcomes.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use rusqlite::{Connection, Row};

use super::migration::{Migration, event_id, parse_time};
use crate::config::peers::{self, STEWARD_FILE};
use crate::context::Context;
use crate::feedback::outcomes::Outcome;
use crate::helper::Kind;
use crate::records::events::{Event, SCORES};
use crate::support::config_file::parse_config;
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::number;
use crate::support::tree::Node;
use crate::support::{disk, text};

/// Within the user's home folder.
const DEFAULT_DATABASE: &str = ".context-steward/outcomes.db";
const MAX_DATABASE_BYTES: u64 = 1 << 30;
const OUTCOMES_QUERY: &str = "SELECT CAST(id AS TEXT), skill_slugs, tool, intent, notes, \
                              created_at, score FROM outcomes";

/// Plans an import. Without `database`, the outcomes are looked for where the config says, and then
/// in the home folder.
pub fn plan(context: &Context, database: Option<&Path>) -> Result<Migration> {
    let Context { env, repo, .. } = context;
    let config_file = disk::in_repo(repo, STEWARD_FILE)?;
    let config = parse_config(&config_file).map_err(|finding| anyhow!("{finding}"))?;
    let mut migration = Migration {
        settings: peers::missing_user_settings(&config, env, repo, &context.settings.config),
        ..Migration::default()
    };
    let database = match database {
        Some(given) => Some(env.cwd().join(given)),
        None => find_database(context, &config),
    };
    match database {
        Some(path) => read_outcomes(repo, &path, &mut migration).with_context(|| {
            format!("{}: not read as context-steward's outcomes", path.display())
        })?,
        None => ensure!(
            config_file.exists(),
            Hinted::new(
                format!(
                    "there is no {STEWARD_FILE} here, and no outcomes.db in ~/.context-steward"
                ),
                "name one with --db"
            )
        ),
    }
    Ok(migration)
}

fn find_database(context: &Context, config: &Node) -> Option<PathBuf> {
    if let Some(written) = config.get("dataDir").text() {
        let configured = context.env.resolve(&context.repo, Path::new(written));
        if configured.exists() {
            return Some(configured);
        }
    }
    let default = context.env.home()?.join(DEFAULT_DATABASE);
    default.exists().then_some(default)
}

fn read_outcomes(repo: &Path, database: &Path, migration: &mut Migration) -> Result<()> {
    // SQLite writes beside a database even to read it, so it is given a copy.
    let scratch = tempfile::tempdir()?;
    let connection = Connection::open(copy_database(repo, database, scratch.path())?)?;
    let mut query = connection.prepare(OUTCOMES_QUERY)?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let outcome = StoredOutcome::of(row);
        if let Some(event) = outcome.to_event() {
            migration.events.push(event);
        } else {
            let id = outcome.id.unwrap_or_default();
            let message = format!("skipped outcome {id}: it lacks a score or a time");
            let warning = Finding::new(Code::BadValue, database, message);
            migration.warnings.push(warning);
        }
    }
    Ok(())
}

/// Copies a database into `folder`, with the write-ahead log that may hold its latest rows. Gives
/// the path of the copy.
fn copy_database(repo: &Path, database: &Path, folder: &Path) -> Result<PathBuf> {
    let log = PathBuf::from(format!("{}-wal", database.display()));
    let mut files = vec![(database, "db")];
    if log.exists() {
        files.push((&log, "db-wal"));
    }
    for (file, name) in files {
        let bytes = disk::checked(repo, file)?.read_bytes(MAX_DATABASE_BYTES)?;
        disk::trusted(folder.join(name)).write(&bytes, disk::Access::Cache)?;
    }
    Ok(folder.join("db"))
}

/// A row of `OUTCOMES_QUERY`. A column that is null or has another type is None.
struct StoredOutcome {
    id: Option<String>,
    /// With commas between them.
    skill_slugs: Option<String>,
    tool: Option<String>,
    intent: Option<String>,
    notes: Option<String>,
    created_at: Option<String>,
    score: Option<f64>,
}

impl StoredOutcome {
    fn of(row: &Row<'_>) -> Self {
        Self {
            id: row.get(0).ok(),
            skill_slugs: row.get(1).ok(),
            tool: row.get(2).ok(),
            intent: row.get(3).ok(),
            notes: row.get(4).ok(),
            created_at: row.get(5).ok(),
            // SQLite keeps a score as text if it was given as text to a column with no type.
            score: match row.get::<_, String>(6) {
                Ok(text) => number::from_text(&text),
                Err(_) => row.get(6).ok(),
            },
        }
    }

    /// None without an id, a time and a score from 0 to 1.
    fn to_event(&self) -> Option<Event> {
        let score = self.score.filter(|score| SCORES.contains(score))?;
        let outcome = Outcome {
            notes: self.notes.as_deref(),
            intent: self.intent.as_deref(),
            tool: self.tool.as_deref(),
            ..Outcome::of_score(score)
        };
        Some(Event::new(
            event_id("steward", self.id.as_deref()?),
            parse_time(self.created_at.as_deref()?)?,
            "context-steward".to_owned(),
            self.skills(),
            outcome.into(),
        ))
    }

    fn skills(&self) -> Vec<HelperId> {
        let slugs = self.skill_slugs.as_deref().unwrap_or("");
        slugs
            .split(',')
            .map(text::slug)
            .filter(|slug| !slug.is_empty())
            .map(|slug| Kind::Skill.id(&slug))
            .collect()
    }
}
