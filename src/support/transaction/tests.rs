use std::fs;

use tempfile::TempDir;

use super::*;

/// A project with a file and a folder, and a transaction that changes, adds and removes things.
struct Setting {
    scratch: TempDir,
}

impl Setting {
    fn new() -> Self {
        let setting = Self {
            scratch: tempfile::tempdir().unwrap(),
        };
        for name in ["settings", "skills/a/text", "skills/b/text"] {
            let file = setting.file(name);
            file.create(b"old", Access::Shared, None).unwrap();
        }
        setting
    }

    fn file(&self, name: &str) -> CheckedPath {
        disk::trusted(self.scratch.path().join("project").join(name))
    }

    fn data_folder(&self) -> PathBuf {
        self.scratch.path().join("data")
    }

    fn state(&self) -> Option<Fingerprint> {
        self.file("").fingerprint().unwrap()
    }

    fn transaction(&self) -> Transaction {
        let mut transaction = Transaction::begin(&self.data_folder()).unwrap();
        for name in ["settings", "deep/er/new"] {
            let file = self.file(name);
            transaction.write(&file, "new", Access::Shared).unwrap();
        }
        let make = |folder: &CheckedPath| folder.entry("other").create(b"", Access::Shared, None);
        transaction
            .write_folder(&self.file("skills/a"), make)
            .unwrap();
        transaction.remove(&self.file("skills/b")).unwrap();
        transaction
    }

    /// Does what a run does before it is killed after `count` swaps.
    fn kill_after(&self, count: usize) {
        let transaction = self.transaction();
        let mut journal = transaction.new_journal();
        transaction.stage(&mut journal).unwrap();
        for swap in &journal.swaps[..count] {
            swap.make().unwrap();
        }
    }
}

fn state_after_commit() -> Option<Fingerprint> {
    let setting = Setting::new();
    setting.transaction().commit().unwrap();
    setting.state()
}

#[test]
fn a_commit_makes_every_change_and_leaves_nothing_else() {
    let setting = Setting::new();
    setting.transaction().commit().unwrap();
    assert_eq!(setting.file("settings").read_text().unwrap(), "new");
    assert_eq!(setting.file("deep/er/new").read_text().unwrap(), "new");
    assert!(setting.file("skills/a/other").exists());
    assert!(!setting.file("skills/a/text").exists() && !setting.file("skills/b").exists());
    assert_eq!(fs::read_dir(setting.file("")).unwrap().count(), 3);
    assert_eq!(recover(&setting.data_folder()).unwrap(), None);
}

#[test]
fn the_run_after_a_kill_leaves_the_old_state_or_the_new() {
    for count in 0..=4 {
        let setting = Setting::new();
        let old_state = setting.state();
        setting.kill_after(count);
        let settled = recover(&setting.data_folder()).unwrap();
        let expected = match count {
            4 => (Some(Settled::Finished), state_after_commit()),
            _ => (Some(Settled::TakenBack), old_state),
        };
        assert_eq!((settled, setting.state()), expected, "after {count}");
    }
}

#[test]
fn a_kill_between_the_two_renames_of_a_folder_is_taken_back() {
    let setting = Setting::new();
    let old_state = setting.state();
    setting.kill_after(2);
    let aside = format!(".kitroute-staging-{}/2.old", std::process::id());
    fs::rename(setting.file("skills/a"), setting.file(&aside)).unwrap();
    recover(&setting.data_folder()).unwrap();
    assert_eq!(setting.state(), old_state);
}

#[test]
fn a_change_that_someone_has_built_on_is_finished() {
    let setting = Setting::new();
    setting.kill_after(1);
    fs::write(setting.file("settings"), "new, and theirs").unwrap();
    let settled = recover(&setting.data_folder()).unwrap();
    assert_eq!(settled, Some(Settled::Finished));
    let settings = setting.file("settings").read_text().unwrap();
    assert_eq!(settings, "new, and theirs");
    assert!(setting.file("deep/er/new").exists() && !setting.file("skills/b").exists());
}

#[test]
fn a_target_that_changes_before_the_commit_stops_all_of_it() {
    let setting = Setting::new();
    let transaction = setting.transaction();
    fs::write(setting.file("skills/b/text"), "theirs").unwrap();
    let their_state = setting.state();
    let error = format!("{:#}", transaction.commit().unwrap_err());
    assert!(error.starts_with("nothing was changed"), "{error}");
    assert!(error.contains("it changed while"), "{error}");
    assert_eq!(setting.state(), their_state);
}

#[test]
fn a_running_transaction_is_not_recovered() {
    let setting = Setting::new();
    let transaction = setting.transaction();
    transaction.stage(&mut transaction.new_journal()).unwrap();
    assert_eq!(recover(&setting.data_folder()).unwrap(), None);
    assert!(Journal::is_left_in(&setting.data_folder()));
}
