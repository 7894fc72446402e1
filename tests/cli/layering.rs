//! Holds the rules of `docs/architecture.md` that the compiler cannot.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::sandbox::{files, project};

/// A source file, without its comments and its tests.
struct Source {
    /// Its path below `src`, with `/`.
    path: String,
    /// Its module's path below the crate's root.
    module: Vec<String>,
    code: String,
}

fn sources() -> Vec<Source> {
    let root = project().join("src");
    let mut sources = Vec::new();
    for (file, bytes) in files(&root) {
        let path = file
            .strip_prefix(&root)
            .unwrap()
            .to_str()
            .unwrap()
            .replace('\\', "/");
        let module: Vec<String> = path
            .trim_end_matches(".rs")
            .trim_end_matches("/mod")
            .split('/')
            .map(str::to_owned)
            .collect();
        if module
            .iter()
            .any(|name| ["lib", "main", "tests", "reference"].contains(&name.as_str()))
        {
            continue;
        }
        let text = String::from_utf8(bytes).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines: Vec<&str> = before_tests
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        sources.push(Source {
            path,
            module,
            code: lines.join("\n"),
        });
    }
    sources
}

/// The modules in the table of layers in `docs/architecture.md`, from the top down.
fn documented_layers() -> Vec<String> {
    let page = fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let section = page
        .split("\n## Layers\n")
        .nth(1)
        .unwrap()
        .split("\n## ")
        .next()
        .unwrap();
    let rows = section
        .lines()
        .filter_map(|line| line.split('|').nth(2)?.trim().strip_prefix('`'));
    rows.map(|cell| cell.trim_end_matches('`').to_owned())
        .collect()
}

/// The first name of each path that follows `prefix` in some code, those within braces included.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        let Some(list) = rest.strip_prefix('{') else {
            names.insert(first_name(rest));
            continue;
        };
        names.insert(first_name(list));
        let mut depth = 0;
        for (at, c) in list.char_indices() {
            match c {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => drop(names.insert(first_name(&list[at + 1..]))),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

fn first_name(code: &str) -> String {
    code.trim_start()
        .chars()
        .take_while(|&c| c.is_alphanumeric() || c == '_')
        .collect()
}

/// The modules directly within `parent` that a file names, through `crate::` or `super::`.
fn used_within(parent: &[String], source: &Source) -> BTreeSet<String> {
    let absolute: String = parent.iter().map(|name| format!("{name}::")).collect();
    let mut names = names_after(&format!("crate::{absolute}"), &source.code);
    let climb = "super::".repeat(source.module.len() - parent.len());
    // A longer climb leads past `parent`.
    let code = source.code.replace(&format!("super::{climb}"), "");
    names.extend(names_after(&climb, &code));
    names
}

#[test]
fn imports_are_seen_in_every_form() {
    let code = "use crate::a::B;\nuse crate::{b, c::{self, D}, e::F,\n};\nfn f() { crate::g::h() }";
    assert_eq!(
        Vec::from_iter(names_after("crate::", code)),
        ["a", "b", "c", "e", "g"]
    );
}

#[test]
fn every_module_has_its_layer_in_the_manual() {
    let modules: BTreeSet<String> = sources()
        .into_iter()
        .map(|source| source.module[0].clone())
        .collect();
    assert_eq!(modules, documented_layers().into_iter().collect());
}

#[test]
fn imports_point_down() {
    let layers = documented_layers();
    let mut faults = Vec::new();
    for source in sources() {
        let above: Vec<&String> = layers
            .iter()
            .take_while(|layer| **layer != source.module[0])
            .collect();
        for used in used_within(&[], &source) {
            if above.contains(&&used) {
                faults.push(format!("{} uses `{used}`", source.path));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_modules_of_one_folder_form_no_circle() {
    let mut uses: BTreeMap<Vec<String>, BTreeSet<Vec<String>>> = BTreeMap::new();
    for source in sources() {
        for depth in 1..source.module.len() {
            let (parent, own) = (&source.module[..depth], &source.module[depth]);
            for used in used_within(parent, &source)
                .into_iter()
                .filter(|used| used != own)
            {
                let sibling = [parent, &[used]].concat();
                uses.entry(source.module[..=depth].to_vec())
                    .or_default()
                    .insert(sibling);
            }
        }
    }
    // Modules that use no remaining one are taken away until only circles are left.
    loop {
        let remaining: BTreeSet<Vec<String>> = uses.keys().cloned().collect();
        uses.retain(|_, used| !used.is_disjoint(&remaining));
        if uses.len() == remaining.len() {
            break;
        }
    }
    let circles: Vec<String> = uses.keys().map(|module| module.join("::")).collect();
    assert_eq!(circles, [""; 0]);
}

#[test]
fn each_outside_concern_has_one_owner() {
    let owners = [
        ("serde_yaml::", Some("support/tree/")),
        ("tantivy::", Some("catalog/index/")),
        ("petgraph::", Some("catalog/graph.rs")),
        ("clap::", Some("cli/")),
        ("JsonSchema", Some("mcp/")),
        ("rmcp::", Some("mcp/")),
        ("tokio::", Some("mcp/")),
        ("stdout()", Some("cli/")),
        ("stderr()", Some("cli/")),
        ("\\nhint:", Some("support/error.rs")),
        ("std::env::var", None),
        ("println!", None),
    ];
    let mut faults = Vec::new();
    for source in sources() {
        for (sign, owner) in owners {
            if source.code.contains(sign)
                && !owner.is_some_and(|owner| source.path.starts_with(owner))
            {
                faults.push(format!("{} uses {sign}", source.path));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}
