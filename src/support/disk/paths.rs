//! Where a path lies in relation to a root folder.

use std::path::{Path, PathBuf};

/// As many links as Linux follows, which ends a circle of them.
const MAX_LINKS: usize = 40;

/// Whether `path` exists and, with every link resolved, lies outside the canonical folder `root`.
pub fn escapes(root: &Path, path: &Path) -> bool {
    path.canonicalize()
        .is_ok_and(|real| !real.starts_with(root))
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
        if let (Ok(real), Ok(rest)) = (folder.canonicalize(), path.strip_prefix(folder)) {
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
    let below = path.strip_prefix(root).ok()?.to_string_lossy();
    if cfg!(windows) {
        Some(below.replace('\\', "/"))
    } else {
        Some(below.into_owned())
    }
}
