//! Files a scan or a search in the repository's wiki.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::log::log_in;
use super::paths::{WikiLayer, in_wiki};
use crate::context::Context;
use crate::scan::Profile;
use crate::support::disk::{Access, ReadablePath};

/// This much of the profile's hash is in a saved scan's name, to tell one day's scans apart.
const HASH_CHARACTERS: usize = 8;

/// Saves the profile as JSON, and gives the path.
pub fn save_scan(context: &Context, profile: &Profile) -> Result<PathBuf> {
    let mut json = serde_json::to_value(profile)?;
    // The file may be committed, and the path and the warnings are one machine's.
    if let Some(keys) = json.as_object_mut() {
        keys.insert("repo_path".to_owned(), ".".into());
        keys.shift_remove("warnings");
    }
    let hash = &profile.profile_hash[..HASH_CHARACTERS];
    let stem = format!("raw/scans/{}-{hash}", context.today());
    save_file(context, "scan", &stem, "json", &format!("{json:#}\n"))
}

/// Saves `contents` as `stem.extension` in the repository's wiki, logs it under `verb`, and gives
/// the path. If a file with other contents has that name, it is `stem-2.extension`, and so on.
pub fn save_file(
    context: &Context,
    verb: &str,
    stem: &str,
    extension: &str,
    contents: &str,
) -> Result<PathBuf> {
    let mut place = format!("{stem}.{extension}");
    let mut number = 1;
    loop {
        let path = in_wiki(context, WikiLayer::Repo, &place)?;
        if !path.exists() {
            path.write(contents.as_bytes(), Access::Shared)
                .with_context(|| format!("{}: not written", path.display()))?;
            log_in(context, WikiLayer::Repo, verb, &place);
        }
        // A new file is read back too, since another process may have taken the same name.
        if holds(&path, contents)? {
            return Ok(path.to_path_buf());
        }
        number += 1;
        place = format!("{stem}-{number}.{extension}");
    }
}

/// A failed read is an error. Taken for a difference, it would have one copy after another written.
fn holds(path: &ReadablePath, contents: &str) -> Result<bool> {
    match path.read_bytes(contents.len() as u64) {
        Ok(saved) => Ok(saved == contents.as_bytes()),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => Ok(false),
        Err(error) => Err(error).context(format!("{}: not read", path.display())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::disk;

    #[test]
    fn a_file_past_the_usual_limit_is_still_compared() {
        let folder = tempfile::tempdir().unwrap();
        let path = disk::trusted(folder.path().join("scan.json"));
        let large = "x".repeat(disk::MAX_FILE_BYTES as usize + 1);
        path.write(large.as_bytes(), disk::Access::Shared).unwrap();
        assert!(holds(&path, &large).unwrap());
        assert!(!holds(&path, "x").unwrap());
        assert!(holds(&disk::trusted(folder.path()), "x").is_err());
    }
}
