//! Skills and their files under `skill://` addresses.

use anyhow::{Context as _, Result};
use percent_encoding::percent_decode_str;

use super::skill_uri::{Address, address, folder};
use crate::catalog;
use crate::catalog::inventory::Bundle;
use crate::catalog::library::{Helper, Library};
use crate::context::Context;
use crate::feedback::scores::skill_stats;
use crate::helper::MAIN_FILE;
use crate::install::manage::skill_provenance;
use crate::resolve::eligibility::is_offered;
use crate::support::{disk, frontmatter, text};

const MAX_RESOURCE_BYTES: u64 = 16 << 20;
pub const STATS: &str = "kitroute://skills/stats";
const ENTRIES_A_PAGE: usize = 50;
const ADDRESSES_A_PAGE: usize = 200;

pub enum Contents {
    Text(String),
    Binary(Vec<u8>),
}

/// A skill as the Skills extension lists it.
pub struct SkillEntry {
    pub uri: String,
    pub frontmatter: serde_json::Value,
    /// Each file's address, SHA-256 and size.
    pub files: Vec<(String, String, u64)>,
}

pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<String>,
}

/// Each skill's address and name.
pub fn addresses(context: &Context, cursor: Option<&str>) -> Page<(String, String)> {
    page(
        &catalog::library(context),
        cursor,
        ADDRESSES_A_PAGE,
        |skill| {
            Some((
                address(skill.handle(), MAIN_FILE),
                skill.handle().to_owned(),
            ))
        },
    )
}

pub fn entries(context: &Context, cursor: Option<&str>) -> Page<SkillEntry> {
    page(&catalog::library(context), cursor, ENTRIES_A_PAGE, entry_of)
}

pub fn entry(context: &Context, uri: &str) -> Option<SkillEntry> {
    let library = catalog::library(context);
    locate(&library, uri)
        .filter(|(_, file)| file == MAIN_FILE)
        .and_then(|(skill, _)| entry_of(skill))
}

/// None if no skill has such a file.
pub fn resource(context: &Context, uri: &str) -> Result<Option<Contents>> {
    if [STATS, "context://skills/stats"].contains(&uri) && !context.is_shared {
        return Ok(Some(Contents::Text(skill_stats(context)?.to_string())));
    }
    if let Some(name) = uri
        .strip_prefix("kitroute://skills/")
        .and_then(|rest| rest.strip_suffix("/provenance"))
    {
        let request = crate::install::Named {
            name: percent_decode_str(name).decode_utf8_lossy().into_owned(),
        };
        return Ok(skill_provenance(context, &request)
            .ok()
            .map(|provenance| Contents::Text(provenance.to_string())));
    }
    let library = catalog::library(context);
    let path = locate(&library, uri)
        .and_then(|(skill, file)| Bundle::of(skill.installation.as_ref()?).files.remove(&file));
    let Some(path) = path else { return Ok(None) };
    // Byte for byte, since clients check digests.
    Ok(Some(
        match String::from_utf8(
            disk::read_bytes(&path, MAX_RESOURCE_BYTES).context("the file was not read")?,
        ) {
            Ok(text) if !text.contains('\0') => Contents::Text(text),
            Ok(text) => Contents::Binary(text.into_bytes()),
            Err(error) => Contents::Binary(error.into_bytes()),
        },
    ))
}

fn page<T>(
    library: &Library,
    cursor: Option<&str>,
    size: usize,
    item: impl Fn(&Helper) -> Option<T>,
) -> Page<T> {
    let mut skills = library
        .helpers
        .iter()
        .filter(|skill| is_offered(skill) && skill.id.as_str() >= cursor.unwrap_or(""));
    let items = skills.by_ref().filter_map(item).take(size).collect();
    Page {
        items,
        next: skills.next().map(|skill| skill.id.to_string()),
    }
}

/// The skill that an address lies in, and the rest of it.
fn locate<'a>(library: &'a Library, uri: &str) -> Option<(&'a Helper, String)> {
    let (address, skills) = (
        Address::parse(uri)?,
        library.helpers.iter().filter(|skill| is_offered(skill)),
    );
    skills
        .filter_map(|skill| Some((skill, address.file_of(skill.handle())?.to_owned())))
        .min_by_key(|(_, file)| file.len())
}

/// None for a skill that the specification would refuse. Such a one is still served by the tools.
fn entry_of(skill: &Helper) -> Option<SkillEntry> {
    let installation = skill.installation.as_ref()?;
    let keys = frontmatter::strict(
        &String::from_utf8(disk::read_bytes(&installation.path, disk::MAX_FILE_BYTES).ok()?)
            .ok()?,
    )?;
    let frontmatter = keys.to_json();
    let (name, description) = (
        frontmatter.get("name")?.as_str()?,
        frontmatter.get("description")?.as_str()?,
    );
    let is_within =
        |text: &str, most: usize| !text.trim().is_empty() && text.chars().count() <= most;
    let is_valid = name.is_ascii()
        && is_within(name, 64)
        && folder(skill.handle()).rsplit('/').next() == Some(name)
        && is_within(description, 1024);
    let bundle = Some(Bundle::of(installation)).filter(|bundle| is_valid && !bundle.is_partial)?;
    let files = bundle.files.iter().map(|(file, path)| {
        let bytes = disk::read_bytes(path, MAX_RESOURCE_BYTES).ok()?;
        Some((
            address(skill.handle(), file),
            text::sha256(&bytes),
            bytes.len() as u64,
        ))
    });
    Some(SkillEntry {
        uri: address(skill.handle(), MAIN_FILE),
        files: files.collect::<Option<_>>()?,
        frontmatter,
    })
}
