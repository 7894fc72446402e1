//! For any file, and any later edit by its owner, adding and removing our entries keeps all else.

use std::collections::BTreeSet;
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::contents::Contents;
use super::document::{Document, Presence};
use super::{Action, Edit};
use crate::support::tree;

/// A file with our entries in it, and what it takes to remove them.
struct Edited {
    file: &'static Path,
    text: String,
    actions: Vec<Action>,
    created: BTreeSet<Vec<String>>,
}

impl Edited {
    #[track_caller]
    fn new(file: &'static str, text: &str, actions: &[Action]) -> Self {
        let mut edited = Self {
            file: Path::new(file),
            text: text.to_owned(),
            actions: actions.to_vec(),
            created: BTreeSet::new(),
        };
        let mut document = edited.parse();
        for action in actions {
            assert!(document.presence(action) == Presence::Absent, "{text}");
            edited.created.extend(document.insert(action));
        }
        edited.finish(document);
        edited
    }

    #[track_caller]
    fn parse(&self) -> Document {
        let contents = Contents::Text(self.text.clone());
        Document::parse(self.file, &contents, &self.actions[0])
            .unwrap_or_else(|error| panic!("{error}\n{}", self.text))
    }

    fn finish(&mut self, document: Document) {
        let Contents::Text(text) = document.finish(&Contents::Text(self.text.clone())) else {
            panic!("an edited file is text");
        };
        self.text = text;
    }

    #[track_caller]
    fn undo(mut self) -> String {
        let mut document = self.parse();
        for action in &self.actions {
            let is_present = document.presence(action) == Presence::Present;
            assert!(is_present, "{action:?}\n{}", self.text);
            document.remove(action, &self.created);
        }
        self.finish(document);
        self.text
    }

    /// Puts each comment above some line or at its end, and returns their texts.
    fn comment(&mut self, marker: &str, places: &[(Index, bool)]) -> Vec<String> {
        let mut comments = Vec::new();
        for (number, (line, is_own_line)) in places.iter().enumerate() {
            let breaks: Vec<_> = self.text.match_indices('\n').map(|(at, _)| at).collect();
            let end = *line.get(&breaks);
            let comment = format!("{marker} note {number}.");
            if *is_own_line {
                self.text.insert_str(end + 1, &format!("{comment}\n"));
            } else {
                let end = self.text[..end].trim_end_matches('\r').len();
                self.text.insert_str(end, &format!(" {comment}"));
            }
            comments.push(comment);
        }
        comments
    }
}

fn set(keys: &[&str], value: impl Into<Value>) -> Action {
    Edit::set(Path::new(""), keys, value).action
}

fn add(keys: &[&str], value: impl Into<Value>) -> Action {
    Edit::add(Path::new(""), keys, value).action
}

fn settings() -> Vec<Action> {
    let server = json!({"command": "run", "args": ["#", "//"], "wait": 30, "env": {"K": 0.5}});
    vec![
        set(&["a", "ours"], false),
        set(&["a", "our server"], server.clone()),
        set(&["new", "deep", "ours"], "x"),
        set(&["new", "server"], server),
        set(&["version"], 1),
    ]
}

fn json_actions() -> impl Strategy<Value = Vec<Action>> {
    let mut actions = settings();
    actions.push(add(&["b"], "ours"));
    actions.push(add(&["b"], json!({"hooks": [{"run": "ours"}]})));
    actions.push(add(&["new", "list"], "ours"));
    subsequence(actions, 1..=8).prop_shuffle()
}

/// Objects on one line or on many, with any comments, commas and line ends.
fn json_file() -> impl Strategy<Value = String> {
    const GAP: &str = r"(\r?\n|\n\n  |\n\t| |/\* c \*/|/\*\n\*/|// c\r?\n){0,2}";
    let pattern = r#"\x{feff}?~\{~("a":~\{~"x"~:~1\.50~,?~\}~,~)?("b": \[~"x"~(,~"//"~)?,?\],~)?"#
        .to_owned()
        + r#""own": "\$\{V\}"~,?~\}~\n"#;
    proptest::string::string_regex(&pattern.replace('~', GAP)).unwrap()
}

/// The table `a` is missing, has a header, has only a child's, or is made of dotted keys.
fn toml_file() -> impl Strategy<Value = String> {
    let pattern = r"\x{feff}?~own = '#v'  # why\r?\n~(list = \[\n  1, # one\n\]\n)?".to_owned()
        + r"(a\.x = 1\nmid = 0x2\r?\n a \. y = 2\n|\[ a \]\r?\n~x = false\n|\[a\.'b'\]\n)?~"
        + r"(\[\[z\]\]\nk = 1979-05-27\n~)?";
    let gap = r"(\r?\n|# c\r?\n|  #\[a\]\n){0,2}";
    proptest::string::string_regex(&pattern.replace('~', gap)).unwrap()
}

