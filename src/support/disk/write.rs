//! Writes that leave no file half written, and the creation of files, links and locks.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::read::{MAX_FILE_BYTES, is_absent, read_bytes};

/// Replaces a file so that readers see the old contents or the new, never a part. Only the user may
/// read the new file.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut staged = NamedTempFile::new_in(create_parent(path)?)?;
    staged.write_all(contents)?;
    staged.persist(path)?;
    Ok(())
}

/// Like [`replace`], for a file that must outlast a power cut. An existing file keeps its mode.
pub fn keep(path: &Path, contents: &[u8]) -> io::Result<()> {
    let staged = NamedTempFile::new_in(create_parent(path)?)?;
    write_durably(staged, path, contents)
}

/// Like [`keep`], for a file that others may read. A link to the file stays a link.
pub fn publish(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A file that does not exist yet has no canonical path.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = create_parent(&path)?;
    let staged = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    write_durably(staged, &path, contents)
}

/// Creates the folder that `path` is in, and returns it.
fn create_parent(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    Ok(folder)
}

/// Fills `staged`, syncs it and renames it to `path`, with the mode of any file that is there.
fn write_durably(mut staged: NamedTempFile, path: &Path, contents: &[u8]) -> io::Result<()> {
    if let Ok(metadata) = path.metadata() {
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    staged.write_all(contents)?;
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    Ok(())
}

/// Replaces a person's text file with what `change` makes of it. A missing file counts as holding
/// `blank`, and a file that is not UTF-8 is refused.
pub fn amend(path: &Path, blank: &str, change: impl FnOnce(&str) -> String) -> io::Result<()> {
    let before = read_utf8_or(path, blank)?;
    let after = change(&before);
    if read_utf8_or(path, blank)? != before {
        return Err(io::Error::other(
            "it changed while kitroute was working on it",
        ));
    }
    publish(path, after.as_bytes())
}

fn read_utf8_or(path: &Path, blank: &str) -> io::Result<String> {
    let bytes = match read_bytes(path, MAX_FILE_BYTES) {
        Ok(bytes) => bytes,
        Err(error) if is_absent(&error) => return Ok(blank.to_owned()),
        Err(error) => return Err(error),
    };
    match String::from_utf8(bytes) {
        // UTF-16 without a byte-order mark can be valid UTF-8, but has zero bytes.
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => Err(io::Error::other("it is not UTF-8")),
    }
}

/// Adds whole lines to a log whose lock the caller holds.
pub fn append(file: &mut File, lines: &str) -> io::Result<()> {
    // A writer that was killed may have left part of a line, which must not swallow the next one.
    let separator = if ends_mid_line(file)? { "\n" } else { "" };
    let length = file.metadata()?.len();
    if let Err(error) = file.write_all(format!("{separator}{lines}").as_bytes()) {
        // On a full disk it is better to add none of the lines than some of them.
        file.set_len(length)?;
        return Err(error);
    }
    Ok(())
}

fn ends_mid_line(file: &mut File) -> io::Result<bool> {
    // The seek fails in an empty file.
    if file.seek(io::SeekFrom::End(-1)).is_err() {
        return Ok(false);
    }
    let mut last = [0];
    file.read_exact(&mut last)?;
    Ok(last != *b"\n")
}

/// Creates a file that must not exist yet. The user's umask applies to its mode.
#[cfg(unix)]
pub fn create_new(path: &Path, is_executable: bool) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options()
        .write(true)
        .create_new(true)
        .mode(if is_executable { 0o777 } else { 0o666 })
        .open(path)
}

/// Creates a file that must not exist yet.
#[cfg(not(unix))]
pub fn create_new(path: &Path, _is_executable: bool) -> io::Result<File> {
    File::create_new(path)
}

/// Makes `path` a link to the folder `target`.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(target, path);
}

/// Waits until no other process holds the file at `path`, and holds it until the result is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    create_parent(path)?;
    let file = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)?;
    file.lock()?;
    Ok(file)
}

/// Lets only the user read a file that is still empty. One with contents keeps its mode.
#[cfg(unix)]
pub fn make_private(file: &File) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    if file.metadata()?.len() == 0 {
        file.set_permissions(fs::Permissions::from_mode(0o600))?;
    }
    Ok(())
}

/// Only Unix has modes to set.
#[cfg(not(unix))]
pub fn make_private(_file: &File) -> io::Result<()> {
    Ok(())
}
