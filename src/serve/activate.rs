//! Serves one skill by name: its instructions or one of its files, a reply's worth at a time.

use anyhow::{Context as _, Result, bail, ensure};
use serde::Serialize;

use super::excerpt;
use super::files::SkillFiles;
use crate::catalog::instructions::{text_for_agent, with_folders};
use crate::catalog::inventory::Bundle;
use crate::catalog::library::Helper;
use crate::catalog::lookup::find_skill_hinting;
use crate::context::Context;
use crate::hosts::tool_names;
use crate::records::events::EventKind;
use crate::resolve::eligibility::Channel;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::reply::REPLY_BYTES;
use crate::support::{json, text};
use crate::{catalog, feedback};

/// How much of a reply may go to the list of a skill's files.
const FILE_LIST_BYTES: usize = 3000;

pub struct ActivateRequest<'a> {
    pub name: &'a str,
    /// One of the skill's files, to read in place of its instructions.
    pub file: Option<&'a str>,
    /// The byte to start at.
    pub offset: usize,
}

#[derive(Serialize)]
pub struct Activated {
    #[serde(skip)]
    pub id: HelperId,
    /// Names this use of the skill when its outcome is reported.
    #[serde(rename = "contextId")]
    context_id: String,
    name: String,
    pub content: String,
    #[serde(flatten)]
    files: SkillFiles,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

impl ActivateRequest<'_> {
    /// Whether this begins a use of the skill. Reading on, or opening a file, is the same use.
    pub fn begins_use(&self) -> bool {
        self.offset == 0 && self.file.is_none()
    }
}

/// Reads a part of the skill, and records that it was used.
pub fn activate(context: &Context, request: &ActivateRequest<'_>) -> Result<Activated> {
    let survey = catalog::survey(context);
    let is_offered = |skill: &Helper| Channel::ByName.allows(skill);
    let skill = find_skill_hinting(&survey.library, request.name, is_offered)?;
    if let Some(obstacle) = Channel::ByName.obstacle(skill) {
        bail!(obstacle.refusal(skill));
    }
    let installation = skill.installation.as_ref().context("it is not installed")?;
    let bundle = Bundle::of(installation);
    let whole = match request.file {
        // Markdown is more instructions. Any other file may be copied or run, and stays as it is.
        Some(file) if file.ends_with(".md") => {
            with_folders(context, skill, read_bundled(&bundle, file)?)
        }
        Some(file) => read_bundled(&bundle, file)?,
        None => text_for_agent(context, skill)?,
    };
    ensure!(
        request.offset <= whole.len(),
        Hinted::new(
            format!("the offset is past the end, which is at {}", whole.len()),
            "pass a next_offset from an earlier reply"
        )
    );

    let files = SkillFiles::new(context, installation, &bundle, FILE_LIST_BYTES);
    let room = REPLY_BYTES.saturating_sub(json::compact(&files)?.len());
    let excerpt = excerpt::cut(&whole, request.offset, room);
    let mut event = EventKind::Continued;
    let mut advice = None;
    if request.begins_use() {
        event = EventKind::Activated;
        advice = files.advice();
    }
    Ok(Activated {
        id: skill.id.clone(),
        context_id: feedback::record_opening(context, event, skill, &survey),
        name: skill.name.clone(),
        content: excerpt.content.to_owned(),
        message: advice.map(|advice| tool_names::localise(context.host, advice)),
        files,
        next_offset: excerpt.next_offset,
    })
}

/// The text of the skill's file with this name.
fn read_bundled(bundle: &Bundle, file: &str) -> Result<String> {
    let file = file.trim_start_matches("./");
    let Some(path) = bundle.files.get(file) else {
        let names = bundle.files.keys().map(String::as_str);
        let hint = text::did_you_mean(file, names, "pass one of the skill's `files`");
        bail!(Hinted::new("the skill has no such file", hint));
    };
    let content = path
        .read_text()
        .with_context(|| format!("`{file}` was not read"))?;
    ensure!(
        !content.contains('\0'),
        Hinted::new(
            format!("`{file}` is not text"),
            "read it as a skill:// resource"
        )
    );
    Ok(content)
}
