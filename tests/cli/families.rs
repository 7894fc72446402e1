//! Technologies that stand for another.

use crate::sandbox::{Sandbox, each};

/// The verdict on a skill that needs `needed`, in a repository of one file.
fn verdict(needed: &str, path: &str, text: &str, config: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox
        .write(path, text)
        .config(config)
        .skill("helper", "Helps.")
        .page("skills/helper", &format!("requires: ['{needed}']"));
    let profile = sandbox.json("scan");
    assert!(!each(&profile["technologies"], "id").contains(&needed));
    sandbox.verdict("skill/helper").0
}

#[test]
fn a_member_meets_the_need_for_its_family() {
    assert_eq!(verdict("sql", "requirements.txt", "psycopg", ""), "load");
    assert_eq!(verdict("javascript", "main.ts", "", ""), "load");
    assert_eq!(
        verdict("deep-learning", "requirements.txt", "jax", ""),
        "load"
    );
}

#[test]
fn a_subject_is_ruled_out_only_where_none_of_its_members_may_be() {
    assert_eq!(
        verdict("deep-learning", "requirements.txt", "scikit-learn", ""),
        "unload"
    );
    assert_eq!(
        verdict("deep-learning", "pyproject.toml", "[oops", ""),
        "standby"
    );
}

#[test]
fn a_member_meets_no_range_and_no_need_that_the_config_denies() {
    assert_eq!(verdict("javascript>=2", "main.ts", "", ""), "standby");
    assert_eq!(
        verdict("javascript", "main.ts", "", "scan.deny = ['javascript']"),
        "unload"
    );
}
