//! Whether hosts will find kitroute, which they start by name.
//!
//! `npx` and `uvx` put it on `PATH` for one run, in a cache that is pruned later. Such a folder
//! counts for nothing here, and never reaches a config.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use super::adapter::servers::PROGRAM;
use crate::support::disk;
use crate::support::env::Env;

/// How the folders of uv's cache that hold environments are named, before their version.
const UV_CACHE_FOLDERS: [&str; 3] = ["archive-v", "environments-v", "builds-v"];

/// A tool that runs a package without installing it.
#[derive(Clone, Copy)]
struct Runner {
    name: &'static str,
    install_command: &'static str,
}

const NPX: Runner = Runner {
    name: "npx",
    install_command: "npm install -g",
};
const UVX: Runner = Runner {
    name: "uvx",
    install_command: "uv tool install",
};

/// The environment of a host that the user starts later: `PATH` has lost what a runner added.
pub fn lasting_env(env: &Env) -> Env {
    let mut folders = env.program_folders();
    let count = folders.len();
    folders.retain(|folder| runner_of(env, folder).is_none());
    match std::env::join_paths(&folders) {
        Ok(path) if folders.len() < count => env.clone().with_var("PATH", path),
        _ => env.clone(),
    }
}

/// The path for a host that has no useful `PATH`. None if kitroute is not installed.
pub fn whole_path(env: &Env) -> Option<PathBuf> {
    let program = lasting_env(env).find_program(PROGRAM)?;
    // npm's launcher would need `node` on that `PATH`.
    Some(behind_npm_launcher(env, &program).unwrap_or(program))
}

/// What the user must do if hosts would not find the program.
pub fn path_fix(env: &Env) -> Option<String> {
    let lasting = lasting_env(env);
    if let Some(program) = lasting.find_program(PROGRAM) {
        return script_fix(&lasting, &program);
    }
    let passing = env.find_program(PROGRAM);
    let runner = passing.and_then(|program| runner_of(env, program.parent()?));
    Some(match runner {
        Some(Runner {
            name,
            install_command,
        }) => format!(
            "Hosts start `kitroute` by name, and {name} has put it on PATH for this run only. \
             Install it for good: give `{install_command}` the package that you gave {name}, \
             then run this again."
        ),
        None => "Hosts start `kitroute` by name, and it is not on PATH: add its folder.".to_owned(),
    })
}

/// On Windows npm installs a `.cmd` script, which a host that uses no shell cannot start.
fn script_fix(env: &Env, program: &Path) -> Option<String> {
    if !env.is_windows() || env.find_program("kitroute.exe").is_some() {
        return None;
    }
    let binary = behind_npm_launcher(env, program);
    let folder = match binary.as_deref().and_then(Path::parent) {
        Some(folder) => folder.display().to_string(),
        None => "the folder of kitroute.exe".to_owned(),
    };
    Some(format!(
        "`kitroute` on PATH is a script, which not every host can start: add {folder} to PATH."
    ))
}

/// The runner that has put `folder` on `PATH`, if one has.
fn runner_of(env: &Env, folder: &Path) -> Option<Runner> {
    // pnpm, Yarn and Bun set this variable too. Without it, the folder is the user's own choice.
    if folder.ends_with("node_modules/.bin") && env.var("npm_config_user_agent").is_some() {
        return Some(NPX);
    }
    let is_in_uv_cache = folder.iter().any(|part| {
        let part = part.to_string_lossy();
        UV_CACHE_FOLDERS.contains(&part.trim_end_matches(|c: char| c.is_ascii_digit()))
    });
    // uv tells what it runs where uv itself is.
    (is_in_uv_cache && env.var("UV").is_some()).then_some(UVX)
}

