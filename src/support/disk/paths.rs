//! Where a path lies in relation to a root folder.

use std::path::Path;

/// Whether `path` exists and, with every link resolved, lies outside the canonical folder `root`.
pub fn escapes(root: &Path, path: &Path) -> bool {
    path.canonicalize()
        .is_ok_and(|real| !real.starts_with(root))
}

/// Whether writing to `path` could, through a link, land outside the canonical folder `root` or
/// among git's own files.
pub fn leads_out(root: &Path, path: &Path) -> bool {
    path.ancestors()
        .take_while(|path| path.starts_with(root))
        .any(|path| escapes(root, path) || is_dangling_link(path) || is_in_git_folder(root, path))
}

fn is_dangling_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}

/// Whether `path` exists and, with every link resolved, lies in a `.git` below `root`.
fn is_in_git_folder(root: &Path, path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else {
        return false;
    };
    real.strip_prefix(root)
        .is_ok_and(|below| below.iter().any(|part| part == ".git"))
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
