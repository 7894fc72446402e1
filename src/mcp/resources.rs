//! The server's resources: skills and their files under `skill://` addresses, and reports on them
//! under `kitroute://` addresses.

use anyhow::{Context as _, Result};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::skill_uri::{self, Address};
use super::tools::manage::provenance_of_skill;
use crate::catalog;
use crate::catalog::inventory::Bundle;
use crate::catalog::library::{Helper, Library};
use crate::catalog::lookup::find_skill;
use crate::compat::tool_names;
use crate::context::Context;
use crate::feedback::scores::skill_stats;
use crate::helper::MAIN_FILE;
use crate::resolve::eligibility::Channel;
use crate::support::{disk, frontmatter, json, text};

pub const STATS_URI: &str = "kitroute://skills/stats";

/// The last part of the address at which a skill's origin is reported.
const PROVENANCE: &str = "provenance";

/// A resource is sent in one message, so a larger file is refused.
const MAX_RESOURCE_BYTES: u64 = 16 << 20;

/// An entry takes reading and hashing every file of its skill, so a page has fewer of those.
const ENTRIES_PER_PAGE: usize = 50;
const LINKS_PER_PAGE: usize = 200;

/// The limits that the specification of skills sets.
const MAX_NAME_CHARACTERS: usize = 64;
const MAX_DESCRIPTION_CHARACTERS: usize = 1024;

pub enum Contents {
    Text(String),
    Json(String),
    Binary(Vec<u8>),
}

/// A skill as `resources/list` gives it.
pub struct SkillLink {
    pub uri: String,
    pub slug: String,
}

/// A skill as the Skills extension lists it.
pub struct SkillEntry {
    pub uri: String,
    pub frontmatter: Value,
    pub files: Vec<SkillFile>,
}

pub struct SkillFile {
    pub uri: String,
    pub sha256: String,
    pub size: u64,
}

pub struct Page<T> {
    pub items: Vec<T>,
    /// The id of the skill that the next page starts at.
    pub next_cursor: Option<String>,
}

pub fn skill_links(context: &Context, cursor: Option<&str>) -> Page<SkillLink> {
    let library = catalog::library(context);
    page(&library, cursor, LINKS_PER_PAGE, |skill| {
        Some(SkillLink {
            uri: skill_uri::address(skill.handle(), MAIN_FILE),
            slug: skill.handle().to_owned(),
        })
    })
}

pub fn skill_entries(context: &Context, cursor: Option<&str>) -> Page<SkillEntry> {
    let library = catalog::library(context);
    page(&library, cursor, ENTRIES_PER_PAGE, SkillEntry::new)
}

/// The entry of the skill whose main file has this address.
pub fn skill_entry(context: &Context, uri: &str) -> Option<SkillEntry> {
    let library = catalog::library(context);
    let (skill, file) = locate(&library, uri)?;
    if file != MAIN_FILE {
        return None;
    }
    SkillEntry::new(skill)
}

/// None if nothing has this address.
pub fn read(context: &Context, uri: &str) -> Result<Option<Contents>> {
    if [STATS_URI, tool_names::STATS_URI].contains(&uri) && !context.is_shared {
        let json = json::compact(&skill_stats(context)?)?;
        return Ok(Some(Contents::Json(json)));
    }
    let library = catalog::library(context);
    if let Some(name) = provenance_name(uri, "kitroute://skills/") {
        return read_provenance(context, &library, &name);
    }
    // A skill's own file called `provenance` comes before the report.
    if let Some(contents) = read_skill_file(&library, uri)? {
        return Ok(Some(contents));
    }
    let Some(name) = provenance_name(uri, skill_uri::SCHEME) else {
        return Ok(None);
    };
    match locate(&library, uri) {
        Some((skill, file)) if file == PROVENANCE => {
            read_provenance(context, &library, skill.handle())
        }
        _ => read_provenance(context, &library, &name),
    }
}

/// The name in an address of the form `{start}{name}/provenance`.
fn provenance_name(uri: &str, start: &str) -> Option<String> {
    let (name, last) = uri.strip_prefix(start)?.rsplit_once('/')?;
    (last == PROVENANCE).then(|| percent_decode_str(name).decode_utf8_lossy().into_owned())
}