/// The binary that `program` starts, if that is npm's launcher. Its path has no version in it, so
/// it outlasts an upgrade. `packaging/npm/pack.mjs` lays the packages out.
fn behind_npm_launcher(env: &Env, program: &Path) -> Option<PathBuf> {
    // On Windows the launcher is started by a script beside `node_modules`, elsewhere by a link.
    let (package, file) = if env.is_windows() {
        let modules = program.with_file_name("node_modules");
        (modules.join(PROGRAM), "kitroute.exe")
    } else {
        let launcher = disk::canonical(program).ok()?;
        (launcher.parent()?.to_owned(), PROGRAM)
    };
    let name = npm_platform_package();
    // It is within the launcher's package, or beside it if both were installed from files.
    let places = [
        package.join("node_modules").join(&name).join(file),
        package.with_file_name(&name).join(file),
    ];
    places.into_iter().find(|binary| binary.is_file())
}

/// Such as `kitroute-linux-x64`, in Node's names for the system and the processor.
fn npm_platform_package() -> String {
    let system = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let processor = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{PROGRAM}-{system}-{processor}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::disk::Access;

    /// A scratch folder with these empty files.
    fn with_files(files: &[&str]) -> tempfile::TempDir {
        let scratch = tempfile::tempdir().unwrap();
        for file in files {
            let file = disk::trusted(scratch.path().join(file));
            file.write(b"", Access::Cache).unwrap();
        }
        scratch
    }

    fn env(is_windows: bool, root: &Path, folders: &[&str]) -> Env {
        let path = std::env::join_paths(folders.iter().map(|folder| root.join(folder))).unwrap();
        Env::on_system(is_windows, root.to_owned(), [("PATH".into(), path)])
    }

    #[test]
    fn a_runners_folder_is_no_installation_and_hides_none() {
        for (folder, variable, command) in [
            (
                ".npm/_npx/1f/node_modules/.bin",
                "npm_config_user_agent",
                "npm install -g",
            ),
            (".cache/uv/archive-v0/1f/bin", "UV", "uv tool install"),
        ] {
            let scratch = with_files(&[&format!("{folder}/kitroute"), "bin/kitroute"]);
            let root = scratch.path();
            let own_choice = env(false, root, &[folder]);
            assert_eq!(path_fix(&own_choice), None);

            let passing = own_choice.with_var(variable, "set");
            assert!(path_fix(&passing).unwrap().contains(command));
            assert_eq!(whole_path(&passing), None);

            let both = env(false, root, &[folder, "bin"]).with_var(variable, "set");
            assert_eq!(path_fix(&both), None);
            assert_eq!(whole_path(&both), Some(root.join("bin/kitroute")));
        }
    }

    #[test]
    fn on_windows_npms_script_is_not_enough_and_the_fix_names_the_binarys_folder() {
        let folder = format!(
            "npm/node_modules/kitroute/node_modules/{}",
            npm_platform_package()
        );
        let binary = format!("{folder}/kitroute.exe");
        let scratch = with_files(&["npm/kitroute.cmd", &binary]);
        let root = scratch.path();
        let script_only = env(true, root, &["npm"]);
        assert!(
            path_fix(&script_only)
                .unwrap()
                .contains(&npm_platform_package())
        );
        assert_eq!(whole_path(&script_only), Some(root.join(binary)));
        assert_eq!(path_fix(&env(true, root, &["npm", &folder])), None);
    }

    #[cfg(unix)]
    #[test]
    fn the_whole_path_of_a_global_npm_install_is_the_binarys() {
        let binary = format!("node_modules/{}/kitroute", npm_platform_package());
        let launcher = "node_modules/kitroute/kitroute.mjs";
        let scratch = with_files(&[launcher, &binary, "bin/node"]);
        let root = disk::canonical(scratch.path()).unwrap();
        let link = disk::trusted(root.join("bin/kitroute"));
        link.create_link(&root.join(launcher)).unwrap();
        let env = env(false, &root, &["bin"]);
        assert_eq!(whole_path(&env), Some(root.join(binary)));
    }
}
