//! What Claude Code's settings make of its listing of skills.
//!
//! The figures were seen in the requests of version 2.1.358.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::{LOCAL_SETTINGS, STATE, USER_SETTINGS};
use crate::hosts::adapter::Project;
use crate::hosts::adapter::switches::{Level, ListingSettings, Switch, Use};
use crate::hosts::effect::Effect;
use crate::support::config_file::read_config_or_report;
use crate::support::edit::Edit;
use crate::support::finding::Finding;
use crate::support::git_folder;
use crate::support::tree::Node;

/// It sets the budget in characters, whatever the model.
const BUDGET_VARIABLE: &str = "SLASH_COMMAND_TOOL_CHAR_BUDGET";
const MODEL_VARIABLE: &str = "ANTHROPIC_MODEL";

/// The share of the context window that the listing gets, unless a setting says otherwise.
const USUAL_FRACTION: f64 = 0.01;
/// The context windows, in characters as the client counts them.
const LARGE_WINDOW: f64 = 3_000_000.0;
const SMALL_WINDOW: f64 = 800_000.0;
/// The names of the models with the small window have one of these, and do not end in `[1m]`.
const SMALL_MODELS: [&str; 4] = ["claude-3", "opus-4", "sonnet-4", "haiku-4"];
/// The client's own skills are always described, out of the same budget.
const BUILT_IN_CHARACTERS: usize = 6450;

pub fn settings(project: &Project<'_>, findings: &mut Vec<Finding>) -> ListingSettings {
    let mut listing = ListingSettings {
        how_to_enlarge: Some("raise `skillListingBudgetFraction` in its settings"),
        ..ListingSettings::default()
    };
    let mut layers = Vec::new();
    for file in settings_files(project) {
        let keys = read_config_or_report(&file, findings);
        for (name, value) in keys.get("skillOverrides").entries() {
            let switch = level(value).map(|level| override_skill(&file, name, level));
            listing.switches.insert(name.to_owned(), switch);
        }
        layers.push(keys);
    }
    listing.budget = Some(budget(project, &layers));
    if let Some(file) = project.locate(STATE) {
        let state = read_config_or_report(&file, findings);
        for (name, usage) in state.get("skillUsage").entries() {
            listing.uses.insert(name.to_owned(), use_of(usage));
        }
    }
    listing
}

/// The weakest first. A linked work tree obeys the main checkout's personal settings too.
fn settings_files(project: &Project<'_>) -> Vec<PathBuf> {
    let mut files = project.locate_all(&[USER_SETTINGS, ".claude/settings.json"]);
    files.extend(git_folder::main_checkout(project.repo).map(|main| main.join(LOCAL_SETTINGS)));
    files.push(project.repo.join(LOCAL_SETTINGS));
    files
}

/// The entry of `skillOverrides` that puts a skill at `level`.
pub fn override_skill(file: &Path, name: &str, level: Level) -> Switch {
    let (value, effect) = match level {
        Level::NameOnly => ("name-only", Effect::NameOnly),
        Level::Hidden => ("user-invocable-only", Effect::UserInvocableOnly),
        Level::Off => ("off", Effect::Off),
    };
    Switch {
        edit: Edit::set(file, &["skillOverrides", name], value),
        effect,
    }
}

fn level(value: &Node) -> Option<Level> {
    match value.text()? {
        "name-only" => Some(Level::NameOnly),
        "user-invocable-only" => Some(Level::Hidden),
        "off" => Some(Level::Off),
        _ => None,
    }
}

/// The characters that are left for the user's skills.
fn budget(project: &Project<'_>, layers: &[Node]) -> usize {
    let setting = |key: &str| layers.iter().rev().find_map(|keys| keys.path(key).text());
    let variable = |name: &str| setting(&format!("env.{name}")).or(project.env.var(name));

    let model = variable(MODEL_VARIABLE).or(setting("model")).unwrap_or("");
    let is_small = SMALL_MODELS.iter().any(|part| model.contains(part)) && !model.ends_with("[1m]");
    let window = if is_small { SMALL_WINDOW } else { LARGE_WINDOW };
    let fraction = setting("skillListingBudgetFraction").and_then(|text| text.parse().ok());
    let whole = match variable(BUDGET_VARIABLE).and_then(|text| text.parse().ok()) {
        Some(characters) => characters,
        None => (window * fraction.unwrap_or(USUAL_FRACTION)).round() as usize,
    };
    whole.saturating_sub(BUILT_IN_CHARACTERS)
}

fn use_of(usage: &Node) -> Use {
    let number = |key: &str| usage.get(key).text()?.parse::<i64>().ok();
    Use {
        count: number("usageCount").map_or(0, i64::unsigned_abs),
        last: number("lastUsedAt").and_then(|time| Timestamp::from_millisecond(time).ok()),
    }
}
