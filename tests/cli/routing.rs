//! The routing gate: `eval` on the library and the prompts of `fixtures/routing`.

use crate::sandbox::{Sandbox, copy, project};

/// What the ranker must reach by words alone. Raise these when it improves.
const FLOORS: &str = "--min-precision 0.85 --min-recall 0.46 --min-reach 0.74 --max-wrong 0.05";

#[test]
fn everyday_prompts_are_routed_no_worse_than_the_floors() {
    let sandbox = Sandbox::new();
    let fixture = project().join("fixtures/routing");
    copy(&fixture.join("repo"), &sandbox.repo);
    let prompts = std::fs::read(fixture.join("prompts.txt")).unwrap();
    sandbox.write("~/prompts.txt", prompts);

    let run = sandbox.run(&format!("eval ~/prompts.txt --all {FLOORS}"));
    println!("{}", run.out);
    // A warning would mean that a skill was not read, and the figures are of another library.
    assert_eq!((run.code, run.err.as_str()), (0, ""));
}

#[test]
fn the_skills_for_other_stacks_do_not_change_the_scan() {
    let sandbox = Sandbox::new();
    copy(&project().join("fixtures/routing/repo"), &sandbox.repo);
    let with_skills = sandbox.json("scan")["technologies"].clone();
    assert!(with_skills.to_string().contains("prisma"));
    std::fs::remove_dir_all(sandbox.path(".skills")).unwrap();
    assert_eq!(sandbox.json("scan")["technologies"], with_skills);
}
