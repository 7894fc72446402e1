//! The text of an installed helper.

use anyhow::{Context as _, Result};

use super::library::Helper;
use super::wiki::{self, Layer};
use super::{inventory, placeholders};
use crate::context::Context;
use crate::helper::learned;

/// An installed skill's or subagent's text, without its frontmatter. None for a plugin, and for a
/// server, whose config may hold keys and so is never shown.
pub fn instructions(helper: &Helper) -> Result<Option<String>> {
    let Some(installation) = &helper.installation else {
        return Ok(None);
    };
    if !helper.kind.has_instructions() {
        return Ok(None);
    }
    let text = inventory::instructions(&installation.path)
        .with_context(|| format!("{}: not read", installation.path.display()))?;
    Ok(Some(text))
}

/// Which of a skill's learned entries are served with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Notes {
    /// Those in its file, and the private ones on the user's own pages.
    All,
    /// Only those in its file.
    Public,
}

impl Notes {
    /// Other people, over HTTP, do not get the user's private notes.
    pub fn for_caller(context: &Context) -> Self {
        if context.is_shared {
            Self::Public
        } else {
            Self::All
        }
    }
}

/// A skill's instructions as an agent gets them. Every tool cuts this same text, so that an offset
/// from one holds in another.
pub fn text_for_agent(context: &Context, skill: &Helper) -> Result<String> {
    let text = served_text(skill, Notes::for_caller(context))?;
    Ok(with_folders(context, skill, text))
}

/// A text of `skill` with its folder variables filled in. Other people, over HTTP, get no path.
pub fn with_folders(context: &Context, skill: &Helper, text: String) -> String {
    match &skill.installation {
        Some(installation) if !context.is_shared => placeholders::fill(&text, installation),
        _ => text,
    }
}

/// A skill's instructions with its learned entries first, where a cut to a budget cannot take them.
pub fn served_text(skill: &Helper, notes: Notes) -> Result<String> {
    let body = instructions(skill)?.unwrap_or_default();
    let private_pages = if notes == Notes::All {
        user_page_texts(skill)
    } else {
        Vec::new()
    };
    let mut entries = Vec::new();
    for page in &private_pages {
        entries.extend(learned::entries(page));
    }
    entries.extend(learned::entries(&body));
    if entries.is_empty() {
        return Ok(body);
    }
    Ok(format!(
        "## Learned\n\n{}\n\n{}",
        entries.join("\n"),
        learned::without_entries(&body).trim_start()
    ))
}

fn user_page_texts(skill: &Helper) -> Vec<String> {
    let pages = skill.page().pages.iter();
    pages
        .filter(|(layer, _)| *layer == Layer::User)
        .filter_map(|(layer, path)| wiki::text_of(*layer, path))
        .collect()
}
