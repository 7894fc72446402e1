//! Fetches an origin of any sort, as a snapshot.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Snapshot;
use crate::helper::MAIN_FILE;
use crate::source::archive::{self, Archive};
use crate::source::fetcher::Fetcher;
use crate::source::ignored;
use crate::source::origin::{Origin, Via};
use crate::source::site::Site;
use crate::source::store::Store;
use crate::support::disk;

impl<'a> Fetcher<'a> {
    /// The files at `origin`, and the path among them that it names.
    pub fn open(&self, origin: &Origin) -> Result<(Snapshot<'a>, String)> {
        let source = &origin.source;
        match origin.via {
            Via::Git => {
                let reference = origin.reference.as_deref().unwrap_or("HEAD");
                let snapshot = Snapshot::of_git(*self, source, reference)?;
                Ok((snapshot, origin.path.clone()))
            }
            Via::Folder => {
                // Joining an empty path leaves a final slash, which a file's path must not have.
                let path = Path::new(source.expose()).join(&origin.path);
                let (mut snapshot, within) =
                    Snapshot::of_disk(&path.components().collect::<PathBuf>())?;
                snapshot.leave_out_ignored(self)?;
                Ok((snapshot, within))
            }
            Via::Url => {
                let bytes = self.get(source, disk::MAX_FILE_BYTES)?;
                Ok((Snapshot::of_file(MAIN_FILE, bytes), String::new()))
            }
            Via::Archive => {
                let packed = match origin.remote_url() {
                    Some(_) => self.get(source, archive::MAX_BYTES)?,
                    None => disk::followed(source.expose())
                        .read_bytes(archive::MAX_BYTES)
                        .with_context(|| format!("{source}: not read"))?,
                };
                let archive = Archive::unpack(&packed).with_context(|| source.clone())?;
                let snapshot = Snapshot::of_archive(archive);
                let within = snapshot.place_of(&origin.path);
                Ok((snapshot, within))
            }
            Via::Site => {
                let site = Site::open(*self, source)?;
                let snapshot = Snapshot::new(site.list(), Store::Site(site));
                Ok((snapshot, origin.path.clone()))
            }
            Via::Written => bail!("it was written here, and has no source to fetch"),
        }
    }
}

impl Snapshot<'_> {
    fn leave_out_ignored(&mut self, fetcher: &Fetcher<'_>) -> Result<()> {
        if let Store::Disk(root) = &self.store {
            self.ignored = ignored::find(fetcher, root, &self.listing)?;
            self.listing.remove(&self.ignored);
        }
        Ok(())
    }
}
