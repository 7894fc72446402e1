//! The text of an installed helper.

use anyhow::{Context, Result};

use super::library::Helper;
use super::wiki::Layer;
use super::{inventory, wiki};
use crate::helper::{Kind, learned};

/// An installed skill's or subagent's text, less its frontmatter. A server's config is never shown: it may hold keys.
pub fn instructions(helper: &Helper) -> Result<Option<String>> {
    let Some(installation) = helper
        .installation
        .as_ref()
        .filter(|_| helper.kind != Kind::Mcp)
    else {
        return Ok(None);
    };
    inventory::instructions(&installation.path)
        .map(Some)
        .with_context(|| format!("{}: not read", installation.path.display()))
}

/// A skill's instructions with its learned entries first, where a cut to a budget cannot take them.
pub fn served_text(skill: &Helper, with_private_notes: bool) -> Result<String> {
    let body = instructions(skill)?.unwrap_or_default();
    let pages = skill
        .page()
        .pages
        .iter()
        .filter(|(layer, _)| *layer == Layer::User && with_private_notes);
    let pages: Vec<String> = pages
        .filter_map(|(layer, path)| wiki::text_of(*layer, path))
        .collect();
    let entries: Vec<&str> = pages
        .iter()
        .chain([&body])
        .flat_map(|text| learned::entries(text))
        .collect();
    Ok(if entries.is_empty() {
        body.clone()
    } else {
        format!(
            "## Learned\n\n{}\n\n{}",
            entries.join("\n"),
            learned::without(&body).trim_start()
        )
    })
}
