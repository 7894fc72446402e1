//! `why`.

use crate::sandbox::Sandbox;

#[test]
fn a_helper_that_was_passed_over_shows_its_signals_and_evidence() {
    insta::assert_snapshot!(Sandbox::demo().run("why react-19-actions").out);
}

#[test]
fn a_technology_is_explained_whether_or_not_it_was_detected() {
    let sandbox = Sandbox::demo();
    sandbox.write("docs/package.json", r#"{"dependencies": {"vue": "3"}}"#);
    let technology = |name: &str| sandbox.json(&format!("why {name}"))["technology"].clone();
    assert_eq!(
        technology("Postgres")["evidence"][0]["path"],
        "compose.yaml"
    );
    assert_eq!(
        technology("vue")["reason"],
        "Not claimed: it shows only in docs/, which is documentation"
    );
    assert!(
        technology("flask")["looked_for"]
            .as_array()
            .unwrap()
            .contains(&"pypi flask".into())
    );
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    Sandbox::demo()
        .run("why kuberntes")
        .refused(&["nothing is named `kuberntes`", "did you mean `kubernetes`?"]);
}
