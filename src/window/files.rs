//! Reads and tracks files for an agent, and advises it on what to let go.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result, ensure};
use rustc_hash::FxBuildHasher;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::outline::outline;
use super::{Advice, Tracked, Tracker, imports, tokens};
use crate::config::Mode;
use crate::context::Context;
use crate::serve::excerpt::REPLY_BYTES;
use crate::support::disk::{self, Stamp};
use crate::support::error::Hinted;
use crate::support::number::rounded;
use crate::support::text;

const MAX_TEXT_BYTES: u64 = 64 << 20;
/// Past this, a file is neither outlined nor counted exactly for tracking.
const LARGE_BYTES: usize = 2 << 20;
const PAGE_BYTES: usize = REPLY_BYTES - 2000;
const LISTED: usize = 60;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadFile {
    /// Within the repository.
    path: String,
    /// Pass false for the source whatever its age.
    compress_if_stale: Option<bool>,
    /// Where to read on from, as an earlier reply said.
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrackFile {
    /// Within the repository.
    path: String,
    /// You changed it.
    edited: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DropFile {
    /// A tracked file, or a served skill's id.
    path: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Optimize {
    /// The window's size in tokens.
    budget: Option<u32>,
    /// The share of it, 0 to 1, from which to act.
    pressure: Option<f64>,
}

/// A text file of any usual encoding.
pub fn read_source(path: &Path, shown: &str) -> Result<String> {
    ensure!(
        !path.is_dir(),
        Hinted::new(format!("{shown}: it is a folder"), "name a file in it")
    );
    let source = text::decode(
        disk::read_bytes(path, MAX_TEXT_BYTES).with_context(|| format!("{shown}: not read"))?,
    );
    ensure!(!source.contains('\0'), "{shown}: it is a binary, not text");
    Ok(source)
}

fn tokens_of(source: &str) -> usize {
    if source.len() > LARGE_BYTES {
        text::tokens(source) as usize
    } else {
        tokens::count(source)
    }
}

/// The outline, if it is worth reading in the file's place.
fn compressed(path: &Path, source: &str, source_tokens: usize) -> Option<(String, usize)> {
    let outline = outline(
        path,
        Some(source).filter(|source| source.len() <= LARGE_BYTES)?,
    )?;
    let tokens = tokens::count(&outline);
    Tracked::saves_much(source_tokens, tokens).then_some((outline, tokens))
}

/// As much of `text` from `offset` as one reply holds, up to a line's end, and where the rest starts.
fn page(text: &str, offset: usize) -> (&str, Option<usize>) {
    let start = text::prefix(text, offset).len();
    let fitting = text::prefix(&text[start..], PAGE_BYTES);
    if start + fitting.len() == text.len() {
        return (fitting, None);
    }
    let length = fitting
        .rfind('\n')
        .filter(|&end| end > PAGE_BYTES / 2)
        .map_or(fitting.len(), |end| end + 1);
    (&fitting[..length], Some(start + length))
}

/// Records that a file has this text now, and gives its outline if that is worth reading.
fn touch(
    tracker: &mut Tracker,
    path: &Path,
    source: &str,
    is_edit: bool,
) -> Result<Option<String>> {
    let (turn, hash, old) = (
        tracker.turn,
        FxBuildHasher.hash_one(source),
        tracker.files.get(path),
    );
    let is_edit = is_edit || old.is_some_and(|old| old.hash != hash);
    let tokens = tokens_of(source);
    let (outline, outline_tokens) = compressed(path, source, tokens).unzip();
    let tracked = Tracked {
        tokens,
        outline_tokens,
        is_compressed: false,
        added: old.map_or(turn, |old| old.added),
        touched: turn,
        edited: is_edit.then_some(turn).or(old.and_then(|old| old.edited)),
        edits: old.map_or(0, |old| old.edits) + u32::from(is_edit),
        stamp: Stamp::of(&path.metadata()?),
        hash,
        imports: imports::of(path, text::prefix(source, LARGE_BYTES)),
    };
    tracker.files.insert(path.to_owned(), tracked);
    Ok(outline)
}

/// This server's own, after noticing what has changed on disk.
fn tracker(files: &Mutex<Tracker>) -> MutexGuard<'_, Tracker> {
    let mut tracker = files.lock().unwrap_or_else(PoisonError::into_inner);
    let is_changed = |path: &Path, file: &Tracked| {
        path.metadata().is_ok_and(|now| {
            Stamp::of(&now) != file.stamp || !file.stamp.is_settled(std::time::SystemTime::now())
        })
    };
    let changed: Vec<PathBuf> = tracker
        .files
        .iter()
        .filter(|(path, file)| is_changed(path, file))
        .map(|(path, _)| path.clone())
        .collect();
    // A file may have become a link to one that is not ours to read.
    for path in changed
        .into_iter()
        .filter(|path| path.canonicalize().is_ok_and(|real| real == *path))
    {
        let edited = read_source(&path, "")
            .ok()
            .filter(|source| FxBuildHasher.hash_one(source) != tracker.files[&path].hash);
        // One that can no longer be read is still in the agent's context, as it was.
        let _ = edited.map(|source| touch(&mut tracker, &path, &source, true));
    }
    tracker
}

/// Notes the skills that were served for the present task. With `is_task`, they are all that it needs.
pub fn track_skills<'a>(
    files: &Mutex<Tracker>,
    served: impl IntoIterator<Item = (&'a str, &'a str)>,
    is_task: bool,
) {
    let mut tracker = files.lock().unwrap_or_else(PoisonError::into_inner);
    let turn = tracker.turn;
    tracker.asked_at = is_task.then_some(turn).or(tracker.asked_at);
    tracker.skills.extend(
        served
            .into_iter()
            .map(|(id, content)| (id.to_owned(), (text::tokens(content) as usize, turn))),
    );
}

fn shown(context: &Context, path: &Path) -> String {
    disk::relative(&context.repo, path)
        .filter(|within| !within.is_empty())
        .unwrap_or_else(|| path.to_string_lossy().into_owned())
}

pub fn read_file(context: &Context, files: &Mutex<Tracker>, request: &ReadFile) -> Result<String> {
    let (path, settings) = (
        context.readable(&request.path)?,
        &context.settings.config.window,
    );
    let (shown, offset) = (shown(context, &path), request.offset.unwrap_or(0));
    let source = read_source(&path, &shown)?;
    ensure!(
        offset <= source.len(),
        "the offset is past the end, which is at {}",
        source.len()
    );
    let mut tracker = tracker(files);
    // An offset goes on in whatever was begun: the source, or its outline.
    let earlier = tracker
        .files
        .get(&path)
        .filter(|_| offset > 0)
        .map(|file| (file.is_compressed, file.tokens));
    let wants_outline = earlier.map_or(
        offset == 0 && tracker.is_stale(&path, settings),
        |(is_compressed, _)| is_compressed,
    );
    let compresses =
        wants_outline && settings.mode != Mode::Off && request.compress_if_stale != Some(false);
    let outline = touch(&mut tracker, &path, &source, false)?.filter(|_| compresses);
    let whole = outline.as_deref().unwrap_or(&source);
    let (content, next) = page(whole, offset);
    let banner = outline.as_ref().map(|_| format!("[COMPRESSED VIEW] {shown} had gone stale, so this is its outline; L marks the lines left out. For the source, call read_file with compress_if_stale: false.\n\n"));
    let rest = next.map(|next| {
        format!(
            "\n[Cut at line {} of {}. For more, call read_file with offset: {next}.]",
            text::line_at(whole, next),
            whole.lines().count()
        )
    });
    let mut reply = [
        banner.unwrap_or_default(),
        content.to_owned(),
        rest.unwrap_or_default(),
    ]
    .concat();
    let tokens = tokens_of(content)
        + earlier
            .filter(|(was_outline, _)| *was_outline == outline.is_some())
            .map_or(0, |(_, held)| held);
    if let Some(file) = tracker.files.get_mut(&path) {
        (file.tokens, file.is_compressed) = (tokens.min(file.tokens), outline.is_some());
        file.outline_tokens = file
            .outline_tokens
            .filter(|&outline| Tracked::saves_much(file.tokens, outline));
    }
    let advice = automatic_advice(context, &tracker);
    if !advice.is_empty() {
        let lines = advice.iter().take(8).map(|one| {
            format!(
                "{} {} (saves {})",
                one.action,
                text::shorten(&one.path.to_string_lossy(), 120),
                one.saves
            )
        });
        reply += &format!(
            "\n[CONTEXT ADVICE] {}",
            lines.collect::<Vec<_>>().join("; ")
        );
    }
    Ok(reply)
}

fn advice(context: &Context, tracker: &Tracker, limit: f64) -> Vec<Advice> {
    let advice = tracker
        .advise(limit, &context.settings.config.window)
        .into_iter();
    advice
        .map(|one| Advice {
            path: shown(context, &one.path).into(),
            ..one
        })
        .collect()
}

fn automatic_advice(context: &Context, tracker: &Tracker) -> Vec<Advice> {
    let settings = &context.settings.config.window;
    if settings.mode == Mode::Auto {
        advice(
            context,
            tracker,
            settings.max_context_tokens as f64 * settings.pressure_threshold,
        )
    } else {
        Vec::new()
    }
}

/// `reply` with the turn and the pressure, and in `auto` mode with advice.
fn with_pressure(context: &Context, tracker: &Tracker, mut reply: Value) -> Value {
    let pressure = rounded(
        tracker.tokens() as f64 / context.settings.config.window.max_context_tokens.max(1) as f64,
    );
    (reply["turn"], reply["tracked_tokens"], reply["pressure"]) = (
        tracker.turn.into(),
        tracker.tokens().into(),
        pressure.into(),
    );
    let advice = automatic_advice(context, tracker);
    if !advice.is_empty() {
        reply["advice"] = json!(advice[..advice.len().min(10)]);
    }
    reply
}

pub fn track_file(context: &Context, files: &Mutex<Tracker>, request: &TrackFile) -> Result<Value> {
    let path = context.readable(&request.path)?;
    let source = read_source(&path, &shown(context, &path))?;
    // Before the disk is looked at, so that an edit that is both seen and reported counts once.
    touch(
        &mut files.lock().unwrap_or_else(PoisonError::into_inner),
        &path,
        &source,
        request.edited == Some(true),
    )?;
    let tracker = tracker(files);
    Ok(with_pressure(
        context,
        &tracker,
        json!({"path": shown(context, &path), "tokens": tracker.files.get(&path).map(|file| file.tokens)}),
    ))
}

pub fn start_task(context: &Context, files: &Mutex<Tracker>) -> Result<Value> {
    let mut tracker = tracker(files);
    tracker.turn = tracker.turn.saturating_add(1);
    Ok(with_pressure(context, &tracker, json!({})))
}

pub fn drop_file(context: &Context, files: &Mutex<Tracker>, request: &DropFile) -> Result<Value> {
    let mut tracker = tracker(files);
    let joined = context.env.resolve(&context.repo, Path::new(&request.path));
    // A file that has been deleted can still be let go.
    let in_real_folder = || {
        Some(
            joined
                .parent()?
                .canonicalize()
                .ok()?
                .join(joined.file_name()?),
        )
    };
    let path = joined
        .canonicalize()
        .ok()
        .or_else(in_real_folder)
        .unwrap_or_else(|| joined.clone());
    let freed = tracker
        .files
        .remove(&path)
        .map(|file| file.tokens)
        .or_else(|| Some(tracker.skills.remove(&request.path)?.0));
    let freed = freed.with_context(|| {
        format!(
            "{}: it is not tracked\nhint: status lists what is",
            text::shorten(&request.path, 200)
        )
    })?;
    Ok(with_pressure(
        context,
        &tracker,
        json!({"dropped": request.path, "tokens": freed}),
    ))
}

pub fn window_status(context: &Context, files: &Mutex<Tracker>) -> Result<Value> {
    let (tracker, settings) = (tracker(files), &context.settings.config.window);
    let mut files: Vec<(&PathBuf, &Tracked)> = tracker.files.iter().collect();
    files.sort_by_key(|(_, file)| std::cmp::Reverse(file.tokens));
    let row = |&(path, file): &(&PathBuf, &Tracked)| {
        json!({
            "path": shown(context, path), "tokens": file.tokens, "added": file.added, "age": tracker.turn - file.touched, "edits": file.edits,
            "staleness": tracker.staleness(path, settings), "stale": tracker.is_stale(path, settings),
            "compressed": file.is_compressed, "held": tracker.hold(path, settings),
        })
    };
    let mut reply = json!({"mode": settings.mode, "files": files.iter().take(LISTED).map(row).collect::<Vec<_>>()});
    if files.len() > LISTED {
        reply["message"] = format!(
            "{} smaller files are left out; optimize_context weighs them all.",
            files.len() - LISTED
        )
        .into();
    }
    Ok(with_pressure(context, &tracker, reply))
}

pub fn optimize_context(
    context: &Context,
    files: &Mutex<Tracker>,
    request: &Optimize,
) -> Result<Value> {
    let (tracker, settings) = (tracker(files), &context.settings.config.window);
    let (budget, threshold) = (
        request
            .budget
            .map_or(settings.max_context_tokens, u64::from),
        request.pressure.unwrap_or(settings.pressure_threshold),
    );
    ensure!(budget > 0, "`budget` must be more than 0");
    ensure!(
        (0.0..=1.0).contains(&threshold),
        "`pressure` must be a number from 0 to 1"
    );
    let (is_on, limit) = (settings.mode != Mode::Off, budget as f64 * threshold);
    let advice = if is_on {
        advice(context, &tracker, limit)
    } else {
        Vec::new()
    };
    // A later task for which other skills were served has taken their place, or they have simply aged.
    let latest = tracker.asked_at.unwrap_or(0);
    let unneeded = tracker.skills.iter().filter(|(_, (_, turn))| {
        is_on && (*turn < latest || tracker.turn - turn >= settings.stale_after_turns.max(1))
    });
    let skills: Vec<Value> = unneeded
        .take(20)
        .map(|(id, (tokens, _))| json!({"id": id, "saves": tokens}))
        .collect();
    let saves: usize = advice.iter().map(|one| one.saves).sum();
    let message = match advice.len() {
        _ if !is_on => "`window.mode` is off, so there is no advice.",
        0 if (tracker.tokens() as f64) < limit => "No file needs to go.",
        0 => "The window is under pressure, but every file is active.",
        _ => {
            "Stop relying on these. read_file gives the outline of one to compress, and drop_file forgets one."
        }
    };
    Ok(json!({
        "turn": tracker.turn, "tracked_tokens": tracker.tokens(), "budget": budget, "pressure": rounded(tracker.tokens() as f64 / budget as f64),
        "advice": advice[..advice.len().min(LISTED)], "saves": saves, "unneeded_skills": skills, "message": message,
    }))
}
