//! Holds the rules of `docs/architecture.md` that the compiler cannot.

use crate::sandbox::{files, project};

/// From the bottom up. A module may use only those before it.
const ORDER: &str = "env text vocabulary skill_uri finding disk stored process version tree frontmatter learned technology launch \
                     model cache meaning config plan host scan inventory wiki source ledger window library index resolve audit picture \
                     kit mcp cli";

/// Each source file's top-level module, with its text less any tests.
fn modules() -> Vec<(String, String)> {
    let source = project().join("src");
    let sources = files(&source)
        .into_iter()
        .filter(|(path, _)| !path.ends_with("tests.rs") && !path.ends_with("reference.rs"));
    let module = |(path, bytes): (std::path::PathBuf, Vec<u8>)| {
        let top = path
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs")
            .to_owned();
        (
            top,
            String::from_utf8(bytes)
                .unwrap()
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .to_owned(),
        )
    };
    sources
        .map(module)
        .filter(|(top, _)| top != "lib" && top != "main")
        .collect()
}

#[test]
fn imports_point_down() {
    let height = |module: &str| ORDER.split_whitespace().position(|known| known == module);
    for (module, text) in modules() {
        let own = height(&module).unwrap_or_else(|| panic!("`{module}` has no place in the order"));
        for path in text.split("crate::").skip(1) {
            let listed = path
                .strip_prefix('{')
                .and_then(|list| list.split('}').next());
            let used = listed
                .unwrap_or_else(|| path.split([':', ';']).next().unwrap())
                .split(',')
                .filter_map(|name| height(name.trim()));
            assert!(
                used.max() <= Some(own),
                "`{module}` uses `crate::{}`",
                path.lines().next().unwrap()
            );
        }
    }
}

#[test]
fn each_outside_concern_has_one_owner() {
    let owners = [
        ("serde_yaml::", "tree"),
        ("tantivy::", "index"),
        ("rmcp::", "mcp"),
        ("tokio::", "mcp"),
        ("std::env::var", ""),
        ("println!", ""),
        ("stdout()", "cli"),
        ("stderr()", "cli"),
    ];
    for (module, text) in modules() {
        for (sign, owner) in owners {
            assert!(
                !text.contains(sign) || owner.split(' ').any(|owner| owner == module),
                "`{module}` uses {sign}"
            );
        }
    }
}
