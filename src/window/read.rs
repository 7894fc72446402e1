//! Reads a file for an agent, a page at a time, and gives the outline of one that has gone stale.

use std::path::Path;

use anyhow::{Result, ensure};

use super::advice::{self, Advice};
use super::source::{display_path, read_source};
use super::tracker::{Access, Tracker, count_tokens};
use crate::config::{self, Mode};
use crate::context::Context;
use crate::support::reply::REPLY_BYTES;
use crate::support::text;

/// The room that a reply keeps for the notes before and after the file's text.
const NOTES_BYTES: usize = 2000;
const PAGE_BYTES: usize = REPLY_BYTES - NOTES_BYTES;

/// These two limits keep the advice within the room for notes.
const MAX_ADVICE: usize = 8;
const ADVICE_PATH_CHARACTERS: usize = 120;

pub struct ReadRequest<'a> {
    pub path: &'a str,
    /// False asks for the source whatever its age.
    pub compress_if_stale: bool,
    /// The byte to start at, in the source or the outline that an earlier read began.
    pub offset: usize,
}

/// What the agent holds of a file from the pages before this one.
#[derive(Clone, Copy)]
struct EarlierPages {
    is_outline: bool,
    tokens: usize,
}

struct Page<'a> {
    content: &'a str,
    next_offset: Option<usize>,
}

/// Returns a page of the file as plain text, with notes in square brackets, and tracks the file.
pub fn read_file(
    context: &Context,
    tracker: &mut Tracker,
    request: &ReadRequest<'_>,
) -> Result<String> {
    let path = context.readable(request.path)?;
    let name = display_path(&context.repo, &path);
    let source = read_source(&path, &name)?;
    ensure!(
        request.offset <= source.len(),
        "the offset is past the end, which is at {}",
        source.len()
    );

    tracker.refresh();
    let earlier = earlier_pages(tracker, &path, request.offset);
    let wants_outline = wants_outline(tracker, &path, request, &context.settings.config.window);
    let outline = tracker.record_file(&path, &source, Access::Read)?;
    let (whole, is_outline) = match &outline {
        Some(outline) if wants_outline => (outline, true),
        _ => (&source, false),
    };
    let page = page_at(whole, request.offset);

    let mut held_tokens = count_tokens(page.content);
    if let Some(earlier) = earlier
        && earlier.is_outline == is_outline
    {
        held_tokens += earlier.tokens;
    }
    if let Some(file) = tracker.files.get_mut(&*path) {
        file.is_compressed = is_outline;
        file.limit_tokens(held_tokens);
    }

    let mut reply = String::new();
    if is_outline {
        reply += &outline_note(&name);
    }
    reply += page.content;
    if let Some(next_offset) = page.next_offset {
        reply += &cut_note(whole, next_offset);
    }
    let advice = advice::automatic(context, tracker);
    if !advice.is_empty() {
        reply += &advice_note(&advice);
    }
    Ok(reply)
}

fn earlier_pages(tracker: &Tracker, path: &Path, offset: usize) -> Option<EarlierPages> {
    if offset == 0 {
        return None;
    }
    let file = tracker.files.get(path)?;
    Some(EarlierPages {
        is_outline: file.is_compressed,
        tokens: file.tokens,
    })
}

/// A first page is of the outline if the file is stale. A later page goes on in whatever was begun.
fn wants_outline(
    tracker: &Tracker,
    path: &Path,
    request: &ReadRequest<'_>,
    settings: &config::Window,
) -> bool {
    if settings.mode == Mode::Off || !request.compress_if_stale {
        return false;
    }
    if request.offset == 0 {
        return tracker.is_stale(path, settings);
    }
    let file = tracker.files.get(path);
    file.is_some_and(|file| file.is_compressed)
}

/// As much of `whole` from `offset` as one reply holds. It stops at the end of a line, unless that
/// would leave half of the page empty.
fn page_at(whole: &str, offset: usize) -> Page<'_> {
    let start = text::prefix(whole, offset).len();
    let fitting = text::prefix(&whole[start..], PAGE_BYTES);
    if start + fitting.len() == whole.len() {
        return Page {
            content: fitting,
            next_offset: None,
        };
    }
    let length = match fitting.rfind('\n') {
        Some(line_end) if line_end > PAGE_BYTES / 2 => line_end + 1,
        _ => fitting.len(),
    };
    Page {
        content: &fitting[..length],
        next_offset: Some(start + length),
    }
}

fn outline_note(name: &str) -> String {
    format!(
        "[COMPRESSED VIEW] {name} had gone stale, so this is its outline; L marks the lines left \
         out. For the source, call read_file with compress_if_stale: false.\n\n"
    )
}

fn cut_note(whole: &str, next_offset: usize) -> String {
    format!(
        "\n[Cut at line {} of {}. For more, call read_file with offset: {next_offset}.]",
        text::line_at(whole, next_offset),
        whole.lines().count()
    )
}

fn advice_note(advice: &[Advice]) -> String {
    let mut steps = Vec::new();
    for step in advice.iter().take(MAX_ADVICE) {
        let action = text::label(&step.action);
        let path = text::shorten(&step.path, ADVICE_PATH_CHARACTERS);
        steps.push(format!("{action} {path} (saves {})", step.saves));
    }
    format!("\n[CONTEXT ADVICE] {}", steps.join("; "))
}
