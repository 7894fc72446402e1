//! A candidate from text that the user or an agent has written.

use std::ops::RangeInclusive;

use anyhow::{Result, bail, ensure};

use crate::helper::{Kind, MAIN_FILE};
use crate::install::candidate::Candidate;
use crate::source::origin::Origin;
use crate::source::package::Package;
use crate::support::error::Hinted;
use crate::support::{frontmatter, text};

/// The lengths that the format of skills allows for a name and for a description.
const NAME_CHARACTERS: RangeInclusive<usize> = 1..=64;
const DESCRIPTION_CHARACTERS: RangeInclusive<usize> = 1..=1024;
/// An error quotes at most this much of a name.
const SHOWN_NAME_CHARACTERS: usize = 80;

/// Makes a valid skill of `source`, which may or may not have frontmatter. Without `description`,
/// the one in the frontmatter counts, or else the first paragraph.
pub fn author(name: &str, description: Option<&str>, source: &str) -> Result<Candidate> {
    check_name(name)?;
    let frontmatter::Document { keys, body, .. } = frontmatter::parse(source);
    ensure!(
        !body.trim().is_empty(),
        "the skill has no instructions, so nothing was written"
    );
    let description = match description.or(keys.get("description").text()) {
        Some(description) => text::one_line(description),
        None => text::first_paragraph(body),
    };
    ensure!(
        DESCRIPTION_CHARACTERS.contains(&description.chars().count()),
        Hinted::new(
            "the description must have 1 to 1024 characters",
            "say with --description what it does and when to use it"
        )
    );

    let skill = set_key(source.trim_start(), "name", name);
    let skill = set_key(&skill, "description", &description);
    ensure!(
        frontmatter::strict(&skill).is_some(),
        Hinted::new(
            "its frontmatter is not valid YAML between two `---` lines",
            "put values that hold a colon in quotes"
        )
    );
    let package = Package::of_text(MAIN_FILE, format!("{}\n", skill.trim_end()));
    let origin = Origin::default();
    Ok(Candidate::new(
        Kind::Skill,
        name.to_owned(),
        origin,
        package,
    ))
}

/// Fails unless `name` can be a skill's name, and suggests one that can.
pub fn check_name(name: &str) -> Result<()> {
    let slug = text::slug(name);
    let is_slug_valid = slug.is_ascii() && NAME_CHARACTERS.contains(&slug.len());
    if is_slug_valid && slug == name {
        return Ok(());
    }
    let suggestion = if is_slug_valid { &slug } else { "my-skill" };
    bail!(Hinted::new(
        format!(
            "`{}` is not a skill's name: 1 to 64 lowercase letters, digits and single hyphens",
            text::shorten(name, SHOWN_NAME_CHARACTERS)
        ),
        format!("try `{suggestion}`")
    ))
}

/// `source` with `key` set. If a strict reader sees that value already, its spelling stays.
fn set_key(source: &str, key: &str, value: &str) -> String {
    if frontmatter::strict(source).is_some_and(|keys| keys.get(key).text() == Some(value)) {
        return source.to_owned();
    }
    frontmatter::with_key(source, key, &frontmatter::line(key, &value.into()))
}
