//! Embeds the rules and the wiki, so that the binary needs no checkout and parses no rule at start-up.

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

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let rules = rules()?;
    fs::write(out.join("rules.bin"), postcard::to_stdvec(&rules)?)?;
    fs::write(
        out.join("names.bin"),
        postcard::to_stdvec(&rules.into_iter().map(names_of).collect::<Vec<_>>())?,
    )?;
    fs::write(out.join("wiki.rs"), wiki()?)?;

    // Caches hold what this very code made of this very data, so any change to either retires them.
    println!(
        "cargo::rustc-env=KITROUTE_BUILD={}",
        digest(&["catalog", "wiki", "src"])?
    );
    println!(
        "cargo::rustc-env=KITROUTE_CATALOG={}",
        digest(&["catalog", "wiki"])?
    );
    Ok(())
}

/// The same on every platform and in a checkout with CRLF line ends, since the committed manifest holds one.
fn digest(folders: &[&str]) -> Result<String> {
    let mut hash = Sha256::new();
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        for file in files(Path::new(folder))? {
            hash.update(file.to_string_lossy().replace('\\', "/"));
            hash.update(String::from_utf8_lossy(&fs::read(&file)?).replace("\r\n", "\n"));
        }
    }
    Ok(hash
        .finalize()
        .iter()
        .take(8)
        .map(|byte| format!("{byte:02x}"))
        .collect())
}

fn rules() -> Result<Vec<rule::Rule>> {
    let mut rules = BTreeMap::new();
    for file in files(Path::new("catalog/technologies"))? {
        let table: BTreeMap<String, rule::Rule> = toml::from_str(&fs::read_to_string(&file)?)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        for (id, rule) in table {
            if rules
                .insert(
                    id.clone(),
                    rule::Rule {
                        id: support::ids::TechId::new(&id),
                        ..rule
                    },
                )
                .is_some()
            {
                return Err(format!("{}: `{id}` is defined twice", file.display()).into());
            }
        }
    }
    Ok(rules.into_values().collect())
}

fn names_of(
    rule::Rule {
        id,
        name,
        category,
        implies,
        aliases,
        terms,
        ambiguous,
        ..
    }: rule::Rule,
) -> rule::Rule {
    rule::Rule {
        id,
        name,
        category,
        implies,
        aliases,
        terms,
        ambiguous,
        ..rule::Rule::default()
    }
}

/// A Rust expression: a slice of (path within the wiki, text).
fn wiki() -> Result<String> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("wiki");
    let mut code = String::from("&[\n");
    for file in files(&root)?
        .iter()
        .filter(|file| file.extension().is_some_and(|ext| ext == "md"))
    {
        let name = file
            .strip_prefix(&root)?
            .to_string_lossy()
            .replace('\\', "/");
        writeln!(
            code,
            "({name:?}, {:?}),",
            fs::read_to_string(file)?.replace("\r\n", "\n")
        )?;
    }
    Ok(code + "]")
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // Editors keep swap files and settings beside the pages.
        if entry.file_name().to_string_lossy().starts_with('.') {
            continue;
        }
        if entry.file_type()?.is_dir() {
            found.extend(files(&entry.path())?);
        } else {
            found.push(entry.path());
        }
    }
    found.sort();
    Ok(found)
}
