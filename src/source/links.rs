//! Puts a copy of its target in the place of each link in a package, so that no link is ever
//! installed.

use super::package::{File, MAX_BYTES, MAX_FILES, Package};
use crate::support::text;

/// A symbolic link among a helper's files.
pub struct Link {
    /// Its path within the package.
    pub name: String,
    /// What it points to, relative to the folder that it is in.
    pub target: String,
}

/// Copies each link's target into `package`. A link that cannot be copied becomes a fault.
pub fn resolve(package: &mut Package, links: &[Link]) {
    // The name of each link, and the path of its target within the package.
    let mut pending: Vec<(&str, String)> = Vec::new();
    for Link { name, target } in links {
        let folder = name.rsplit_once('/').map_or("", |(folder, _)| folder);
        match text::join_path(folder, target) {
            Some(target) => pending.push((name, target)),
            None => {
                let message = "is a link that leads out of the folder";
                package.block("leaves-folder", name, message);
            }
        }
    }
    // A link may lead to another, so the passes go on until one resolves nothing.
    loop {
        let count = pending.len();
        for (name, target) in std::mem::take(&mut pending) {
            let Some(copies) = copies(package, name, &target) else {
                pending.push((name, target));
                continue;
            };
            for (path, file) in copies {
                package.insert(path, file);
            }
        }
        if pending.len() == count {
            break;
        }
    }
    for (name, _) in pending {
        let message = "is a link to nothing that can be copied";
        package.block("unreadable", name, message);
    }
}

/// The files at or below `target`, under the names that they have through the link `name`. None if
/// there are none, or if they would take the package over its limits.
fn copies(package: &Package, name: &str, target: &str) -> Option<Vec<(String, File)>> {
    let mut originals = Vec::new();
    let mut total_bytes = 0;
    for (path, file) in package.files() {
        total_bytes += file.bytes.len() as u64;
        if let Some(below) = path.strip_prefix(target)
            && (below.is_empty() || below.starts_with('/'))
        {
            total_bytes += file.bytes.len() as u64;
            originals.push((below, file));
        }
    }
    let total_files = package.files().len() + originals.len();
    if originals.is_empty() || total_files > MAX_FILES || total_bytes > MAX_BYTES {
        return None;
    }
    let copies = originals
        .into_iter()
        .map(|(below, file)| (format!("{name}{below}"), file.clone()));
    Some(copies.collect())
}
