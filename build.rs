//! Embeds the rules and the wiki, so that the binary needs no checkout and parses no rule at
//! start-up.

#![allow(
    clippy::disallowed_methods,
    reason = "it reads only this project's files"
)]

#[path = "src/technology/rule.rs"]
#[allow(dead_code)]
mod rule;
#[path = "src/support"]
#[allow(dead_code)]
mod support {
    pub mod ids;
}

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};

use self::rule::Rule;
use self::support::ids::TechId;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A digest only has to tell builds apart, so the start of the hash is enough.
const DIGEST_BYTES: usize = 8;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let rules = read_rules()?;
    fs::write(out.join("rules.bin"), postcard::to_stdvec(&rules)?)?;
    let names: Vec<Rule> = rules.into_iter().map(names_only).collect();
    fs::write(out.join("names.bin"), postcard::to_stdvec(&names)?)?;
    fs::write(out.join("wiki.rs"), wiki_expression()?)?;

    // A cache holds what one version of the code made of one version of the data, so a change to
    // either must make it stale.
    let build = digest(&["catalog", "wiki", "src"])?;
    println!("cargo::rustc-env=KITROUTE_BUILD={build}");
    let catalog = digest(&["catalog", "wiki"])?;
    println!("cargo::rustc-env=KITROUTE_CATALOG={catalog}");
    Ok(())
}

/// Hashes the files below `folders`, and has Cargo run this script again when they change.
///
/// A committed manifest holds such a digest, so it is the same on every platform and in a checkout
/// with CRLF line ends.
fn digest(folders: &[&str]) -> Result<String> {
    let mut hash = Sha256::new();
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        for file in files_below(Path::new(folder))? {
            hash.update(with_forward_slashes(&file));
            hash.update(String::from_utf8_lossy(&fs::read(&file)?).replace("\r\n", "\n"));
        }
    }
    let mut hex = String::new();
    for byte in &hash.finalize()[..DIGEST_BYTES] {
        write!(hex, "{byte:02x}")?;
    }
    Ok(hex)
}

/// The shipped rules, in the order of their ids.
fn read_rules() -> Result<Vec<Rule>> {
    let mut rules = BTreeMap::new();
    for file in files_below(Path::new("catalog/technologies"))? {
        let table: BTreeMap<TechId, Rule> = toml::from_str(&fs::read_to_string(&file)?)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        for (id, mut rule) in table {
            if rules.contains_key(&id) {
                return Err(format!("{}: `{id}` is defined twice", file.display()).into());
            }
            rule.id = id.clone();
            rules.insert(id, rule);
        }
    }
    Ok(rules.into_values().collect())
}

/// The part of a rule that it takes to read a prompt.
fn names_only(rule: Rule) -> Rule {
    // A language's extensions tell what the files in a prompt are written in.
    let extensions = if rule.is_source_language() {
        rule.extensions
    } else {
        Vec::new()
    };
    Rule {
        extensions,
        id: rule.id,
        name: rule.name,
        category: rule.category,
        implies: rule.implies,
        aliases: rule.aliases,
        terms: rule.terms,
        ambiguous: rule.ambiguous,
        ..Rule::default()
    }
}

/// The wiki's pages as a Rust expression: a slice of (path within the wiki, text).
fn wiki_expression() -> Result<String> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("wiki");
    let mut code = String::from("&[\n");
    for file in files_below(&root)? {
        if file.extension().is_some_and(|extension| extension == "md") {
            let path = with_forward_slashes(file.strip_prefix(&root)?);
            let text = fs::read_to_string(&file)?.replace("\r\n", "\n");
            writeln!(code, "({path:?}, {text:?}),")?;
        }
    }
    Ok(code + "]")
}

fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The files at any depth below `folder`, in order.
fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // Editors keep swap files and settings beside the pages.
        if entry.file_name().to_string_lossy().starts_with('.') {
            continue;
        }
        if entry.file_type()?.is_dir() {
            files.extend(files_below(&entry.path())?);
        } else {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
