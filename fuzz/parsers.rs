//! Feeds the parsers that kitroute has of its own. The first byte of an input chooses one.
//!
//! They are private to the crate, so their files are compiled in here.
#![no_main]
#![allow(dead_code, unused_imports)]
#![allow(
    clippy::disallowed_methods,
    reason = "the fuzzer's macro writes a file"
)]

#[path = "../src/helper/learned.rs"]
mod learned;
#[path = "../src/mcp/skill_uri.rs"]
mod skill_uri;

#[path = "../src/support"]
mod support {
    pub mod error;
    pub mod finding;
    pub mod frontmatter;
    pub mod text;
    pub mod tree;
    pub mod version;
}

#[path = "../src/scan"]
mod scan {
    pub mod facts;
    mod paths;
    pub mod readers;
}

/// The one item of `hosts` that a reader uses. The real module would bring in half the crate.
mod hosts {
    pub mod setup {
        pub const SERVER_NAME: &str = "kitroute";
    }
}

use support::{frontmatter, text, tree, version};

/// How many kinds of input the first byte chooses between. What is left of it chooses a manifest.
const KINDS: u8 = 4;

/// The names of files whose readers do some parsing of their own.
const MANIFESTS: &[&str] = &[
    "requirements.txt",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "go.mod",
    "go.work",
    "build.sbt",
    "deps.edn",
    "build.gradle",
    "libs.versions.toml",
    "Gemfile",
    "mix.exs",
    "DESCRIPTION",
    "a.cabal",
    "Package.swift",
    "Podfile",
    "project.pbxproj",
    "CMakeLists.txt",
    "conanfile.txt",
    "conanfile.py",
    "Dockerfile",
    ".env",
    ".nvmrc",
    "a.py",
    "a.swift",
    "a.c",
    "a.sol",
    "compose.yml",
    "pyproject.toml",
    "package.json",
    "pom.xml",
    "main.tf",
    "MODULE.bazel",
    "meson.build",
    "paket.dependencies",
    "importmap.rb",
    "index.html",
    "a.R",
    "a.Rmd",
    "a.cs",
    "a.java",
    "config.toml",
];

// Errors are dropped throughout: a parser may refuse an input, but must not panic or hang on it.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let source = text::decode(bytes.to_vec());
    match choice % KINDS {
        0 => fuzz_markdown(&source),
        1 => drop(tree::yaml_documents(&source)),
        2 => {
            version::Range::parse(&source);
            fuzz_skill_uri(&source);
        }
        _ => {
            let index = usize::from(choice / KINDS) % MANIFESTS.len();
            fuzz_manifest(MANIFESTS[index], &source);
        }
    }
});

/// Reads and edits `source` as a skill's page.
fn fuzz_markdown(source: &str) {
    let body = frontmatter::parse(source).body;
    assert!(source.ends_with(body));
    frontmatter::strict(source);
    frontmatter::with_key(source, "name", "name: x");
    learned::without_entries(&learned::with_entry(source, "- [STRENGTH:2026-01-01] x"));
}

/// Parses `source` as an address, and checks that as a file's path it survives being put in one.
fn fuzz_skill_uri(source: &str) {
    const SKILL: &str = "a:b@c";
    if let Some(address) = skill_uri::Address::parse(source) {
        address.file_of(SKILL);
    }
    let address = skill_uri::Address::parse(&skill_uri::address(SKILL, source)).unwrap();
    assert_eq!(address.file_of(SKILL), Some(source));
}

/// Reads `source` as a file called `name`.
fn fuzz_manifest(name: &str, source: &str) {
    let reader = scan::readers::for_file(name).unwrap();
    let _ = (reader.read)(source, &mut scan::facts::Facts::default());
}