fn data(file: &str, text: &str) -> Value {
    let text = text.trim_start_matches('\u{feff}');
    let parsed = if file.ends_with("toml") {
        tree::toml(text)
    } else {
        tree::json(text)
    };
    parsed.unwrap_or_else(|_| panic!("{text}")).to_json()
}

/// Whether `part` is `whole` with some characters left out.
fn is_within(part: &str, whole: &str) -> bool {
    let mut whole = whole.chars();
    part.chars().all(|wanted| whole.any(|c| c == wanted))
}

/// The owner adds comments anywhere, and a key of their own, once our entries are in.
#[track_caller]
fn check_later_edits(file: &'static str, text: &str, actions: &[Action], places: &[(Index, bool)]) {
    let is_toml = file.ends_with("toml");
    let mut edited = Edited::new(file, text, actions);
    assert!(is_within(text, &edited.text), "{}", edited.text);
    let comments = edited.comment(if is_toml { "#" } else { "//" }, places);
    edited.text = if is_toml {
        edited.text + "[mine]\nkey = 1\n"
    } else {
        let own = r#""own": "#;
        edited
            .text
            .replace(own, &format!(r#""mine": {{"key": 1}}, {own}"#))
    };

    let after = edited.undo();
    let mut expected = data(file, text);
    expected["mine"] = json!({"key": 1});
    assert_eq!(data(file, &after), expected, "{after}");
    assert!(is_within(text, &after), "{after}");
    for comment in comments {
        assert_eq!(after.matches(&comment).count(), 1, "{comment}\n{after}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn json_is_the_same_to_the_byte_afterwards(text in json_file(), actions in json_actions()) {
        prop_assert_eq!(Edited::new("a.json", &text, &actions).undo(), text);
    }

    #[test]
    fn toml_is_the_same_to_the_byte_afterwards(
        text in toml_file(),
        actions in subsequence(settings(), 1..=5).prop_shuffle(),
    ) {
        prop_assert_eq!(Edited::new("a.toml", &text, &actions).undo(), text);
    }

    #[test]
    fn json_keeps_what_its_owner_wrote_later(
        text in json_file(),
        actions in json_actions(),
        places in vec(any::<(Index, bool)>(), 0..8),
    ) {
        check_later_edits("a.json", &text, &actions, &places);
    }

    #[test]
    fn toml_keeps_what_its_owner_wrote_later(
        text in toml_file(),
        actions in subsequence(settings(), 1..=5).prop_shuffle(),
        places in vec(any::<(Index, bool)>(), 0..8),
    ) {
        check_later_edits("a.toml", &text, &actions, &places);
    }
}

#[test]
fn new_json_is_laid_out_as_its_file_is() {
    let actions = [set(&["a", "k"], json!({"args": ["x"]})), add(&["b"], "y")];
    let edited = Edited::new("a.json", "{\r\n\t\"b\": [\"x\"] // mine\r\n}\r\n", &actions);
    assert_eq!(
        edited.text.replace("\r\n", "|"),
        "{|\t\"b\": [\"x\", \"y\"], // mine|\t\"a\": {|\t\t\"k\": {|\t\t\t\"args\": [\"x\"]|\
         \t\t}|\t}|}|"
    );
}

#[test]
fn a_file_with_no_entries_keeps_its_comments() {
    let actions = [set(&["a"], 1)];
    let edited = Edited::new("a.json", "// mine", &actions);
    assert_eq!(edited.text, "// mine\n{\n  \"a\": 1\n}\n");
    let edited = Edited::new("a.json", "{ // mine\n}", &actions);
    assert_eq!(edited.undo(), "{ // mine\n}");
}

#[test]
fn toml_numbers_are_written_as_numbers() {
    let actions = [set(&["s"], json!({"wait": 30, "shares": [0.5, 2]}))];
    let edited = Edited::new("a.toml", "k = 1", &actions);
    assert_eq!(edited.text, "k = 1\n\n[s]\nwait = 30\nshares = [0.5, 2]\n");
}

#[test]
fn an_inline_toml_table_is_edited_in_place_and_keeps_its_comments() {
    let text = "[t]\r\na = { x = 1 } # mine\r\n";
    let actions = [set(&["t", "a", "s", "on"], true)];
    let after = Edited::new("a.toml", text, &actions).undo();
    assert_eq!(after, text);

    let mut edited = Edited::new("a.toml", text, &actions);
    edited.text = edited.text.replace(" s = ", "\n# why\ns = ");
    let after = edited.undo();
    assert_eq!(data("a.toml", &after), data("a.toml", text));
    assert!(
        after.contains("# why") && after.contains("# mine"),
        "{after}"
    );
}

#[test]
fn a_new_line_ends_as_the_others_do_and_changes_none() {
    let edited = Edited::new("exclude", "a\r\nb\n", &[Action::Line("c".to_owned())]);
    assert_eq!(edited.text, "a\r\nb\nc\r\n");
}
