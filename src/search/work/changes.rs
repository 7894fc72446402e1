//! Asks git which files have changed in the work tree, without running anything of the repository.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::context::Context;
use crate::support::finding::{Code, Finding};
use crate::support::process::Program;

/// A model is waiting, and the changed files are only a hint.
const DEADLINE: Duration = Duration::from_millis(500);

/// More changes than this come from a merge or a formatter, and say nothing of the work.
const MAX_CHANGES: usize = 200;

/// Git takes no lock on the index, keeps to this folder, and starts no monitor and no hook.
const INERT: [&str; 6] = [
    "--no-optional-locks",
    "--work-tree=.",
    "-c",
    "core.fsmonitor=",
    "-c",
    "core.hooksPath=/dev/null",
];

/// A submodule has a config of its own, and finding renames would read the files' contents.
const STATUS: [&str; 6] = [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--ignore-submodules=all",
    "--untracked-files=normal",
];

/// Each entry of the status starts with two letters and a space.
const STATUS_PREFIX_BYTES: usize = 3;

/// The changed and new files and folders. If git cannot tell, that is reported and there are none.
pub fn changed_paths(context: &Context) -> Vec<String> {
    // In a linked work tree, `.git` is a file.
    let git_folder = context.repo.join(".git");
    if !git_folder.is_file() && !git_folder.join("HEAD").exists() {
        return Vec::new();
    }
    match status(context) {
        Ok(paths) if paths.len() <= MAX_CHANGES => paths,
        Ok(_) => Vec::new(),
        Err(error) => {
            let message = format!("the changed files were not used: {error:#}");
            context.report([Finding::new(Code::Unreadable, ".git", message)]);
            Vec::new()
        }
    }
}

fn status(context: &Context) -> Result<Vec<String>> {
    let started = Instant::now();
    let config = git(context, &["config", "--list", "--name-only", "-z"], started)?;
    let overrides = filter_overrides(&config)?;
    let mut args = Vec::new();
    for setting in &overrides {
        args.extend(["-c", setting]);
    }
    args.extend(STATUS);

    let mut paths = Vec::new();
    for entry in git(context, &args, started)?.split('\0') {
        // Hidden folders hold the settings and skills of tools, which are not the product.
        if let Some(path) = entry.get(STATUS_PREFIX_BYTES..)
            && !path.starts_with('.')
        {
            paths.push(path.trim_end_matches('/').to_owned());
        }
    }
    Ok(paths)
}

/// Settings that turn off each filter among the config's `keys`. Git runs a file through its
/// filter to see whether it has changed, and has no one switch for all filters.
fn filter_overrides(keys: &str) -> Result<BTreeSet<String>> {
    let mut overrides = BTreeSet::new();
    for key in keys.split('\0').filter(|key| key.starts_with("filter.")) {
        ensure!(
            !key.contains(['=', char::REPLACEMENT_CHARACTER]),
            "git's config has a filter that cannot be turned off"
        );
        // An empty command is none, and an empty `required` is false.
        overrides.insert(format!("{key}="));
    }
    Ok(overrides)
}

fn git(context: &Context, args: &[&str], started: Instant) -> Result<String> {
    let above = context.repo.parent().unwrap_or(&context.repo);
    let env = context
        .env
        .clone()
        // A partial clone would fetch what it lacks, by a command of its own choice.
        .with_var("GIT_ALLOW_PROTOCOL", "none")
        // With this set, `git config` would list another file than the one that `status` obeys.
        .without_var("GIT_CONFIG")
        .with_var("GIT_CEILING_DIRECTORIES", above);
    let git = Program {
        name: "git",
        env: &env,
        // The watch below holds both runs to one deadline.
        timeout: Duration::MAX,
    };
    let output = git.pipe(&context.repo, &[&INERT, args].concat(), &[], &|| {
        ensure!(
            started.elapsed() <= DEADLINE,
            "git took more than {} ms",
            DEADLINE.as_millis()
        );
        Ok(())
    })?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
