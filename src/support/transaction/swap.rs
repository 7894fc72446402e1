//! One target of a transaction, whose new version is staged.
//!
//! Nothing records how far a swap has got. That is read from the files themselves, so it is right
//! wherever a kill falls.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::support::disk::{self, CheckedPath, Fingerprint};

/// Its paths were checked when the transaction was put together.
#[derive(Serialize, Deserialize)]
pub struct Swap {
    pub target: PathBuf,
    /// Where the new version waits.
    pub staged: PathBuf,
    pub before: Option<Fingerprint>,
    pub after: Option<Fingerprint>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Waiting,
    /// The old version is moved aside, and the new one is not in its place yet.
    Halfway,
    Made,
    /// It was made, and someone has changed the target since.
    BuiltOn,
    /// Someone changed the target before it could be made.
    Overtaken,
}

impl Swap {
    fn target(&self) -> CheckedPath {
        disk::trusted(&self.target)
    }

    fn staged(&self) -> CheckedPath {
        disk::trusted(&self.staged)
    }

    /// Where the old version goes, unless it changes places with the new.
    fn aside(&self) -> CheckedPath {
        disk::trusted(self.staged.with_extension("old"))
    }

    /// Puts the new version in place, unless the target is no longer as it was.
    pub fn make(&self) -> io::Result<()> {
        let target = self.target();
        if target.fingerprint()? != self.before {
            return Err(disk::changed_meanwhile());
        }
        match (&self.before, &self.after) {
            (None, _) => self.staged().move_to(&target),
            (Some(_), None) => target.move_to(&self.aside()),
            (Some(_), Some(_)) => self.staged().displace(&target, &self.aside()),
        }
    }

    pub fn progress(&self) -> io::Result<Progress> {
        let current = self.target().fingerprint()?;
        if current == self.before {
            return Ok(Progress::Waiting);
        }
        if current == self.after {
            return Ok(Progress::Made);
        }
        let is_aside = self.aside().fingerprint()?.is_some();
        let was_made = match &self.after {
            Some(_) => self.staged().fingerprint()? != self.after,
            None => is_aside,
        };
        Ok(if was_made {
            Progress::BuiltOn
        } else if is_aside && current.is_none() {
            Progress::Halfway
        } else {
            Progress::Overtaken
        })
    }

    pub fn finish(&self, progress: Progress) -> io::Result<()> {
        match progress {
            Progress::Waiting => {
                self.aside().remove()?;
                self.make()
            }
            Progress::Halfway => self.staged().move_to(&self.target()),
            Progress::Made | Progress::BuiltOn | Progress::Overtaken => Ok(()),
        }
    }

    pub fn take_back(&self, progress: Progress) -> io::Result<()> {
        if !matches!(progress, Progress::Made | Progress::Halfway) {
            return Ok(());
        }
        let target = self.target();
        if self.before.is_none() {
            return target.move_to(&self.staged());
        }
        let (old, free) = if self.aside().fingerprint()?.is_some() {
            (self.aside(), self.staged())
        } else {
            (self.staged(), self.aside())
        };
        if target.fingerprint()?.is_some() {
            old.displace(&target, &free)
        } else {
            old.move_to(&target)
        }
    }
}
