//! Folds logs into statistics. A run reads only the lines that are new since the last fold.
//!
//! Feedback only adjusts a ranking, so a log that cannot be read is a finding and stops nothing.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::event::{Event, fresh_id};
use super::experience::Experience;
use crate::support::cache::Cache;
use crate::support::disk::{self, CheckedPath, ReadablePath, Stamp};
use crate::support::finding::Finding;

/// The checkpoint's name in the cache.
const CHECKPOINT: &str = "events";
/// A log this short is folded faster than a checkpoint is kept.
const SHORT_BYTES: u64 = 64 << 10;
/// A longer line is read in pieces, so that a damaged log cannot fill the memory.
const MAX_LINE_BYTES: u64 = 1 << 20;
const BUFFER_BYTES: usize = 64 << 10;
/// This much of each end of the folded part is hashed, to tell a longer log from another log.
const END_BYTES: u64 = 256;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Folds the user's log, from the cached checkpoint if that still fits.
pub fn private(path: &ReadablePath, cache: &Cache) -> Experience {
    match fold_private(path, cache) {
        Ok(experience) => experience,
        Err(error) if disk::is_absent(&error) => Experience::default(),
        Err(error) => unread(path, &error),
    }
}

fn unread(path: &Path, error: &io::Error) -> Experience {
    let mut experience = Experience::default();
    experience.unread.push(Finding::unreadable(path, error));
    experience
}

fn fold_private(path: &ReadablePath, cache: &Cache) -> io::Result<Experience> {
    let file = path.open()?;
    // Writers hold this lock too, so no line is seen half written. Where the file system has no
    // locks, the log is read all the same.
    let _ = file.lock();
    if file.metadata()?.len() < SHORT_BYTES {
        return fold_whole(path, &file, &mut FxHashSet::default());
    }
    if let Some(checkpoint) = cache.load::<Checkpoint>(CHECKPOINT)
        && let Some(experience) = checkpoint.advance(path, &file, cache)?
    {
        return Ok(experience);
    }
    let start = Checkpoint {
        generation: fresh_id(),
        ..Checkpoint::default()
    };
    Ok(start.advance(path, &file, cache)?.unwrap_or_default())
}

/// Folds the repository's logs. git rewrites them at every checkout, so they are folded whole
/// whenever one has changed.
pub fn shared(paths: &[CheckedPath], cache: &Cache) -> Experience {
    let Some(folder) = paths.first().and_then(|path| path.parent()) else {
        return Experience::default();
    };
    let name = format!("shared-events-{:016x}", FxBuildHasher.hash_one(folder));
    let stamps: Vec<_> = paths
        .iter()
        .map(|path| {
            (
                path.as_os_str(),
                path.metadata().ok().as_ref().map(Stamp::of),
            )
        })
        .collect();
    let stamp = FxBuildHasher.hash_one(stamps);
    if let Some((cached_stamp, experience)) = cache.load::<(u64, Experience)>(&name)
        && cached_stamp == stamp
    {
        return experience;
    }

    let mut experience = Experience::default();
    let mut seen_ids = FxHashSet::default();
    for path in paths {
        let folded = path
            .open()
            .and_then(|file| fold_whole(path, &file, &mut seen_ids));
        experience.merge(folded.unwrap_or_else(|error| unread(path, &error)));
    }
    if experience.unread.is_empty() {
        cache.store(&name, &(stamp, &experience));
    }
    experience
}

/// Folds a log from its start, less the events whose hashed ids are in `seen_ids`.
fn fold_whole(path: &Path, file: &File, seen_ids: &mut FxHashSet<u64>) -> io::Result<Experience> {
    let mut checkpoint = Checkpoint::default();
    checkpoint.fold(path, file, |id, _| seen_ids.insert(id))?;
    Ok(checkpoint.experience)
}

/// How far a log has been folded, and what that part adds up to.
#[derive(Default, Serialize, Deserialize)]
struct Checkpoint {
    experience: Experience,
    /// The length of the folded part in bytes.
    offset: u64,
    /// The length of the folded part in lines.
    lines: u32,
    stamp: Option<Stamp>,
    /// The hash of the bytes at both ends of the folded part.
    ends: u64,
    /// Marks the shards of ids that belong to this fold.
    generation: String,
}

