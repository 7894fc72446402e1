//! Reads and checks the text of a skill, be it the installed one or a proposed one.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use crate::catalog::library::Helper;
use crate::helper::{MAIN_FILE, learned};
use crate::install::Gate;
use crate::source::package::Package;
use crate::source::vet::SECRET_RULE;
use crate::support::error::Hinted;
use crate::support::tree::SyntaxError;
use crate::support::{frontmatter, text};

/// Identifies a version of a skill. A learned entry or blank lines at the end make no new version.
pub fn base_hash(source: &str) -> String {
    text::sha256(learned::without_entries(source).trim_end().as_bytes())
}

/// The path and the text of an installed skill's main file.
pub fn read_skill(skill: &Helper) -> Result<(PathBuf, String)> {
    let installation = skill.installation.as_ref().context("it is not installed")?;
    let path = &installation.path;
    let text = installation
        .main_file()
        .read_text()
        .with_context(|| format!("{}: not read", path.display()))?;
    Ok((path.clone(), text))
}

/// Refuses a text that is not a whole skill, or that names another skill.
pub fn ensure_valid(content: &str, skill: &Helper) -> Result<()> {
    let frontmatter::Document { keys, body, .. } = frontmatter::parse(content);
    let description = keys.get("description").text().unwrap_or("");
    let is_whole = !description.trim().is_empty() && !body.trim().is_empty();
    ensure!(
        is_whole && SyntaxError::conflict(content).is_none(),
        Hinted::new(
            "the proposal is not a valid skill",
            "give the whole SKILL.md, with `name` and `description` between two `---` lines, \
             and then the instructions"
        )
    );
    let name = keys.get("name").text().unwrap_or(&skill.name);
    ensure!(
        text::slug(name) == text::slug(&skill.name),
        Hinted::new(
            "the proposal would rename the skill",
            format!("keep `name: {}`", skill.name)
        )
    );
    Ok(())
}

/// What the gate says of a skill with this text. `approved` has the hashes that a person has let
/// through before.
pub fn gate_of(content: &str, approved: &BTreeSet<String>) -> Gate {
    let package = Package::of_text(MAIN_FILE, content.to_owned());
    Gate::new(&package, None, approved)
}

pub fn holds_secret(gate: &Gate) -> bool {
    let mut concerns = gate.findings.iter();
    concerns.any(|concern| concern.rule == SECRET_RULE)
}
