//! Bounded reads, and writes that leave no file half written.

mod stamp;

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub use self::stamp::{Identity, OpenFolder, Stamp};
use super::text;

/// The most that is read of a manifest, skill, page or config.
pub const MAX_FILE_BYTES: u64 = 4 << 20;

pub fn read_text(path: &Path) -> io::Result<String> {
    read_bytes(path, MAX_FILE_BYTES).map(text::decode)
}

/// Refuses a file of more than `limit` bytes without reading it.
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let size = regular_size(path)?;
    if size > limit {
        let message = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    read_up_to(path, size, limit)
}

/// The first `limit` bytes, as text.
pub fn read_head(path: &Path, limit: u64) -> io::Result<String> {
    read_up_to(path, regular_size(path)?, limit).map(text::decode)
}

/// Opening a pipe or a device could block for ever, so this comes before any `open`.
fn regular_size(path: &Path) -> io::Result<u64> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() {
        Ok(metadata.len())
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

fn read_up_to(path: &Path, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// Whether `path` exists and, with every link resolved, lies outside the canonical folder `root`.
pub fn escapes(root: &Path, path: &Path) -> bool {
    path.canonicalize()
        .is_ok_and(|real| !real.starts_with(root))
}

/// Readers see the old contents or the new, never a part. Only the user may read the file.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(contents)?;
    staged.persist(path)?;
    Ok(())
}

/// As [`replace`], for a file that must outlast a power cut.
pub fn keep(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    settle(tempfile::NamedTempFile::new_in(folder)?, path, contents)
}

/// As [`keep`], for a file that others may read. A link to it stays a link.
pub fn publish(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    settle(
        tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?,
        path,
        contents,
    )
}

fn settle(mut staged: tempfile::NamedTempFile, path: &Path, contents: &[u8]) -> io::Result<()> {
    // An existing file keeps its mode.
    if let Ok(metadata) = path.metadata() {
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    staged.write_all(contents)?;
    staged.as_file().sync_all()?;
    staged.persist(path)?;
    Ok(())
}

/// Replaces a person's text file with what `change` makes of it; a missing one is `blank`. Other encodings are refused.
pub fn amend(path: &Path, blank: &str, change: impl FnOnce(&str) -> String) -> io::Result<()> {
    let read = || match read_bytes(path, MAX_FILE_BYTES) {
        Err(error) if is_absent(&error) => Ok(blank.to_owned()),
        other => String::from_utf8(other?)
            .ok()
            .filter(|text| !text.contains('\0'))
            .ok_or_else(|| io::Error::other("it is not UTF-8")),
    };
    let before = read()?;
    let after = change(&before);
    if read()? != before {
        return Err(io::Error::other(
            "it changed while kitroute was working on it",
        ));
    }
    publish(path, after.as_bytes())
}

/// Adds whole lines to a log, under its lock. A writer that was killed may have left a torn line, which must not swallow them.
pub fn append(file: &mut File, lines: &str) -> io::Result<()> {
    let mut last = [b'\n'];
    if file.seek(io::SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    let length = file.metadata()?.len();
    let written =
        file.write_all(format!("{}{lines}", if last == [b'\n'] { "" } else { "\n" }).as_bytes());
    // On a full disk, none of them is better than some.
    written.or_else(|error| file.set_len(length).and(Err(error)))
}

/// The files in `folder` with this extension, in the order of their names.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut files: Vec<PathBuf> = paths
        .filter(|path| path.extension().is_some_and(|own| own == extension) && path.is_file())
        .collect();
    files.sort();
    files
}

#[cfg(unix)]
pub fn create_new(path: &Path, is_executable: bool) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options()
        .write(true)
        .create_new(true)
        .mode(if is_executable { 0o777 } else { 0o666 })
        .open(path)
}

#[cfg(not(unix))]
pub fn create_new(path: &Path, _is_executable: bool) -> io::Result<File> {
    File::create_new(path)
}

#[cfg(unix)]
pub fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
pub fn is_executable(_metadata: &Metadata) -> bool {
    false
}

/// Makes `path` a link to the folder `target`.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(target, path);
}

/// Whether writing to `path` would, through a link, land outside the canonical folder `root` or among git's own files.
pub fn leads_out(root: &Path, path: &Path) -> bool {
    let is_gits = |path: &Path| {
        path.canonicalize().is_ok_and(|real| {
            real.strip_prefix(root)
                .is_ok_and(|rest| rest.iter().any(|part| part == ".git"))
        })
    };
    let is_dangling = |path: &Path| path.is_symlink() && !path.exists();
    path.ancestors()
        .take_while(|path| path.starts_with(root))
        .any(|path| escapes(root, path) || is_dangling(path) || is_gits(path))
}

/// Waits until no other process holds the file at `path`, and holds it until the result is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let file = File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(path)?;
    file.lock()?;
    Ok(file)
}

/// `path` below `root`, with `/` on every platform.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    let rest = path.strip_prefix(root).ok()?.to_string_lossy();
    Some(if cfg!(windows) {
        rest.replace('\\', "/")
    } else {
        rest.into_owned()
    })
}

/// Lets only the user read a file that is still empty.
pub fn make_private(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    if file.metadata()?.len() == 0 {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    file.metadata().map(drop)
}