impl Checkpoint {
    /// Folds what is new in the log, and caches the result. None if the log is no longer the one
    /// that was folded, or a part of the cache is gone.
    fn advance(
        mut self,
        path: &Path,
        file: &File,
        cache: &Cache,
    ) -> io::Result<Option<Experience>> {
        let metadata = file.metadata()?;
        let stamp = Stamp::of(&metadata);
        if self.stamp.as_ref() == Some(&stamp) {
            return Ok(Some(self.experience));
        }
        let mut ids = SeenIds::new(cache, self.generation.clone());
        if self.offset == 0 {
            ids.start_empty();
        } else if metadata.len() <= self.offset || hash_ends(file, self.offset)? != self.ends {
            return Ok(None);
        }

        self.fold(path, file, |id, offset| ids.is_first(id, offset))?;
        if ids.lacks_shard {
            return Ok(None);
        }
        ids.store();
        self.stamp = Some(stamp);
        self.ends = hash_ends(file, self.offset)?;
        cache.store(CHECKPOINT, &self);
        Ok(Some(self.experience))
    }

    /// Reads on to the end of the log. `is_first` takes the hash of an event's id and the event's
    /// offset, and says whether no earlier event has that id.
    fn fold(
        &mut self,
        path: &Path,
        mut file: &File,
        mut is_first: impl FnMut(u64, u64) -> bool,
    ) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.offset))?;
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, file);
        let mut line = Vec::new();
        loop {
            line.clear();
            let mut limited = reader.by_ref().take(MAX_LINE_BYTES);
            if limited.read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line);
            if let Some(event) = Event::parse(text) {
                if is_first(FxBuildHasher.hash_one(&event.id), self.offset) {
                    self.experience.count(&event);
                }
            } else if !text.trim_ascii().is_empty() {
                self.experience.skip_line(path, self.lines + 1);
            }
            self.offset += line.len() as u64;
            self.lines += u32::from(line.ends_with(b"\n"));
        }
    }
}

/// Hashes both ends of the first `length` bytes of `file`.
fn hash_ends(mut file: &File, length: u64) -> io::Result<u64> {
    let mut bytes = Vec::new();
    for start in [0, length.saturating_sub(END_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        file.take(length.min(END_BYTES)).read_to_end(&mut bytes)?;
    }
    Ok(FxBuildHasher.hash_one(bytes))
}

/// The offset of the first event with each id, by the id's hash.
///
/// With the offset, folding a line again, after a kill between two writes to the cache, gives the
/// same result.
type Shard = FxHashMap<u64, u64>;

/// The ids of the folded events. They are cached in 256 shards, so that one new event reads and
/// writes only one of them.
struct SeenIds<'a> {
    cache: &'a Cache,
    generation: String,
    loaded: FxHashMap<u8, Shard>,
    /// A shard was not in the cache, so an event may have been counted twice.
    lacks_shard: bool,
}

impl<'a> SeenIds<'a> {
    fn new(cache: &'a Cache, generation: String) -> Self {
        Self {
            cache,
            generation,
            loaded: FxHashMap::default(),
            lacks_shard: false,
        }
    }

    /// Makes every shard, so that a later fold can tell an empty one from a lost one.
    fn start_empty(&mut self) {
        self.loaded = (0..=u8::MAX)
            .map(|number| (number, Shard::default()))
            .collect();
    }

    fn is_first(&mut self, id: u64, offset: u64) -> bool {
        // Any one byte of the hash spreads the ids over the shards.
        let number = (id >> 24) as u8;
        let shard = self.loaded.entry(number).or_insert_with(|| {
            match self.cache.load::<(String, Shard)>(&shard_name(number)) {
                Some((generation, shard)) if generation == self.generation => shard,
                _ => {
                    self.lacks_shard = true;
                    Shard::default()
                }
            }
        });
        *shard.entry(id).or_insert(offset) == offset
    }

    fn store(&self) {
        for (&number, shard) in &self.loaded {
            self.cache
                .store(&shard_name(number), &(&self.generation, shard));
        }
    }
}

fn shard_name(number: u8) -> String {
    format!("event-ids-{number:02x}")
}
