//! One tree for JSON, TOML and YAML, whose nodes know where they were written.
//!
//! Other people's files are read leniently: a missing or mistyped part is an empty node, not an
//! error. Only a file that does not parse gives a [`SyntaxError`].

mod deferred;
mod error;
mod json;
pub mod members;
mod nesting;
mod node;
mod toml;
mod yaml;

pub use self::deferred::parse as deferred_json;
pub use self::error::{MAX_DEPTH, SyntaxError};
pub use self::json::{parse as json, validate as validate_json};
pub use self::nesting::check_nesting;
pub use self::node::{Node, Value};
pub use self::toml::parse as toml;
pub use self::yaml::{parse as yaml, parse_all as yaml_documents};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::text;

    type Parser = fn(&str) -> Result<Node, SyntaxError>;

    #[test]
    fn every_format_gives_a_key_its_line() {
        let sources: [(Parser, &str); 3] = [
            (json, "{ // note\n\"a\": {\n\"b\": \"x\", } }"),
            (toml, "# b\n[a]\nb = 'x'"),
            (yaml, "# b\na:\n  b: x"),
        ];
        for (parse, source) in sources {
            let tree = parse(source).unwrap();
            assert_eq!(tree.path("a.b").text(), Some("x"));
            assert_eq!(text::line_at(source, tree.path("a.b").at), 3, "{source}");
        }
    }

    #[test]
    fn errors_give_the_line_and_quote_nothing() {
        let sources: [(Parser, &str); 4] = [
            (json, "{\n\"a\": SECRET }"),
            (toml, "[a]\nb = SECRET"),
            (yaml, "a: b\nc: SECRET: d"),
            (yaml, "a: b\nc: !!int SECRET"),
        ];
        for (parse, source) in sources {
            let error = parse(source).unwrap_err();
            assert_eq!(error.line, Some(2), "{source}");
            assert!(!error.cause.contains("SECRET"), "{}", error.cause);
        }
    }

    #[test]
    fn a_merge_conflict_is_named() {
        let error = json("{\n<<<<<<< ours\n}").unwrap_err();
        assert_eq!(
            (error.line, error.cause.as_str()),
            (Some(2), "unresolved merge conflict")
        );
    }

    #[test]
    fn deep_nesting_is_refused_in_every_format() {
        let parsers: [Parser; 3] = [json, toml, yaml];
        for parse in parsers {
            assert!(parse(&format!("a = {}", "[".repeat(30_000))).is_err());
            assert!(parse(&"[".repeat(30_000)).is_err());
        }
        assert_eq!(
            yaml(&"[ \"]\", ".repeat(30_000)),
            Err(SyntaxError::too_deep())
        );
        assert!(yaml(&"- ".repeat(30_000)).is_err());
    }
}