fn read_provenance(context: &Context, library: &Library, name: &str) -> Result<Option<Contents>> {
    // A name that means no skill is an address at which there is nothing.
    let Ok(skill) = find_skill(library, name) else {
        return Ok(None);
    };
    let provenance = provenance_of_skill(context, skill)?;
    Ok(Some(Contents::Json(json::compact(&provenance)?)))
}

/// Reads the file byte for byte, since clients check digests.
fn read_skill_file(library: &Library, uri: &str) -> Result<Option<Contents>> {
    let Some((skill, file)) = locate(library, uri) else {
        return Ok(None);
    };
    let Some(installation) = &skill.installation else {
        return Ok(None);
    };
    let Some(path) = Bundle::of(installation).files.remove(&file) else {
        return Ok(None);
    };
    let bytes = path
        .read_bytes(MAX_RESOURCE_BYTES)
        .context("the file was not read")?;
    Ok(Some(match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Contents::Text(text),
        Ok(text) => Contents::Binary(text.into_bytes()),
        Err(error) => Contents::Binary(error.into_bytes()),
    }))
}

fn offered_skills(library: &Library) -> impl Iterator<Item = &Helper> {
    library
        .helpers
        .iter()
        .filter(|helper| Channel::ByName.allows(helper))
}

/// Up to `size` items, for the skills from the id `cursor` on. A skill with no item is skipped.
fn page<T>(
    library: &Library,
    cursor: Option<&str>,
    size: usize,
    item_for: impl Fn(&Helper) -> Option<T>,
) -> Page<T> {
    let first_id = cursor.unwrap_or("");
    let mut skills = offered_skills(library).filter(|skill| skill.id.as_str() >= first_id);
    let items = skills.by_ref().filter_map(item_for).take(size).collect();
    Page {
        items,
        next_cursor: skills.next().map(|skill| skill.id.to_string()),
    }
}

/// The skill that an address lies in, and the file within it. Where a plugin and a skill share a
/// name, an address may lie in two skills, and then the inner one is meant.
fn locate<'a>(library: &'a Library, uri: &str) -> Option<(&'a Helper, String)> {
    let address = Address::parse(uri)?;
    offered_skills(library)
        .filter_map(|skill| Some((skill, address.file_of(skill.handle())?.to_owned())))
        .min_by_key(|(_, file)| file.len())
}

impl SkillEntry {
    /// None for a skill that the specification would refuse, or whose files cannot all be listed
    /// and read. The tools still serve such a skill, so this is no fault to report.
    fn new(skill: &Helper) -> Option<Self> {
        let installation = skill.installation.as_ref()?;
        let bytes = installation
            .main_file()
            .read_bytes(disk::MAX_FILE_BYTES)
            .ok()?;
        let frontmatter = frontmatter::strict(&String::from_utf8(bytes).ok()?)?.to_json();
        if !meets_specification(skill, &frontmatter) {
            return None;
        }
        let bundle = Bundle::of(installation);
        if bundle.is_partial {
            return None;
        }
        let mut files = Vec::new();
        for (name, path) in &bundle.files {
            let bytes = path.read_bytes(MAX_RESOURCE_BYTES).ok()?;
            files.push(SkillFile {
                uri: skill_uri::address(skill.handle(), name),
                sha256: text::sha256(&bytes),
                size: bytes.len() as u64,
            });
        }
        Some(Self {
            uri: skill_uri::address(skill.handle(), MAIN_FILE),
            frontmatter,
            files,
        })
    }
}

/// A skill needs a description, and a name that is the last folder of its address.
fn meets_specification(skill: &Helper, frontmatter: &Value) -> bool {
    let name = frontmatter["name"].as_str().unwrap_or("");
    let description = frontmatter["description"].as_str().unwrap_or("");
    name.is_ascii()
        && has_text_within(name, MAX_NAME_CHARACTERS)
        && skill_uri::folder(skill.handle()).rsplit('/').next() == Some(name)
        && has_text_within(description, MAX_DESCRIPTION_CHARACTERS)
}

fn has_text_within(text: &str, max_characters: usize) -> bool {
    !text.trim().is_empty() && text.chars().count() <= max_characters
}
