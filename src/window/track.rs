//! What an agent tells the tracker: that it holds a file, has let one go, or begins a new turn.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::source::{SHOWN_PATH_CHARACTERS, display_path, read_source};
use super::status::Usage;
pub use super::tracker::Access;
use super::tracker::Tracker;
use crate::context::Context;
use crate::support::disk;
use crate::support::error::Hinted;
use crate::support::text;

#[derive(Serialize)]
pub struct Tracked {
    path: String,
    tokens: usize,
    #[serde(flatten)]
    usage: Usage,
}

#[derive(Serialize)]
pub struct Dropped {
    /// The file or skill, as the agent named it.
    dropped: String,
    /// The tokens that were freed.
    tokens: usize,
    #[serde(flatten)]
    usage: Usage,
}

/// Tracks a file that the agent has read or edited with its own tools.
pub fn track_file(
    context: &Context,
    tracker: &mut Tracker,
    path: &str,
    access: Access,
) -> Result<Tracked> {
    let path = context.readable(path)?;
    let name = display_path(&context.repo, &path);
    let source = read_source(&path, &name)?;
    // The refresh comes second, so that an edit that is both reported and seen on disk counts once.
    tracker.record_file(&path, &source, access)?;
    tracker.refresh();
    Ok(Tracked {
        path: name,
        tokens: tracker.files.get(&*path).map_or(0, |file| file.tokens),
        usage: Usage::new(context, tracker),
    })
}

/// Begins a new turn. Edits that were made on disk until now belong to the turn before.
pub fn start_task(context: &Context, tracker: &mut Tracker) -> Usage {
    tracker.refresh();
    tracker.turn = tracker.turn.saturating_add(1);
    Usage::new(context, tracker)
}

/// Stops tracking the file with this path, or else the served skill with this id.
pub fn drop_file(context: &Context, tracker: &mut Tracker, path_or_id: &str) -> Result<Dropped> {
    tracker.refresh();
    let path = context.env.resolve(&context.repo, Path::new(path_or_id));
    let path = canonical_even_if_deleted(&path).unwrap_or(path);
    let tokens = if let Some(file) = tracker.files.remove(&path) {
        file.tokens
    } else if let Some(skill) = tracker.skills.remove(path_or_id) {
        skill.tokens
    } else {
        let name = text::shorten(path_or_id, SHOWN_PATH_CHARACTERS);
        bail!(Hinted::new(
            format!("{name}: it is not tracked"),
            "status lists what is"
        ));
    };
    Ok(Dropped {
        dropped: path_or_id.to_owned(),
        tokens,
        usage: Usage::new(context, tracker),
    })
}

/// The canonical path that a file has, or had before it was deleted. None if its folder is gone.
fn canonical_even_if_deleted(path: &Path) -> Option<PathBuf> {
    if let Ok(canonical) = disk::canonical(path) {
        return Some(canonical);
    }
    let folder = disk::canonical(path.parent()?).ok()?;
    Some(folder.join(path.file_name()?))
}
