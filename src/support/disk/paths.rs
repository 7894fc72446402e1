//! Where a path lies in relation to a root folder.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

/// As many links as Linux follows, which ends a circle of them.
const MAX_LINKS: usize = 40;

/// The absolute path with every link resolved, spelled as other programs spell it.
///
/// On Windows the standard library gives `\\?\C:\shop`, which no host takes for `C:\shop`.
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = path.as_ref().canonicalize()?;
    match real.to_str().and_then(without_verbatim_prefix) {
        Some(plain) => Ok(plain.into()),
        None => Ok(real),
    }
}

/// None for a path that has no `\\?\`, or that would name another file without it.
///
/// A long path and a share's path lose it too, unlike in the `dunce` crate, so that a file always
/// starts with its folder. The standard library puts it back where Windows needs it.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    // Windows drops these from the end of a name, unless the path has the prefix.
    if rest.split('\\').any(|name| name.ends_with(['.', ' '])) {
        return None;
    }
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    let has_drive = rest.get(1..3) == Some(r":\");
    has_drive.then(|| rest.to_owned())
}

/// Whether `path` exists and, with every link resolved, lies outside the canonical folder `root`.
pub fn escapes(root: &Path, path: &Path) -> bool {
    canonical(path).is_ok_and(|real| !real.starts_with(root))
}

/// Where bytes that are written to `path` go, with every link resolved. It need not exist.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = real_place(path);
    for _ in 0..MAX_LINKS {
        let Ok(target) = real.read_link() else { break };
        real = real_place(&real.with_file_name(target));
    }
    real
}

/// Where `path` itself stands, which may be a link: only the links among its folders are resolved.
pub fn real_place(path: &Path) -> PathBuf {
    for folder in path.ancestors().skip(1) {
        if let (Ok(real), Ok(rest)) = (canonical(folder), path.strip_prefix(folder)) {
            return real.join(rest);
        }
    }
    path.to_owned()
}

/// `path` as it is once the folder `from` has moved to `to`.
pub fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    match path.strip_prefix(from) {
        Ok(rest) if rest.as_os_str().is_empty() => to.to_owned(),
        Ok(rest) => to.join(rest),
        Err(_) => path.to_owned(),
    }
}

/// `path` relative to `root`, with `/` on every platform. None if it is not below `root`.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    Some(with_slashes(path.strip_prefix(root).ok()?))
}

/// `path` as text, with `/` on every platform.
pub fn with_slashes(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) {
        text.replace('\\', "/")
    } else {
        text.into_owned()
    }
}

/// As `Path::join`, with one allocation in place of two.
pub fn join(folder: &Path, name: &OsStr) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + name.len() + 1);
    path.push(folder);
    path.push(name);
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_loses_its_prefix_wherever_it_means_the_same_without() {
        let long = format!(r"C:{}", r"\folder".repeat(50));
        for (path, expected) in [
            (r"\\?\C:\code\shop", Some(r"C:\code\shop")),
            (r"\\?\C:\", Some(r"C:\")),
            (r"\\?\UNC\server\share\shop", Some(r"\\server\share\shop")),
            (&format!(r"\\?\{long}"), Some(&long)),
            (r"\\?\C:\shop.\file", None),
            (r"\\?\Volume{1}\shop", None),
            (r"C:\code\shop", None),
            ("/code/shop", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), expected, "{path}");
        }
    }
}
