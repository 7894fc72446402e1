//! The text of an installed helper.

use anyhow::{Context, Result};

use super::inventory;
use super::library::Helper;
use super::wiki::{self, Layer};
use crate::helper::{Kind, learned};

/// An installed skill's or subagent's text, without its frontmatter. None for a server, whose
/// config may hold keys and so is never shown.
pub fn instructions(helper: &Helper) -> Result<Option<String>> {
    let Some(installation) = &helper.installation else {
        return Ok(None);
    };
    if helper.kind == Kind::Mcp {
        return Ok(None);
    }
    let text = inventory::instructions(&installation.path)
        .with_context(|| format!("{}: not read", installation.path.display()))?;
    Ok(Some(text))
}

/// A skill's instructions with its learned entries first, where a cut to a budget cannot take them.
/// The private notes are the entries on the user's own pages.
pub fn served_text(skill: &Helper, with_private_notes: bool) -> Result<String> {
    let body = instructions(skill)?.unwrap_or_default();
    let private_pages = if with_private_notes {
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
        learned::without(&body).trim_start()
    ))
}

fn user_page_texts(skill: &Helper) -> Vec<String> {
    let pages = skill.page().pages.iter();
    pages
        .filter(|(layer, _)| *layer == Layer::User)
        .filter_map(|(layer, path)| wiki::text_of(*layer, path))
        .collect()
}
