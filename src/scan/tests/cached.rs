//! A cached profile is always the one that a fresh scan makes.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::super::root::Root;
use super::super::{Profile, cached, pipeline};
use crate::config::Settings;
use crate::support::cache::Cache;
use crate::support::env::Env;
use crate::technology::Technologies;

/// Each path with the texts that it may have. Between them they reach every way in which a scan
/// looks at the disk.
const FILES: &[(&str, &[&str])] = &[
    (
        "package.json",
        &[
            r#"{"workspaces": ["demo/**"]}"#,
            r#"{"dependencies": {"vue": "3"}}"#,
            "{",
        ],
    ),
    (
        "demo/app/package.json",
        &[
            r#"{"dependencies": {"next": "14"}}"#,
            r#"{"dependencies": {"next": "15"}}"#,
        ],
    ),
    ("requirements.txt", &["flask", "-r more/base.in"]),
    ("more/base.in", &["django", "celery"]),
    ("src/app.py", &["import torch", "import numpy"]),
    ("bin/run", &["#!/usr/bin/env ruby", "#!/usr/bin/env perl"]),
    ("Cargo.toml", &["[package]\nname = 'a'"]),
    ("target/go.mod", &["module a"]),
    (
        "prisma/schema.prisma",
        &["provider = \"postgresql\"", "provider = \"mysql\""],
    ),
    (".gitignore", &["src", "more", "prisma"]),
    ("src/.gitignore", &["*.py", "*.rb"]),
    (".git/info/exclude", &["bin", "package.json"]),
    (
        ".gitattributes",
        &["src linguist-vendored", "bin linguist-generated"],
    ),
];

struct Repository {
    folder: tempfile::TempDir,
    cache: Cache,
    settings: Settings,
}

impl Repository {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("repo")).unwrap();
        let cache = Cache::new(
            Some(folder.path().join("cache")),
            "",
            Arc::new(|_, _, _| {}),
        );
        let env = Env::new(folder.path().to_owned(), []);
        let settings = Settings::load(&env, folder.path(), Technologies::shipped).unwrap();
        Self {
            folder,
            cache,
            settings,
        }
    }

    fn root(&self) -> std::path::PathBuf {
        self.folder.path().join("repo").canonicalize().unwrap()
    }

    /// Writes one of a file's texts in place. One past the last removes the file.
    fn edit(&self, file: usize, text: usize) {
        let (path, texts) = FILES[file];
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match texts.get(text % (texts.len() + 1)) {
            Some(text) => fs::write(path, text).unwrap(),
            None if path.exists() => fs::remove_file(path).unwrap(),
            None => {}
        }
    }

    fn cached(&self, focus: &str) -> Profile {
        let Settings {
            config,
            technologies,
            ..
        } = &self.settings;
        cached::profile(&self.cache, &self.root(), focus, &config.scan, technologies)
    }

    fn fresh(&self, focus: &str) -> Profile {
        let Settings {
            config,
            technologies,
            ..
        } = &self.settings;
        pipeline::scan(&Root::new(&self.root()), focus, &config.scan, technologies)
    }

    /// A profile is kept only once its files are older than the clock's tick.
    fn keep_profile(&self) {
        std::thread::sleep(Duration::from_millis(25));
        self.cached("");
    }

    fn cache_file(&self) -> std::path::PathBuf {
        let mut files = fs::read_dir(self.folder.path().join("cache/parsed")).unwrap();
        files.next().unwrap().unwrap().path()
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn after_any_edit_the_cached_profile_equals_a_fresh_one(
        start in prop::collection::vec(0..12_usize, FILES.len()),
        edits in prop::collection::vec((0..FILES.len(), 0..12_usize), 8),
    ) {
        let repository = Repository::new();
        for (file, text) in start.into_iter().enumerate() {
            repository.edit(file, text);
        }
        for (file, text) in edits {
            repository.keep_profile();
            repository.edit(file, text);
            prop_assert_eq!(format!("{:?}", repository.cached("")), format!("{:?}", repository.fresh("")));
        }
    }
}

fn modified(path: &Path) -> std::time::SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

#[test]
fn a_profile_is_used_again_until_it_is_damaged_or_the_work_moves() {
    let repository = Repository::new();
    repository.edit(0, 0);
    repository.edit(1, 0);
    repository.keep_profile();
    let file = repository.cache_file();
    let stored_at = modified(&file);

    // A file that comes and goes leaves its folder's entries as they were.
    fs::write(repository.root().join("swap"), "").unwrap();
    fs::remove_file(repository.root().join("swap")).unwrap();
    repository.keep_profile();
    assert_eq!(modified(&file), stored_at);

    for focus in ["demo/app", ""] {
        assert_eq!(
            format!("{:?}", repository.cached(focus)),
            format!("{:?}", repository.fresh(focus))
        );
    }
    fs::write(&file, "damaged").unwrap();
    let profile = repository.cached("");
    assert!(profile.get("nextjs").is_some() && profile.warnings.is_empty());
    assert_ne!(fs::read(&file).unwrap(), b"damaged");
}

#[test]
fn only_the_newest_profiles_are_kept() {
    let repository = Repository::new();
    for number in 0..120 {
        repository.cache.store(&format!("profile-{number}"), &());
    }
    repository.keep_profile();
    let kept = fs::read_dir(repository.folder.path().join("cache/parsed")).unwrap();
    assert_eq!(kept.count(), 100);
}

/// Keeps a profile of `files`, makes a change that matters, and compares.
#[track_caller]
fn check_change(files: &[(&str, &str)], change: impl FnOnce(&Path)) {
    let repository = Repository::new();
    let root = repository.root();
    for (path, text) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    repository.keep_profile();
    let before = format!("{:?}", repository.cached(""));
    change(&root);
    let after = format!("{:?}", repository.fresh(""));
    assert_ne!(after, before);
    assert_eq!(format!("{:?}", repository.cached("")), after);
}

#[test]
fn a_work_tree_that_is_pointed_at_another_git_folder_gets_its_excludes() {
    let files = [
        ("go.mod", "module a"),
        (".git", "gitdir: ../gone"),
        ("../main/HEAD", ""),
        ("../main/objects/pack", ""),
        ("../main/info/exclude", "go.mod"),
    ];
    check_change(&files, |root| {
        fs::write(root.join(".git"), "gitdir: ../main").unwrap();
    });
}

#[cfg(unix)]
#[test]
fn an_unlisted_folder_that_becomes_a_link_out_is_noticed() {
    let included = [
        ("requirements.txt", "-r examples/shop/base.in"),
        ("examples/shop/base.in", "django"),
    ];
    let member = [
        ("package.json", r#"{"workspaces": ["examples/shop"]}"#),
        (
            "examples/shop/package.json",
            r#"{"dependencies": {"vue": "3"}}"#,
        ),
    ];
    for files in [included, member] {
        check_change(&files, |root| {
            let outside = root.with_file_name("outside");
            fs::rename(root.join("examples/shop"), &outside).unwrap();
            std::os::unix::fs::symlink(outside, root.join("examples/shop")).unwrap();
        });
    }
}
