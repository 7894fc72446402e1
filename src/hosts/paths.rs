//! Turns the places in `catalog/hosts.toml` into paths.
//!
//! A place that starts with a folder's name in braces, as `{home}/.agents` does, is the user's. Any
//! other is relative to the project.

use std::path::{Path, PathBuf};

use super::table;
use crate::support::env::Env;

/// Whether a place is in the user's folders, and not in the project.
pub fn is_user_place(place: &str) -> bool {
    place.starts_with('{')
}

/// The path that a place stands for. None for the user's places when there is no home folder.
pub fn locate(env: &Env, project: &Path, place: &str) -> Option<PathBuf> {
    let Some((name, rest)) = place
        .strip_prefix('{')
        .and_then(|place| place.split_once('}'))
    else {
        return Some(project.join(place));
    };
    let below = rest.trim_start_matches('/');
    if name == "apps"
        && env.is_windows()
        && let Some(folder) = packaged_settings(env, below)
    {
        return Some(folder.join(below));
    }
    Some(user_folder(env, name)?.join(below))
}

/// What stands in for `APPDATA` if the application that `path` starts with is installed as an MSIX
/// package, as Claude Desktop is. Windows gives such an application a private copy of that folder.
fn packaged_settings(env: &Env, path: &str) -> Option<PathBuf> {
    let application = path.split('/').next()?;
    // A package's folder has its name and then its publisher's id.
    let start = format!("{application}_");
    let packages = variable_or_home(env, "LOCALAPPDATA", "AppData/Local")?.join("Packages");
    for package in packages.read_dir().ok()?.flatten() {
        let folder = package.path().join("LocalCache").join("Roaming");
        if package.file_name().to_string_lossy().starts_with(&start)
            && folder.join(application).is_dir()
        {
            return Some(folder);
        }
    }
    None
}

fn user_folder(env: &Env, name: &str) -> Option<PathBuf> {
    match name {
        "home" => env.home(),
        "apps" if env.is_windows() => variable_or_home(env, "APPDATA", "AppData/Roaming"),
        "apps" if cfg!(target_os = "macos") => {
            Some(env.home()?.join("Library/Application Support"))
        }
        "apps" | "config" => variable_or_home(env, "XDG_CONFIG_HOME", ".config"),
        _ => {
            let folder = table::folder(name)?;
            if folder.moves_home {
                let home = variable_or_home(env, &folder.variable, "")?;
                return Some(home.join(&folder.under_home));
            }
            variable_or_home(env, &folder.variable, &folder.under_home)
        }
    }
}

fn variable_or_home(env: &Env, variable: &str, under_home: &str) -> Option<PathBuf> {
    env.folder(variable)
        .or_else(|| Some(env.home()?.join(under_home)))
}

/// What a link in `folder` must hold to lead to `skill`. Within the repository it is relative, so
/// that the link survives a move.
pub fn link_target(repo: &Path, folder: &Path, skill: &Path) -> PathBuf {
    let (Ok(folder_in_repo), Ok(skill_in_repo)) =
        (folder.strip_prefix(repo), skill.strip_prefix(repo))
    else {
        return skill.to_owned();
    };
    // From a folder that is reached through a link, `..` leads somewhere else.
    if folder.ancestors().take(2).any(Path::is_symlink) {
        return skill.to_owned();
    }
    let up: PathBuf = folder_in_repo.iter().map(|_| "..").collect();
    up.join(skill_in_repo)
}
