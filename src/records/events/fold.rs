//! Folds logs into statistics. A run reads only the lines that are new since the last fold.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Event, Stats};
use crate::support::cache::Cache;
use crate::support::disk::Stamp;
use crate::support::finding::{Code, Finding};

const CHECKPOINT: &str = "events";
/// A log this short is folded faster than a checkpoint is kept.
const SHORT_BYTES: u64 = 64 << 10;
const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Experience {
    pub skills: BTreeMap<String, Stats>,
    /// For each log with lines that are no events: the first such line, and how many there are.
    skipped: BTreeMap<PathBuf, (u32, u64)>,
}

impl Experience {
    pub(super) fn count(&mut self, event: &Event) {
        for id in event.skills.iter().filter(|_| !event.shared) {
            self.skills
                .entry(id.to_string())
                .or_default()
                .merge(Stats::of(event));
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        other
            .skills
            .into_iter()
            .for_each(|(id, stats)| self.skills.entry(id).or_default().merge(stats));
        self.skipped.extend(other.skipped);
    }

    pub fn warnings(&self) -> Vec<Finding> {
        let warning = |(log, &(first, count)): (&PathBuf, &(u32, u64))| {
            let message = format!(
                "skipped {} that this kitroute cannot read as an event, from this one on",
                crate::support::text::count(count as usize, "line")
            );
            Finding::new(Code::Syntax, log, message).at(first)
        };
        self.skipped.iter().map(warning).collect()
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    experience: Experience,
    /// How far the log has been folded, in bytes and in lines.
    offset: u64,
    lines: u32,
    stamp: Option<Stamp>,
    /// Of the bytes at both ends of that part.
    ends: u64,
    /// Names the shards of ids that belong to this fold.
    generation: String,
}

impl Checkpoint {
    /// `is_first` says whether an id is new at an offset.
    fn fold(
        &mut self,
        path: &Path,
        mut file: &File,
        mut is_first: impl FnMut(u64, u64) -> bool,
    ) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.offset))?;
        let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, file), Vec::new());
        while reader
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)?
            > 0
        {
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            match Event::parse(text) {
                Some(event) if is_first(FxBuildHasher.hash_one(&event.id), self.offset) => {
                    self.experience.count(&event)
                }
                None if !text.trim_ascii().is_empty() => {
                    self.experience
                        .skipped
                        .entry(path.to_owned())
                        .or_insert((self.lines + 1, 0))
                        .1 += 1
                }
                _ => {}
            }
            self.offset += line.len() as u64;
            self.lines += u32::from(line.ends_with(b"\n"));
            line.clear();
        }
        Ok(())
    }
}

fn ends(mut file: &File, offset: u64) -> io::Result<u64> {
    let mut bytes = Vec::new();
    for start in [0, offset.saturating_sub(256)] {
        file.seek(SeekFrom::Start(start))?;
        file.take(offset.min(256)).read_to_end(&mut bytes)?;
    }
    Ok(FxBuildHasher.hash_one(bytes))
}

pub fn private(path: &Path, cache: &Cache) -> Experience {
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else {
        return Experience::default();
    };
    // Writers hold this lock too, so no line is seen half written.
    let _ = file.lock();
    if file
        .metadata()
        .is_ok_and(|metadata| metadata.len() < SHORT_BYTES)
    {
        return whole(path, &file, &mut FxHashSet::default());
    }
    let resumed = cache
        .load(CHECKPOINT)
        .and_then(|checkpoint| advance(checkpoint, path, &file, cache));
    let begun = || {
        advance(
            Checkpoint {
                generation: super::fresh_id(),
                ..Checkpoint::default()
            },
            path,
            &file,
            cache,
        )
    };
    resumed.or_else(begun).unwrap_or_default()
}

/// None if the log is no longer the one that was folded, or a part of the cache is gone.
///
/// Ids are kept in 256 shards, so that one new event reads and writes only one of them. A shard holds each id's first
/// offset, so folding a line again, after a kill between two writes, gives the same result.
fn advance(
    mut checkpoint: Checkpoint,
    path: &Path,
    file: &File,
    cache: &Cache,
) -> Option<Experience> {
    let metadata = file.metadata().ok()?;
    if checkpoint.stamp == Some(Stamp::of(&metadata)) {
        return Some(checkpoint.experience);
    }
    let is_fresh = checkpoint.offset == 0;
    if !is_fresh
        && (metadata.len() <= checkpoint.offset
            || ends(file, checkpoint.offset).ok()? != checkpoint.ends)
    {
        return None;
    }
    let name = |shard: u8| format!("event-ids-{shard:02x}");
    let mut shards: FxHashMap<u8, FxHashMap<u64, u64>> = (0..=u8::MAX)
        .filter(|_| is_fresh)
        .map(|shard| (shard, FxHashMap::default()))
        .collect();
    let (generation, mut is_whole) = (checkpoint.generation.clone(), true);
    let is_first = |id: u64, offset: u64| {
        let shard = shards.entry((id >> 24) as u8).or_insert_with_key(|&shard| {
            let stored = cache
                .load::<(String, _)>(&name(shard))
                .filter(|(own, _)| *own == generation);
            is_whole &= stored.is_some();
            stored.map(|(_, ids)| ids).unwrap_or_default()
        });
        *shard.entry(id).or_insert(offset) == offset
    };
    checkpoint
        .fold(path, file, is_first)
        .ok()
        .filter(|()| is_whole)?;
    shards
        .iter()
        .for_each(|(&shard, ids)| cache.store(&name(shard), &(&generation, ids)));
    (checkpoint.stamp, checkpoint.ends) = (
        Some(Stamp::of(&metadata)),
        ends(file, checkpoint.offset).ok()?,
    );
    cache.store(CHECKPOINT, &checkpoint);
    Some(checkpoint.experience)
}

/// git rewrites these at every checkout, so they are folded whole whenever one has changed.
pub fn shared(paths: &[PathBuf], cache: &Cache) -> Experience {
    let Some(folder) = paths.first().and_then(|path| path.parent()) else {
        return Experience::default();
    };
    let stamps: Vec<_> = paths
        .iter()
        .map(|path| (path, path.metadata().ok().as_ref().map(Stamp::of)))
        .collect();
    let (name, stamp) = (
        format!("shared-events-{:016x}", FxBuildHasher.hash_one(folder)),
        FxBuildHasher.hash_one(stamps),
    );
    if let Some((_, experience)) = cache
        .load::<(u64, Experience)>(&name)
        .filter(|(own, _)| *own == stamp)
    {
        return experience;
    }
    let (mut experience, mut seen) = (Experience::default(), FxHashSet::default());
    for path in paths {
        experience.merge(
            File::open(path)
                .map(|file| whole(path, &file, &mut seen))
                .unwrap_or_default(),
        );
    }
    cache.store(&name, &(stamp, &experience));
    experience
}

fn whole(path: &Path, file: &File, seen: &mut FxHashSet<u64>) -> Experience {
    let mut checkpoint = Checkpoint::default();
    // What was read before an error still counts.
    let _ = checkpoint.fold(path, file, |id, _| seen.insert(id));
    checkpoint.experience
}
